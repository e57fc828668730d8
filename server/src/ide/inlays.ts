/** The figures that stand beside the code. Labels are short, because the hover has the details. */
import { type CompileResult, Fate, type Pressure } from '../compile/result';
import type { Lines, Position, ShaderSyntax } from '../front/text/shader-syntax';
import type { Token } from '../front/text/statement';
import { phraseText } from './explain/prose';
import { nameSpilled, type SpilledValue } from './explain/spill';
import type { Subject } from './explain/subject';
import { type SpillCode, spillCodeByLine } from './marks';
import { componentLetters, instructionAt, lastLineOf } from './statements';
import { type Holding, holdingsByCopy, registerName } from './value-places';

export interface InlayKinds {
  readonly registers: boolean;
  readonly fates: boolean;
  readonly demand: boolean;
  readonly textures: boolean;
}

export interface Inlay {
  readonly position: Position;
  readonly label: string;
  readonly paddingLeft: true;
}

const fateLabels: Readonly<Record<Fate, string>> = {
  [Fate.Dead]: 'dead',
  [Fate.InRegister]: 'register',
  [Fate.Spilled]: 'spilled',
  [Fate.Remade]: 'remade',
  [Fate.Folded]: 'folded',
  [Fate.Merged]: 'merged',
  [Fate.Constant]: 'constant',
  [Fate.InMemory]: 'memory',
};

/** More places than this would push the code off the screen. */
const mostPlaces = 4;

/** `lines` count in the document. */
export function inlaysOf(subject: Subject, lines: Lines, kinds: InlayKinds): Inlay[] {
  const { syntax, result } = subject;
  const { firstLine, statements } = syntax;
  const { pressure } = result;
  const inlays: Inlay[] = [];
  const add = (line: number, character: number, label: string): void => {
    inlays.push({ position: { line: firstLine + line, character }, label, paddingLeft: true });
  };
  const forms = new Map(
    kinds.textures ? result.textures.map(({ line, form }) => [line, form]) : [],
  );
  const spillCode = kinds.registers ? spillCodeByLine(result) : null;
  const last = Math.min(lines.last - firstLine, statements.length - 1);

  for (let line = Math.max(lines.first - firstLine, 0); line <= last; line++) {
    const name = definedName(syntax, line);
    const label = name && valueLabel(result, line, kinds);
    if (label) add(line + name.line, name.end, label);
    const form = forms.get(line);
    const opcode = form && instructionAt(syntax, line)?.opcode;
    if (opcode) add(line + opcode.line, opcode.end, form);
    const atEnd = spillCode?.has(line) ? spillLabels(subject, line, spillCode.get(line)!) : [];
    if (kinds.demand && pressure && pressure.demandByLine[line] >= 0) {
      atEnd.push(demandLabel(pressure, line));
    }
    if (atEnd.length === 0) continue;
    const end = lastLineOf(syntax, line);
    for (const label of atEnd) add(end, syntax.lineText(end).length, label);
  }
  return inlays;
}

/** The store of the line's own value goes without saying, since that is marked `spilled`. */
function spillLabels(subject: Subject, line: number, { stores, reloads }: SpillCode): string[] {
  const label = (verb: string, values: readonly SpilledValue[]): string[] => {
    const names = values
      .slice(0, mostPlaces)
      .map((value) => phraseText(nameSpilled(subject, value), subject.syntax.firstLine));
    return names.length > 0
      ? [`${verb} ${names.join(', ')}${values.length > mostPlaces ? ' …' : ''}`]
      : [];
  };
  return [
    ...label('reloads', reloads),
    ...label(
      'stores',
      stores.filter((value) => value.line !== line),
    ),
  ];
}

/** With its debug name or write mask, so that the inlay does not split the two. */
function definedName(syntax: ShaderSyntax, line: number): Token | null {
  const statement = syntax.statements[line];
  if (statement.kind === 'register') return statement.name;
  if (statement.kind !== 'instruction') return null;
  return statement.definition?.suffix ?? statement.definition;
}

/** Copies of an inlined value that fare differently stand side by side, in the order of their calls. */
function valueLabel(result: CompileResult, line: number, kinds: InlayKinds): string | null {
  const copies = result.values ? holdingsByCopy(result.values, line) : [];
  const labels = [...new Set(copies.flatMap((places) => copyLabel(result, places, kinds) ?? []))];
  return (
    labels.slice(0, mostPlaces).join(' | ') + (labels.length > mostPlaces ? ' | …' : '') || null
  );
}

function copyLabel(
  result: CompileResult,
  places: readonly Holding[],
  kinds: InlayKinds,
): string | null {
  const shown = places.some(({ fate, first }) => fate === Fate.Spilled || first >= 0)
    ? kinds.registers
    : kinds.fates;
  if (!shown) return null;
  if (places.length === 1) return placeLabel(result, places[0]);
  const spilled = places.filter(({ fate }) => fate === Fate.Spilled);
  if (spilled.length === 0) return componentsLabel(result, places);
  const held = places.filter(isHeld);
  if (held.length === 0) return 'spilled';
  const width = places.reduce((widest, { components }) => Math.max(widest, ...components), 0) + 1;
  const components = [...new Set(spilled.flatMap((place) => place.components))];
  return `${componentsLabel(result, held)}, ${width > 1 ? componentLetters(components, width) : 'partly'} spilled`;
}

function componentsLabel(result: CompileResult, places: readonly Holding[]): string {
  const runs = joinRuns(places);
  const labels = [...new Set(runs.map((place) => placeLabel(result, place)))];
  if (labels.length === 1) return labels[0];
  if (!runs.some(isHeld)) return labels[0] === fateLabels[Fate.Dead] ? labels[1] : labels[0];
  const ofComponents = runs.map((place) => (isHeld(place) ? placeLabel(result, place) : '_'));
  const isVector = runs.some((place) => place.components[0] !== runs[0].components[0]);
  const parts = isVector ? ofComponents : labels;
  return parts.slice(0, mostPlaces).join(' ') + (parts.length > mostPlaces ? ' …' : '');
}

/** Components that came from different lines read as one run when their registers do. */
function joinRuns(places: readonly Holding[]): Holding[] {
  const runs: Holding[] = [];
  for (const place of places) {
    const last = runs.at(-1);
    if (!isHeld(place)) {
      for (const component of place.components) runs.push({ ...place, components: [component] });
    } else if (last && isHeld(last) && last.file === place.file && last.end === place.first) {
      last.end = place.end;
    } else {
      runs.push(place);
    }
  }
  return runs;
}

function isHeld({ fate, first }: Holding): boolean {
  return first >= 0 && (fate === Fate.InRegister || fate === Fate.Merged);
}

function placeLabel({ files }: CompileResult, place: Holding): string {
  return isHeld(place)
    ? registerName(files[place.file], place.first, place.end)
    : fateLabels[place.fate];
}

function demandLabel(pressure: Pressure, line: number): string {
  const demand = pressure.demandByLine[line];
  const scalar = pressure.scalarDemandByLine?.[line] ?? -1;
  let label = `demand ${demand}`;
  if (demand > pressure.budget) label += ` > ${pressure.budget}`;
  if (scalar >= 0) label += `, scalar ${scalar}`;
  return line === pressure.peakLine ? `${label} (peak)` : label;
}
