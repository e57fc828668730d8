/** Compiles two shaders, or one under two settings, for a table and a diff. */
import type { CancellationToken } from 'vscode-languageserver';
import { emptyResult } from '../compile/report/report';
import type { CompileResult } from '../compile/result';
import { resolveSettings } from '../compile/settings';
import { describeSettings } from '../ide/settings-comment';
import { shaderLabel } from '../ide/structure';
import { compareFigures } from '../ide/views/figure-table';
import { normalisedCode, normalisedSource } from '../ide/views/normalised';
import { OpenFile } from '../worker/open-file';
import type { ComparedShader, ComparedSide, Comparison } from './extensions';
import { Inquiry } from './inquiry';
import type { Session } from './session';
import { checkedChoices } from './settings';

interface Compiled {
  readonly side: ComparedSide;
  readonly result: CompileResult;
}

export async function compare(
  session: Session,
  leftShader: ComparedShader,
  rightShader: ComparedShader,
  token: CancellationToken,
): Promise<Comparison | null> {
  const left = await compileSide(session, leftShader, token);
  const right = left && (await compileSide(session, rightShader, token));
  return (
    left &&
    right && { left: left.side, right: right.side, rows: compareFigures(left.result, right.result) }
  );
}

async function compileSide(
  session: Session,
  shader: ComparedShader,
  token: CancellationToken,
): Promise<Compiled | null> {
  // A budget of 0 is the target's own, whatever the comment or the editor's settings say.
  const lifted = shader.choices?.maxRegs === 0 && { maxRegisters: Infinity };
  const overrides = { ...checkedChoices(shader.choices), ...lifted };
  const describe = async (inquiry: Inquiry): Promise<Compiled> => {
    const { syntax } = inquiry.subject;
    const result = await inquiry.compile({ overrides, listing: true });
    const { status, stats } = result;
    const settings = resolveSettings(syntax, { defaults: session.queue.settings, overrides });
    const title = `${shaderLabel(syntax)} · ${describeSettings(settings)}`;
    return {
      result,
      side: { title, status, stats, nir: normalisedSource(syntax), code: normalisedCode(result) },
    };
  };
  if ('uri' in shader) {
    const file = session.files.get(shader.uri);
    return file ? Inquiry.about(session, file, shader.line, token, describe) : null;
  }

  const file = new OpenFile('', 0, shader.text);
  const syntax = file.document.shaders.at(0);
  if (!syntax) return null;
  try {
    const result = emptyResult(syntax, resolveSettings(syntax, {}));
    return await describe(new Inquiry(session, file, { syntax, result }, token));
  } finally {
    session.whatIf.forget(file.text);
  }
}
