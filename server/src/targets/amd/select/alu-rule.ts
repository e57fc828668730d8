/** The type of a rule that selects an ALU instruction, and the helpers that such rules share. */
import { readsWhole } from '../../../nir/queries';
import type { AluInstruction, Instruction, Source } from '../../../nir/shader';
import type { Row } from '../isa/row';
import type { Rows } from '../isa/vector';
import type { Selection } from './selection';
import type { Word } from './words';

export type AluRule = (selection: Selection, alu: AluInstruction) => Word | readonly Word[];

/** By the name of the operation. */
export type AluRules = [string, AluRule][];

export function rulesFor(rows: Rows, rule: (row: Row, name: string) => AluRule): AluRules {
  return [...rows].map(([name, row]) => [name, rule(row, name)]);
}

export function sameRule(names: Iterable<string>, rule: AluRule): AluRules {
  return [...names].map((name) => [name, rule]);
}

export function plainSources(selection: Selection, { sources }: AluInstruction): Word[] {
  return sources.map((source) => selection.word(source));
}

/** The source's instruction, if the reader could take it over without repeating any work. */
export function absorbable(
  { uses }: Selection,
  reader: Instruction,
  source: Source,
): AluInstruction | null {
  const { value } = source;
  return value.kind === 'alu' &&
    readsWhole(source) &&
    uses[value.id] === 1 &&
    value.block === reader.block
    ? value
    : null;
}

/** For `outer(inner(x, constant), constant)`, as a clamp is written: x, and the two constants' sources. */
export function clampOperands(
  selection: Selection,
  outer: AluInstruction,
  innerName: string,
): [value: Source, innerBound: Source, outerBound: Source] | null {
  const split = ({ sources }: AluInstruction): Source[] =>
    sources[0].value.kind === 'constant' ? sources.toReversed() : sources;
  const [nested, outerBound] = split(outer);
  const inner = absorbable(selection, outer, nested);
  if (inner?.operation.name !== innerName || outerBound.value.kind !== 'constant') return null;
  const [value, innerBound] = split(inner);
  return innerBound.value.kind === 'constant' ? [value, innerBound, outerBound] : null;
}
