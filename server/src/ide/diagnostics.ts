/** A shader's diagnostics, for the editor and the command line alike. */
import type { Diagnostic, Span } from '../base/diagnostic';
import type { CompileResult, OtherLimit, SpillSite, TextureReport } from '../compile/result';
import { readSettingsComment } from '../compile/settings';
import type { ShaderText } from '../front/source-shader';
import { type SourceFiles, isSourceShader } from '../front/source-shader';
import { describeDriverRisk } from './explain/driver-risk';
import { describeStuck, stuckReasons, summarizeFailure } from './explain/failure';
import { describeNextStep } from './explain/figures';
import { type Phrase, phraseText } from './explain/prose';
import { nameSpilled, spilledValues, summarizeSpill } from './explain/spill';
import type { IncludedView } from './explain/subject';
import { lineNamer, nameValue, type AnySubject } from './explain/subject';
import { describeRefusal, isActionable } from './explain/texture';
import { codeSpan, nameSpan, operationSpan } from './statements';

/** How many stuck values a failure's message names for each reason. The rest are related locations. */
const namedStuckValues = 8;

/** In the order of their lines, which count from the shader's first. */
export function diagnosticsOf(syntax: ShaderText, result: CompileResult): Diagnostic[] {
  return [...readSettingsComment(syntax).diagnostics, ...compileDiagnostics(syntax, result)];
}

/** Without those about the settings comment, which several shaders can share. */
export function compileDiagnostics(
  syntax: ShaderText,
  result: CompileResult,
  view?: IncludedView,
): Diagnostic[] {
  const subject = { syntax, result, view };
  return [
    ...result.diagnostics,
    ...failure(subject),
    ...driverRisk(subject),
    ...pressure(subject),
    ...spills(subject),
    ...result.textures.flatMap((texture) => textureForm(syntax, texture)),
  ].sort((first, second) => first.span.line - second.span.line);
}

function words(subject: AnySubject, text: Phrase): string {
  return phraseText(text, lineNamer(subject));
}

function failure(subject: AnySubject): Diagnostic[] {
  const { syntax, result } = subject;
  if (!result.failure) return [];
  const stuck = describeStuck(subject, result.failure, namedStuckValues).map((sentence) =>
    words(subject, sentence),
  );
  const summary = `Register allocation failed: ${summarizeFailure(result, result.failure)}`;
  return [
    {
      span: codeSpan(syntax, result.failure.line),
      severity: 'error',
      code: 'alloc-failed',
      message: [summary, ...stuck].join(' '),
      related: result.failure.stuck.map((value) => ({
        span: nameSpan(syntax, value.line),
        message: `${words(subject, nameValue(subject, value))} is ${stuckReasons[value.reason]}`,
      })),
    },
  ];
}

function driverRisk({ syntax, result }: AnySubject): Diagnostic[] {
  const message = describeDriverRisk(result);
  if (!message) return [];
  const span = operationSpan(syntax, result.pressure?.peakLine ?? 0);
  return [{ span, severity: 'information', code: 'driver-may-fail', message }];
}

function pressure({ syntax, result }: AnySubject): Diagnostic[] {
  const step = describeNextStep(result);
  if (!step || !result.pressure) return [];
  const { peak, peakLine } = result.pressure;
  const about = result.status === 'approximate' ? 'about ' : '';
  const otherLimit = isSourceShader(syntax) && !result.stats?.spills && result.pressure.otherLimit;
  if (otherLimit) {
    return [
      {
        span: spanOfLimit(syntax.files, otherLimit),
        severity: 'information',
        code: 'pressure',
        message: step,
      },
    ];
  }
  return [
    {
      span: operationSpan(syntax, peakLine),
      severity: 'information',
      code: 'pressure',
      message: `Demand peaks here at ${about}${peak}. ${step}`,
    },
  ];
}

/** The first line that declares shared memory, or the workgroup's size. */
function spanOfLimit(files: SourceFiles, { cause }: OtherLimit): Span {
  const declares = cause === 'workgroup' ? /^[^/]*\blocal_size_/ : /^\s*(\w+\s+)?shared\s/;
  for (let line = 0; line < files.lineCount; line++) {
    if (declares.test(files.lineText(line))) return files.spanOf(line);
  }
  return files.spanOf(0);
}

function spills(subject: AnySubject): Diagnostic[] {
  const { syntax, result } = subject;
  return spilledValues(result).map((value) => {
    const name = words(subject, nameSpilled(subject, value));
    const site = (verb: string) => (at: SpillSite) => ({
      span: operationSpan(syntax, at.line),
      message: `${verb} ${name}${at.loopDepth > 0 ? ` at loop depth ${at.loopDepth}` : ''}`,
    });
    return {
      span:
        result.source?.variables[value.components[0].component]?.span ??
        nameSpan(syntax, value.line),
      severity: 'warning',
      code: 'spill',
      message: words(subject, summarizeSpill(subject, value)),
      related: [...value.stores.map(site('store of')), ...value.reloads.map(site('reload of'))],
    };
  });
}

function textureForm(syntax: ShaderText, { line, form, refusal }: TextureReport): Diagnostic[] {
  if (!isActionable(refusal)) return [];
  const span = operationSpan(syntax, line);
  const reason = describeRefusal(refusal);
  if (refusal.kind !== 'ambiguous') {
    const message = `${form} instead of a scalar form: ${reason}.`;
    return [{ span, severity: 'hint', code: 'tex-form', message }];
  }
  const message = `Compiled as ${form}: ${reason}. Pin one with a "// nirls: dim=..." comment.`;
  return [{ span, severity: 'information', code: 'ambiguous-texture', message }];
}
