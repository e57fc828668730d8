/** Answers the requests of `extensions.ts`, on which the VS Code client builds its views. */
import type { CancellationToken } from 'vscode-languageserver';
import { allocatorNames, passNames, switches, targets } from '../compile/catalogue';
import type { CompileResult } from '../compile/result';
import { readSettingsComment, resolveSettings } from '../compile/settings';
import { figureParts } from '../ide/explain/figures';
import { peakSpan, spillMarks } from '../ide/marks';
import { allocatorHelp, editSettings } from '../ide/settings-comment';
import { shaderLabel, shaderNear } from '../ide/structure';
import { rangeOf } from '../ide/text';
import { pressureSeries, sweepBudgets } from '../ide/views/chart';
import { looksLikeNir } from '../syntax/detect';
import { fewShaders } from '../worker/compile-queue';
import type { OpenFile } from '../worker/open-file';
import { compare } from './compare';
import type {
  BudgetSweep,
  Catalogue,
  Marks,
  Requests,
  SettingKey,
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
      return marks(file);
    }),
  );
  serve(
    session,
    'nirls/settingsEdit',
    session.aboutFile(({ document }, { line, change }) => {
      checkedChoices(change);
      const syntax = shaderNear(document, line);
      const { maxRegs, ...rest } = change;
      return (
        syntax &&
        editSettings(document, syntax, { ...rest, maxRegisters: maxRegs === 0 ? null : maxRegs })
      );
    }),
  );
  serveShaderViews(session);
}

function serveShaderViews(session: Session): void {
  const aboutShader = <Method extends ShaderMethod>(
    method: Method,
    answer: (inquiry: Inquiry, params: Requests[Method]['params']) => Answer<Method>,
  ): void =>
    serve(session, method, (params, token) => {
      const file = session.files.get(params.uri);
      return file
        ? Inquiry.about(session, file, params.line, token, (inquiry) => answer(inquiry, params))
        : null;
    });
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
    const dumps = kept.get(result) ?? (await inquiry.compile({ printAfter: 'all' })).dumps;
    kept = new WeakMap([[result, dumps]]);
    return dumps;
  };
}

function catalogue(): Catalogue {
  return {
    targets: targets.map(({ name, description, defaultAllocator }) => ({
      name,
      description,
      defaultAllocator,
    })),
    allocators: allocatorNames.map((name) => ({ name, description: allocatorHelp[name] })),
    switches: switches.map(({ name, help, onByDefault }) => ({ name, help, onByDefault })),
    passes: [...passNames],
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
  const points: BudgetSweep['points'] = [];
  for (const budget of sweepBudgets(pressure.budget, unlimited)) {
    points.push({ budget, stats: (await compileAt(budget)).stats });
  }
  return { version: inquiry.file.version, occupancyUnit, points };
}

function marks(file: OpenFile): Marks {
  const found: Marks = { version: file.version, peaks: [], spills: [] };
  for (const syntax of file.document.shaders) {
    const result = file.resultOf(syntax);
    const peak = result && peakSpan({ syntax, result });
    if (!peak || !result.pressure) continue;
    const { peak: demand, budget } = result.pressure;
    found.peaks.push({ range: rangeOf(syntax, peak), demand, overBudget: demand > budget });
    for (const { span, kind } of spillMarks({ syntax, result })) {
      found.spills.push({ range: rangeOf(syntax, span), kind });
    }
  }
  return found;
}
