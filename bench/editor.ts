// Our server with a generated shader open, and the things that a typist does in it.
import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { openSession } from './session';
import { time } from './timing';

export const server = [process.execPath, `${process.env.NIRLS_DIST ?? 'dist'}/nirls.js`, '--stdio'];

/** `line` holds an `fadd`. Each edit gives it a text that the server has not seen, and other code. */
export async function openEditor(lines: string[], line = lines.length >> 1) {
  const session = await openSession(server, 'nir', lines);
  const [start] = /^.* = /.exec(lines[line])!;
  const operands = lines[line].slice(`${start}fadd`.length);
  let edits = 0;
  const prepare = (operation = ['fmin', 'fmax', 'fadd'][edits % 3]) =>
    session.prepareEdit(line, `${start}${operation}${operands} // ${edits++}`);
  const range = {
    start: { line: line - 50, character: 0 },
    end: { line: line + 50, character: 0 },
  };
  const inlays = async () =>
    assert.match(JSON.stringify(await session.request('inlayHint', { range })), /R\d/);

  const toInlays = () => {
    const send = prepare();
    return time(() => (send(), inlays()));
  };
  const toError = async () => {
    await toInlays();
    const send = prepare('fadd (');
    const published = session.diagnostics((all) => all.some(({ code }) => code === 'syntax'));
    return time(() => (send(), published));
  };
  const toDefinition = async () => {
    const position = { line: line + 1, character: lines[line + 1].lastIndexOf('%') + 1 };
    prepare()();
    const compiled = inlays();
    await pause(5);
    const taken = await time(async () =>
      assert.ok(await session.request('definition', { position })),
    );
    await compiled;
    return taken;
  };
  return { ...session, toInlays, toError, toDefinition };
}
