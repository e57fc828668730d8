/** Which fixes are worth measuring for the lines under the cursor. */
import type { Diagnostic } from '../../base/diagnostic';
import { defaultTargetName } from '../../compile/catalogue';
import type { ResolvedSettings } from '../../compile/settings';
import type { NirDocument, Range } from '../../front/text/shader-syntax';
import { spanAt } from '../../front/text/statement';
import { vendors } from '../../ops/operation';
import { targets } from '../../targets';
import { diagnosticsOf } from '../diagnostics';
import { liveAtPeak } from '../explain/peak';
import type { Extras, Subject } from '../explain/subject';
import { shapeName } from '../explain/texture';
import { definitionOf, nameAt } from '../names';
import { describeSettingsChange, type SettingsChange } from '../settings-comment';
import { editSettings } from '../settings-edit';
import { instructionAt, lastLineOf } from '../statements';
import { replaceSpan } from '../text';
import type { Proposal } from './fix';
import { proposeMove, proposeRemake } from './motion';

export interface FixContext extends Subject {
  readonly document: NirDocument;
  readonly settings: ResolvedSettings;
  readonly extras: Extras;
  /** The user asked for fixes, and did not merely move the cursor. */
  readonly invoked: boolean;
}

/** Each costs a compile. */
const mostRepairs = 12;
const mostMotions = 8;

export function proposeFixes(context: FixContext, range: Range): Proposal[] {
  const { syntax, result } = context;
  const [first, last] = [range.start.line - syntax.firstLine, range.end.line - syntax.firstLine];
  const covers = (line: number | undefined): boolean =>
    line !== undefined && first <= line && line <= last;
  const repairs = diagnosticsOf(syntax, result)
    .filter(({ span }) => covers(span.line))
    .slice(0, mostRepairs)
    .flatMap((diagnostic) =>
      answers(context, diagnostic).map((proposal) => ({ ...proposal, diagnostic })),
    );
  if (!result.pressure) return repairs;

  const atPeak = covers(result.pressure.peakLine) || covers(result.failure?.line);
  const lines = new Set([
    ...valuesUnderCursor(context, first, range).filter(
      (line) => context.invoked || mayMatter(context, line),
    ),
    ...(atPeak ? peakLines(context) : []),
  ]);
  const motions: Proposal[] = [];
  for (const line of lines) {
    if (motions.length >= mostMotions) break;
    const [move, remake] = [proposeMove(syntax, line), proposeRemake(syntax, line)];
    if (move) motions.push(move);
    if (remake) motions.push({ ...remake, fallback: keptApart(context, remake) });
  }
  return [...repairs, ...motions];
}

/** Eliminating common subexpressions mostly merges a remade value with its original again. */
function keptApart(context: FixContext, remake: Proposal): Proposal | undefined {
  const { settings } = context;
  const disable = ['cse', 'machine-cse'].filter((name) => settings.enabled.has(name));
  if (disable.length === 0) return undefined;
  const prerequisite = setting(context, { disable });
  const edits = [...prerequisite.edits, ...remake.edits];
  return {
    ...remake,
    prerequisite,
    action: `${remake.action}, and set ${describeSettingsChange({ disable })}`,
    edits: edits.sort((first, second) => first.range.start.line - second.range.start.line),
  };
}

function valuesUnderCursor({ syntax }: Subject, line: number, { start }: Range): number[] {
  if (line < 0 || line >= syntax.lineCount) return [];
  const named = nameAt(syntax, line, start.character);
  const definition = named?.kind === 'value' ? definitionOf(syntax, named) : null;
  return definition ? [definition.line, line] : [line];
}

/** Where nothing spills, only a value that is live at the peak can lower the demand. */
function mayMatter({ result }: Subject, line: number): boolean {
  const { spills, failure, details } = result;
  return (
    spills.length > 0 ||
    failure !== null ||
    details?.peakValues.some((value) => value.line === line) === true
  );
}

/** Those whose next use is furthest come first. */
function peakLines({ result }: Subject): number[] {
  return liveAtPeak(result)
    .sort((first, second) => second.distance - first.distance)
    .slice(0, 4 * mostMotions)
    .map(({ line }) => line);
}

function answers(context: FixContext, diagnostic: Diagnostic): Proposal[] {
  const { span, suggestion, code } = diagnostic;
  const respelling: Proposal[] = suggestion
    ? [
        {
          action: `Change to ${suggestion}`,
          kind: 'repair',
          edits: [replaceSpan(context.syntax, span, suggestion)],
        },
      ]
    : [];
  switch (code) {
    case 'ambiguous-texture':
      return pinTexture(context, span.line);
    case 'unknown-op':
      return [...vendorTarget(context, span.line), ...respelling];
    case 'unsupported':
      return context.result.target === defaultTargetName
        ? []
        : [setting(context, { target: defaultTargetName })];
    case 'alloc-failed':
      return cures(context).map((change) => setting(context, change));
    case 'pressure':
      return headroom(context).map((change) => setting(context, change));
    default:
      return respelling;
  }
}

function setting({ document, syntax }: FixContext, change: SettingsChange): Proposal {
  const action = `Set ${describeSettingsChange(change)}`;
  return { action, kind: 'optimisation', edits: editSettings(document, syntax, change) };
}

function cures({ settings, extras }: FixContext): SettingsChange[] {
  const off = ['soft-spill', 'retry'].filter((name) => !settings.enabled.has(name));
  const enabling = off.length > 1 ? [...off.map((name) => [name]), off] : off.map((name) => [name]);
  const maxRegisters = extras.budgets?.working;
  return [
    ...(settings.allocator === 'gcra' ? enabling.map((enable) => ({ enable })) : []),
    ...(maxRegisters ? [{ maxRegisters }] : []),
    { allocator: settings.allocator === 'gcra' ? 'ssa' : 'gcra' },
  ];
}

function headroom({ settings: { allocator, enabled, target } }: FixContext): SettingsChange[] {
  const changes: SettingsChange[] = [];
  if (allocator !== 'ssa' || !enabled.has('schedule')) {
    changes.push({ allocator: 'ssa', enable: ['schedule'] });
  }
  const latencyHiding = target.latencyScheduler?.switch.name;
  if (latencyHiding && enabled.has(latencyHiding)) changes.push({ disable: [latencyHiding] });
  return changes;
}

function vendorTarget(context: FixContext, line: number): Proposal[] {
  const name = instructionAt(context.syntax, line)?.opcode.text ?? '';
  const owners = targets.filter(
    ({ vendor }) =>
      name.endsWith(vendors[vendor].suffix) && vendor !== context.settings.target.vendor,
  );
  const target = owners.find((owner) => owner.name === defaultTargetName) ?? owners.at(0);
  return target ? [{ ...setting(context, { target: target.name }), kind: 'repair' }] : [];
}

function pinTexture({ syntax, result }: Subject, lookupLine: number): Proposal[] {
  const refusal = result.textures.find(({ line }) => line === lookupLine)?.refusal;
  if (refusal?.kind !== 'ambiguous') return [];
  const line = lastLineOf(syntax, lookupLine);
  const end = syntax.lineText(line).length;
  const entries = syntax.statements[lookupLine].remarks?.settings;
  const stated = entries?.find(({ key }) => key.text === 'dim')?.value;
  return refusal.readings.map(({ shape }) => {
    const name = shapeName(shape);
    const edit = stated
      ? replaceSpan(syntax, spanAt(lookupLine, stated), name)
      : replaceSpan(
          syntax,
          { line, start: end, end },
          entries ? ` dim=${name}` : `  // nirls: dim=${name}`,
        );
    return { action: `Pin the texture as ${name}`, kind: 'repair', lookupLine, edits: [edit] };
  });
}
