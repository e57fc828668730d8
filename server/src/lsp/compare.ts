/** Compiles two shaders, or one under two settings, for a table and a diff. */
import type { CancellationToken } from 'vscode-languageserver';
import { emptyResult } from '../compile/report/report';
import type { CompileResult } from '../compile/result';
import { resolveSettings } from '../compile/settings';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import { OpenFile } from '../host/open-file';
import { paced } from '../host/pacing';
import { describeSettings } from '../ide/settings-comment';
import { shaderLabel, shaderNear } from '../ide/structure';
import { alignedSources } from '../ide/views/aligned-sources';
import { compareFigures, normalisedCode } from '../ide/views/figure-table';
import type {
  ComparedShader,
  ComparedSide,
  Comparison,
  ListedShader,
  Requests,
} from './extensions';
import { Inquiry } from './inquiry';
import type { Session } from './session';
import { checkedChoices, checkedSourceChoices } from './setting-values';
import { readSpecialization } from '../front/glsl/comments';
import { GlslInquiry } from './glsl/inquiry';
import { settingsOf } from './glsl/views';

interface Compiled {
  readonly side: Omit<ComparedSide, 'nir'>;
  /** The text, for GLSL. */
  readonly syntax: ShaderSyntax | string;
  readonly result: CompileResult;
}

export async function listShaders(
  session: Session,
  source: Requests['nirls/shaders']['params'],
): Promise<ListedShader[]> {
  const file = await ('uri' in source ? session.fileAt(source.uri) : fileOf(source.text));
  return (file?.document.shaders ?? []).map((syntax) => ({
    label: shaderLabel(syntax),
    line: syntax.firstLine,
  }));
}

async function fileOf(text: string): Promise<OpenFile> {
  const file = new OpenFile('', 0);
  await paced(file.load(text));
  return file;
}

export async function compare(
  session: Session,
  leftShader: ComparedShader,
  rightShader: ComparedShader,
  token: CancellationToken,
): Promise<Comparison | null> {
  const left = await compileSide(session, leftShader, token);
  const right = left && (await compileSide(session, rightShader, token));
  if (!left || !right) return null;
  const [leftSource, rightSource] = sourcesOf(left.syntax, right.syntax);
  return {
    left: { ...left.side, nir: leftSource },
    right: { ...right.side, nir: rightSource },
    rows: compareFigures(left.result, right.result),
  };
}

function sourcesOf(left: Compiled['syntax'], right: Compiled['syntax']): readonly string[] {
  if (typeof left !== 'string' && typeof right !== 'string') return alignedSources(left, right);
  return [left, right].map((side) =>
    typeof side === 'string' ? side : alignedSources(side, side)[0],
  );
}

async function compileGlsl(
  session: Session,
  inquiry: GlslInquiry,
  { choices, saved }: ComparedShader,
): Promise<Compiled> {
  const { defines = [], specializations = [] } = checkedSourceChoices(choices);
  const compiled = await inquiry.vary({
    request: { overrides: checkedChoices(choices), listing: true },
    options: { defines, specializations: new Map(specializations.map(readSpecialization)) },
    openTexts: session.glsl.project.texts(saved ? 'saved' : 'current'),
  });
  const { result, openTexts } = compiled;
  const title = [
    `${inquiry.shown.shader.name}${saved ? ' as saved' : ''}`,
    [
      describeSettings(settingsOf(compiled)),
      ...defines.map((define) => `define=${define}`),
      ...specializations.map((constant) => `spec=${constant}`),
    ].join(' '),
  ].join(' · ');
  const side = { title, status: result.status, stats: result.stats, code: normalisedCode(result) };
  return { syntax: openTexts.get(inquiry.file.path) ?? '', result, side };
}

async function compileSide(
  session: Session,
  shader: ComparedShader,
  token: CancellationToken,
): Promise<Compiled | null> {
  const overrides = checkedChoices(shader.choices);
  const describe = async (inquiry: Inquiry): Promise<Compiled> => {
    const { syntax } = inquiry.subject;
    const result = await inquiry.compile({ overrides, listing: true });
    const { status, stats } = result;
    const settings = resolveSettings(syntax, { defaults: session.queue.settings, overrides });
    const title = `${shaderLabel(syntax)} · ${describeSettings(settings)}`;
    return { syntax, result, side: { title, status, stats, code: normalisedCode(result) } };
  };
  if ('uri' in shader) {
    const { project } = session.glsl;
    const glsl = project.fileAt(shader.uri);
    if (glsl) {
      return GlslInquiry.about(project, glsl, token, (inquiry) =>
        compileGlsl(session, inquiry, shader),
      );
    }
    return session.withFile(shader.uri, (file) =>
      file ? Inquiry.about(session, file, shader.line, token, describe) : null,
    );
  }

  const file = await fileOf(shader.text);
  const syntax = shaderNear(file.document, shader.line ?? 0);
  if (!syntax) return null;
  try {
    const result = emptyResult(syntax, resolveSettings(syntax, {}));
    return await describe(new Inquiry(session, file, { syntax, result }, token));
  } finally {
    session.whatIf.forget(file.text);
  }
}
