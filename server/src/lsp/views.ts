/** Answers the requests of `extensions.ts`, on which the VS Code client builds its views. */
import type { CancellationToken } from 'vscode-languageserver';
import { allocatorNames, registersOf, currentPipeline } from '../compile/catalogue';
import type { Settings } from '../compile/options';
import type { CompileResult } from '../compile/result';
import { resolveSettings } from '../compile/settings';
import { looksLikeNir } from '../front/text/document';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import { fewShaders } from '../host/compile-queue';
import type { OpenFile } from '../host/open-file';
import { peakSpan, spillMarks } from '../ide/marks';
import { allocatorHelp, type SettingsChange } from '../ide/settings-comment';
import { editSettings } from '../ide/settings-edit';
import { shaderLabel, shaderNear } from '../ide/structure';
import { rangeOf } from '../ide/text';
import { pressureSeries } from '../ide/views/chart';
import { sweepBudgets } from '../ide/views/sweep';
import { targets } from '../targets';
import { compare, listShaders } from './compare';
import type {
  BudgetSweep,
  Catalogue,
  ChartData,
  Marks,
  PassList,
  PassDumpParams,
  PassDump,
  Requests,
  SettingsEditParams,
  ShaderFigures,
  ShaderParams,
} from './extensions';
import { Inquiry } from './inquiry';
import type { Session } from './session';
import { checkedChoices, checkedSourceChoices } from './setting-values';
import { breakdownError } from '../host/breakdown';
import { fromBase64 } from '../host/decode';
import { editSourceSettings } from '../ide/source/settings-edit';
import type { GlslInquiry } from './glsl/inquiry';
import { glslMarks, glslFigures, glslListing } from './glsl/views';
import type { AnyInquiry } from './shader-figures';
import { listingOf, resultFigures } from './shader-figures';

type Answer<Method extends keyof Requests> =
  Requests[Method]['result'] | Promise<Requests[Method]['result']>;

type ShaderMethod = {
  [Method in keyof Requests]: Requests[Method]['params'] extends ShaderParams ? Method : never;
}[keyof Requests];

function serve<Method extends keyof Requests>(
  session: Session,
  method: Method,
  answer: (
    params: Requests[Method]['params'],
    token: CancellationToken,
  ) => Answer<Method> | null | Promise<null | Requests[Method]['result']>,
): void {
  session.connection.onRequest<unknown, void>(method, session.guard(answer));
}

export function serveViews(session: Session): void {
  serve(session, 'nirls/catalogue', catalogue);
  serve(session, 'nirls/looksLikeNir', ({ text }) => looksLikeNir(text));
  serve(session, 'nirls/shaders', (source) => listShaders(session, source));
  serve(session, 'nirls/compare', ({ left, right }, token) => compare(session, left, right, token));
  serve(
    session,
    'nirls/marks',
    session.aboutFile(async (file, _, token) => {
      await session.queue.compiled(
        file,
        () => (file.pending.size > fewShaders ? [] : file.document.shaders),
        () => token.isCancellationRequested,
      );
      const found = await session.mapShaders(file, file.document.shaders, token, (syntax) =>
        marksOf(file, syntax),
      );
      return {
        version: file.version,
        peaks: found.flatMap(({ peaks }) => peaks),
        spills: found.flatMap(({ spills }) => spills),
      };
    }, glslMarks),
  );
  serve(
    session,
    'nirls/settingsEdit',
    session.aboutFile(
      ({ document }, { line, change }) => {
        const checked = changeOf(change, session.queue.settings);
        const syntax = shaderNear(document, line);
        return syntax && editSettings(document, syntax, checked);
      },
      ({ subject, shown }, { change }) =>
        subject.view
          ? null
          : editSourceSettings(
              subject.syntax,
              changeOf(change, shown.compiled.settings.defaults),
              checkedSourceChoices(change),
            ),
    ),
  );
  serve(session, 'nirls/moduleText', async ({ base64 }, token) => {
    const job = {
      kind: 'module',
      bytes: fromBase64(base64),
      request: { defaults: session.queue.settings },
    } as const;
    const isWanted = (): boolean => !token.isCancellationRequested;
    const outcome = await session.whatIf.usual.run(
      (thread) => thread.runAlone(job, isWanted),
      isWanted,
    );
    if (outcome.kind === 'broken') {
      return `// ${breakdownError(outcome.cause, job.request).message}\n`;
    }
    return outcome.kind === 'done' ? outcome.answer : null;
  });
  serveShaderViews(session);
}

/** A comment spells out the target's own choice only where the editor's settings make another. */
function changeOf(change: SettingsEditParams['change'], editor: Settings): SettingsChange {
  checkedChoices(change);
  const { target, maxRegs, allocator, enable, disable } = change;
  const ownTarget = editor.target === undefined ? null : 'default';
  const ownBudget = editor.maxRegisters === undefined ? null : Infinity;
  const ownAllocator = editor.allocator === undefined ? null : 'default';
  return {
    enable,
    disable,
    target: target === 'default' ? ownTarget : target,
    maxRegisters: maxRegs === 0 ? ownBudget : maxRegs,
    allocator: allocator === 'default' ? ownAllocator : allocator,
  };
}

function serveShaderViews(session: Session): void {
  const aboutShader = <Method extends ShaderMethod>(
    method: Method,
    answer: (inquiry: Inquiry, params: Requests[Method]['params']) => Answer<Method>,
    answerForGlsl: (inquiry: GlslInquiry, params: Requests[Method]['params']) => Answer<Method>,
  ): void =>
    serve(
      session,
      method,
      session.aboutFile<Requests[Method]['params'], Requests[Method]['result'] | null>(
        (file, params, token) =>
          Inquiry.about(session, file, params.line, token, (inquiry) => answer(inquiry, params)),
        answerForGlsl,
      ),
    );
  const dumpsOf = keepingLastDumps();
  const passes = async (inquiry: AnyInquiry): Promise<PassList> => ({
    passes: (await dumpsOf(inquiry)).map(({ pass }) => ({ name: pass })),
  });
  const passDump = async (
    inquiry: AnyInquiry,
    { step }: PassDumpParams,
  ): Promise<PassDump | null> => {
    const dumps = (await dumpsOf(inquiry)).map(({ pass, text }) => ({ name: pass, text }));
    return step in dumps ? { ...dumps[step], previous: dumps[step - 1] ?? null } : null;
  };
  const chart = ({ subject }: AnyInquiry, figures: ShaderFigures): ChartData | null => {
    const series = pressureSeries(subject);
    return series && { ...series, figures };
  };

  aboutShader('nirls/figures', (inquiry) => figures(session, inquiry), glslFigures);
  aboutShader('nirls/budgetSweep', sweep, sweep);
  aboutShader(
    'nirls/chart',
    (inquiry) => chart(inquiry, figures(session, inquiry)),
    (inquiry) => chart(inquiry, glslFigures(inquiry)),
  );
  aboutShader(
    'nirls/listing',
    async (inquiry, { form = 'machine' }) => {
      const lines = (await listingOf(inquiry, form)).lines.map(({ text, line }) => ({
        text,
        sourceLine: line < 0 ? -1 : inquiry.subject.syntax.firstLine + line,
      }));
      return { figures: figures(session, inquiry), lines };
    },
    (inquiry, { form = 'machine' }) => glslListing(inquiry, form),
  );
  aboutShader('nirls/passes', passes, passes);
  aboutShader('nirls/passDump', passDump, passDump);
}

/** One shader's dumps are kept, because a user steps through them and they are large. */
function keepingLastDumps(): (inquiry: AnyInquiry) => Promise<CompileResult['dumps']> {
  let kept = new WeakMap<CompileResult, CompileResult['dumps']>();
  return async (inquiry) => {
    const { result } = inquiry.subject;
    const dumps =
      kept.get(result) ?? (await inquiry.compile({ printAfter: 'all', passNamesOn: true })).dumps;
    kept = new WeakMap([[result, dumps]]);
    return dumps;
  };
}

function catalogue(): Catalogue {
  return {
    targets: targets.map((target) => ({
      name: target.name,
      description: target.description,
      defaultAllocator: target.defaultAllocator,
      registers: registersOf(target),
    })),
    allocators: allocatorNames.map((name) => ({ name, description: allocatorHelp[name] })),
    switches: currentPipeline().switches.map(({ name, help, onByDefault }) => ({
      name,
      help,
      onByDefault,
    })),
    passes: [...currentPipeline().passNames],
  };
}

function figures(
  session: Session,
  { version, subject: { syntax, result } }: Inquiry,
): ShaderFigures {
  const { index, firstLine, lineCount } = syntax;
  const settings = resolveSettings(syntax, { defaults: session.queue.settings });
  return {
    version,
    index,
    label: shaderLabel(syntax),
    firstLine,
    lineCount,
    ...resultFigures(syntax, result, settings),
  };
}

async function sweep(inquiry: AnyInquiry): Promise<BudgetSweep | null> {
  const { pressure, occupancyUnit } = inquiry.subject.result;
  if (!pressure) return null;
  const compileAt = (maxRegisters: number): Promise<CompileResult> =>
    inquiry.compile({ overrides: { maxRegisters } });
  const unlimited =
    pressure.budgetSource === 'max-regs' ? await compileAt(Infinity) : inquiry.subject.result;
  const found = await sweepBudgets(pressure.budget, unlimited, compileAt);
  return { version: inquiry.version, occupancyUnit, ...found };
}

function marksOf(file: OpenFile, syntax: ShaderSyntax): Omit<Marks, 'version'> {
  const result = file.resultOf(syntax);
  const peak = result && peakSpan({ syntax, result });
  if (!peak || !result.pressure) return { peaks: [], spills: [] };
  const { peak: demand, budget } = result.pressure;
  return {
    peaks: [{ range: rangeOf(syntax, peak), demand, overBudget: demand > budget }],
    spills: spillMarks({ syntax, result }).map(({ span, kind }) => ({
      range: rangeOf(syntax, span),
      kind,
    })),
  };
}
