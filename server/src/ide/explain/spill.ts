/** Where a spilled value is stored and reloaded, and why the allocator chose it. */
import { counted } from '../../base/wording';
import type { CompileResult, SpillReport, SpillSite } from '../../compile/result';
import { isSourceShader } from '../../front/source-shader';
import { MAIN_FILE } from '../../machine/program';
import { instructionAt } from '../statements';
import { distinctBy, groupBy } from '../../base/grouping';
import {
  lineLink,
  list,
  paragraph,
  type Passage,
  phrase,
  type Phrase,
  series,
  strong,
} from './prose';
import { nameComponents, nameValue, type AnySubject } from './subject';

/** The spilled components of the value from one line, with the temporaries of that line. */
export interface SpilledValue {
  readonly line: number;
  readonly components: readonly SpillReport[];
  /** One for each line, in order. */
  readonly stores: readonly SpillSite[];
  readonly reloads: readonly SpillSite[];
}

/** In GLSL and SPIR-V, each variable of a line is a value of its own. */
export function spilledValues({ spills, language }: CompileResult): SpilledValue[] {
  return groupBy(spills, ({ line, component }) =>
    language === 'nir' ? line : `${line} ${component}`,
  )
    .map((components) => ({
      line: components[0].line,
      components,
      stores: distinctSites(components.flatMap(({ stores }) => stores)),
      reloads: distinctSites(components.flatMap(({ reloads }) => reloads)),
    }))
    .sort((first, second) => first.line - second.line);
}

function distinctSites(sites: readonly SpillSite[]): SpillSite[] {
  return distinctBy(sites, ({ line }) => line).sort((first, second) => first.line - second.line);
}

export function nameSpilled(subject: AnySubject, { line, components }: SpilledValue): Phrase {
  const named = components.map(({ component }) => component).filter((component) => component >= 0);
  return nameComponents(subject, line, named.length > 0 ? named : [-1]);
}

/** One sentence, for the diagnostic. */
export function summarizeSpill(subject: AnySubject, value: SpilledValue): Phrase {
  const deepest = value.reloads.reduce((depth, site) => Math.max(depth, site.loopDepth), 0);
  const inLoop = deepest > 0 ? `, down to loop depth ${deepest}` : '';
  const sequel =
    value.reloads.length > 0
      ? [`reloaded in ${counted(value.reloads.length, 'place')}${inLoop}`]
      : describeHandOver(subject, value);
  return phrase`${nameSpilled(subject, value)} is spilled to ${describeSlots(subject.result, value)} and ${sequel}.`;
}

/** What becomes of a value that is stored and never reloaded under its own name. */
function describeHandOver(subject: AnySubject, { components }: SpilledValue): Phrase {
  const phis = groupBy(
    components.flatMap(({ slotPhi }) => slotPhi ?? []),
    ({ line }) => line,
  ).map((parts) => {
    const [{ line }] = parts;
    if (isSourceShader(subject.syntax)) return nameValue(subject, parts[0]);
    if (instructionAt(subject.syntax, line)?.form !== 'phi') {
      return phrase`a phi that was made for ${lineLink(line)}`;
    }
    return phrase`the phi ${nameComponents(
      subject,
      line,
      parts.map(({ component }) => Math.max(component, 0)),
    )}`;
  });
  return phis.length > 0 ? phrase`shares its slot with ${series(phis)}` : ['is never reloaded'];
}

/** Lists at most `most` stores and as many reloads. */
export function explainSpill(subject: AnySubject, value: SpilledValue, most = Infinity): Passage[] {
  const sites = (all: readonly SpillSite[]): Phrase => series(all.map(describeSite), most);
  const items = [
    ...(value.stores.length > 0 ? [phrase`Stored at ${sites(value.stores)}.`] : []),
    value.reloads.length > 0
      ? phrase`Reloaded at ${sites(value.reloads)}.`
      : phrase`It ${describeHandOver(subject, value)}.`,
    ...(isSourceShader(subject.syntax) ? [] : [describeChoice(subject, value.components[0])]),
  ];
  if (value.components.some(({ lastResort }) => lastResort)) {
    items.push([
      'It took the last resort (soft-spill): it belongs to a constrained tuple, and no other ' +
        'candidate was left. The driver has no such resort.',
    ]);
  }
  const slots = describeSlots(subject.result, value);
  return [
    paragraph(phrase`${strong('Spilled:')} ${nameSpilled(subject, value)}, to ${slots}.`),
    list(items),
  ];
}

function describeSlots({ files, language }: CompileResult, { components }: SpilledValue): Phrase {
  const places = groupBy(components, ({ file }) => file).map((inFile) => {
    const slots = [...new Set(inFile.map(({ slot }) => slot))].sort((low, high) => low - high);
    const plural = slots.length > 1 ? 's' : '';
    const { file } = inFile[0];
    // A variable can take dozens of slots, and their numbers mean nothing to its author.
    if (language !== 'nir') {
      const place =
        file === MAIN_FILE ? 'local memory' : `a register set aside for ${files[file].name}`;
      return phrase`${place} (${counted(slots.length, 'value')})`;
    }
    return file === MAIN_FILE
      ? phrase`local memory (offset${plural} ${series(slots.map((slot) => `0x${slot.toString(16)}`))})`
      : phrase`a register set aside for ${files[file].name} (slot${plural} ${series(slots.map(String))})`;
  });
  return series(places);
}

function describeSite({ line, loopDepth }: SpillSite): Phrase {
  return phrase`${lineLink(line)}${loopDepth > 0 ? ` (loop depth ${loopDepth})` : ''}`;
}

function describeChoice(subject: AnySubject, { measure, score, runnerUp }: SpillReport): Phrase {
  const format = (value: number): string =>
    Number.isFinite(value)
      ? String(Number(value.toPrecision(measure === 'next-use' ? 9 : 3)))
      : 'unbounded';
  const reason =
    measure === 'next-use'
      ? `Chosen for the furthest next use: ${format(score)} instructions away`
      : `Chosen by weight over degree (uses squared, over live length and neighbours; lowest first): ${format(score)}`;
  if (!runnerUp) return [`${reason}, with no other candidate.`];
  return phrase`${reason}, against ${format(runnerUp.score)} for the runner-up, ${nameValue(subject, runnerUp)}.`;
}

/** Keeps what indexed arrays take apart from what spilling takes. */
export function explainLocalMemory({ stats, arrayBytes }: CompileResult): Passage[] {
  if (!stats || stats.local === 0) return [];
  const traffic = `${counted(stats.spills, 'store')}, ${counted(stats.fills, 'reload')}`;
  const spills =
    stats.spillBytes > 0 ? `${stats.spillBytes} for spills (${traffic})` : 'none for spills';
  const arrays = arrayBytes > 0 ? `${arrayBytes} for indexed arrays` : 'none for arrays';
  const rounding = stats.local - stats.spillBytes - arrayBytes;
  const parts = [spills, arrays, ...(rounding > 0 ? [`${rounding} of rounding`] : [])];
  return [
    paragraph(phrase`${strong(`Local memory: ${stats.local} bytes`)} a lane: ${series(parts)}.`),
  ];
}
