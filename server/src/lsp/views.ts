/** Answers the requests of `extensions.ts`, on which the VS Code client builds its views. */
import type { CancellationToken } from 'vscode-languageserver';
import { allocatorNames, registersOf, standardPipeline } from '../compile/catalogue';
import type { Settings } from '../compile/options';
import type { CompileResult } from '../compile/result';
import { readSettingsComment, resolveSettings } from '../compile/settings';
import { looksLikeNir } from '../front/text/document';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import { fewShaders } from '../host/compile-queue';
import type { OpenFile } from '../host/open-file';
import { figureParts } from '../ide/explain/figures';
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
  Marks,
  Requests,
  SettingKey,
  SettingsEditParams,
  ShaderFigures,
  ShaderParams,
} from './extensions';
import { Inquiry } from './inquiry';
import type { Session } from './session';
import { checkedChoices } from './settings';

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
    }),
  );
  serve(
    session,
    'nirls/settingsEdit',
    session.aboutFile(({ document }, { line, change }) => {
      const checked = changeOf(change, session.queue.settings);
      const syntax = shaderNear(document, line);
      return syntax && editSettings(document, syntax, checked);
    }),
  );
  serveShaderViews(session);
}

/** A comment spells out the target's own choice only where the editor's settings make another. */
function changeOf(change: SettingsEditParams['change'], editor: Settings): SettingsChange {
  checkedChoices(change);
  const { maxRegs, allocator, ...rest } = change;
  const ownBudget = editor.maxRegisters === undefined ? null : Infinity;
  const ownAllocator = editor.allocator === undefined ? null : 'default';
  return {
    ...rest,
    maxRegisters: maxRegs === 0 ? ownBudget : maxRegs,
    allocator: allocator === 'default' ? ownAllocator : allocator,
  };
}

function serveShaderViews(session: Session): void {
  const aboutShader = <Method extends ShaderMethod>(
    method: Method,
    answer: (inquiry: Inquiry, params: Requests[Method]['params']) => Answer<Method>,
  ): void =>
    serve(session, method, (params, token) =>
      session.withFile(params.uri, (file) =>
        file
          ? Inquiry.about(session, file, params.line, token, (inquiry) => answer(inquiry, params))
          : null,
      ),
    );
  const dumpsOf = keepingLastDumps();

  aboutShader('nirls/figures', (inquiry) => figures(session, inquiry));
  aboutShader('nirls/budgetSweep', sweep);
  aboutShader('nirls/chart', (inquiry) => {
    const series = pressureSeries(inquiry.subject);
    return series && { ...series, figures: figures(session, inquiry) };
  });
  aboutShader('nirls/listing', async (inquiry) => {
    const { syntax, result } = inquiry.subject;
    const listing = result.stats ? (await inquiry.compile({ listing: true })).listing : null;
    const lines = (listing ?? []).map(({ text, line }) => ({
      text,
      sourceLine: line < 0 ? -1 : syntax.firstLine + line,
    }));
    return { figures: figures(session, inquiry), lines };
  });
  aboutShader('nirls/passes', async (inquiry) => ({
    passes: (await dumpsOf(inquiry)).map(({ pass }) => ({ name: pass })),
  }));
  aboutShader('nirls/passDump', async (inquiry, { step }) => {
    const dumps = (await dumpsOf(inquiry)).map(({ pass, text }) => ({ name: pass, text }));
    return step in dumps ? { ...dumps[step], previous: dumps[step - 1] ?? null } : null;
  });
}

/** One shader's dumps are kept, because a user steps through them and they are large. */
function keepingLastDumps(): (inquiry: Inquiry) => Promise<CompileResult['dumps']> {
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
    switches: standardPipeline.switches.map(({ name, help, onByDefault }) => ({
      name,
      help,
      onByDefault,
    })),
    passes: [...standardPipeline.passNames],
  };
}

function figures(session: Session, { file, subject: { syntax, result } }: Inquiry): ShaderFigures {
  const { index, firstLine, lineCount } = syntax;
  const { maxRegisters, enabled } = resolveSettings(syntax, { defaults: session.queue.settings });
  const stated = readSettingsComment(syntax).settings;
  const isStated: Record<SettingKey, unknown> = {
    target: stated.target,
    allocator: stated.allocator,
    maxRegs: stated.maxRegisters,
    enable: stated.enable?.length,
    disable: stated.disable?.length,
  };
  const keys = (Object.keys(isStated) as SettingKey[]).filter((key) => isStated[key]);
  return {
    version: file.version,
    index,
    label: shaderLabel(syntax),
    firstLine,
    lineCount,
    status: result.status,
    stats: result.stats,
    summary: figureParts(result).join(' · '),
    occupancyUnit: result.occupancyUnit,
    occupancyIsBound: result.stage !== 'compute',
    settings: {
      target: result.target,
      allocator: result.allocator,
      maxRegs: maxRegisters,
      budget: result.pressure?.budget ?? null,
      fullBudget: result.pressure?.fullBudget ?? null,
      enabled: [...enabled],
      comment: syntax.settings && { line: firstLine + syntax.settings.line, keys },
    },
  };
}

async function sweep(inquiry: Inquiry): Promise<BudgetSweep | null> {
  const { pressure, occupancyUnit } = inquiry.subject.result;
  if (!pressure) return null;
  const compileAt = (maxRegisters: number): Promise<CompileResult> =>
    inquiry.compile({ overrides: { maxRegisters } });
  const unlimited =
    pressure.budgetSource === 'max-regs' ? await compileAt(Infinity) : inquiry.subject.result;
  const found = await sweepBudgets(pressure.budget, unlimited, compileAt);
  return { version: inquiry.file.version, occupancyUnit, ...found };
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
