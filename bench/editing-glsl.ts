// From an edit of GLSL to fresh inlays, against glslang followed by RADV's compile.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { corpusPath } from '../test/corpus/corpus';
import { sourceFilesIn } from '../test/corpus/sources';
import { moduleOf, timeInRadv } from './compiling';
import { server } from './editor';
import { openSession } from './session';
import { printRow } from './table';
import { time, typical } from './timing';

const wholeFile = { start: { line: 0, character: 0 }, end: { line: 1e6, character: 0 } };

/** One server edits each shader in turn, as in a day's work. The row is that of the shader with the median ratio. */
export async function compareEditWithRadv(judge: string[]) {
  const session = await openSession(server, 'glsl', [''], 'file:///shaders/first.glsl');
  const rows = [];
  for (const path of sourceFilesIn('vulkan').map((file) => corpusPath('vulkan', file))) {
    const lines = [...readFileSync(path, 'utf8').split('\n'), ''];
    await session.reopen(pathToFileURL(path).href, lines);
    let edits = 0;
    const edit = () => {
      // It changes no figure, but is code, so that nothing can be reused.
      const send = session.prepareEdit(lines.length - 1, `const int edit${edits++} = 0;`);
      return time(async () => {
        send();
        assert.match(
          JSON.stringify(await session.request('inlayHint', { range: wholeFile })),
          /demand/,
        );
      });
    };
    const ours = await typical(edit, 3, 0);
    const theirs =
      (await typical(() => time(() => moduleOf(path)), 3, 0)) + timeInRadv(judge, path);
    rows.push({ ours, theirs });
  }
  session.close();
  const { ours, theirs } = rows.sort(
    (first, second) => first.ours / first.theirs - second.ours / second.theirs,
  )[rows.length >> 1];
  printRow('Edit of GLSL to fresh inlays, against glslang and RADV', ours, theirs, 'ms', 2);
}
