/** What the rows of the vector ALU are made with. A row acts for the lanes in exec. */
import type { Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { aluOperation, type Compute, nirFunction } from '../../../ops/alu';
import { floatToBits, highWord, joinWords, lowWord } from '../../../ops/bits';
import type { Bits, BitSize } from '../../../ops/operation';
import { VECTOR } from '../hardware';
import { applyModifiers, DOUBLE, LONG } from './operands';
import {
  CLAMP,
  createRow,
  type Family,
  outputScales,
  type Rate,
  type Row,
  SCALE_SHIFT,
} from './row';
import { readWord, stateOf } from './wave-state';

export function readSource(wave: Wave, source: Operand, lane: number): Bits {
  const { size, modifiers } = source;
  const low = readWord(wave, source, lane);
  if (size < 2 && !(modifiers & (DOUBLE | LONG))) return applyModifiers(low, modifiers);
  return joinWords(low, applyModifiers(readWord(wave, source, lane, 1), modifiers));
}

export function computeLane(wave: Wave, sources: Operand[], lane: number, how: Compute): Bits {
  return how(...sources.map((source) => readSource(wave, source, lane)));
}

export function forLanes(wave: Wave, result: Operand, bitsFor: (lane: number) => Bits): void {
  for (const lane of stateOf(wave).lanes) {
    const bits = bitsFor(lane);
    wave.write(VECTOR, result.register, lane, lowWord(bits));
    if (result.size === 2) wave.write(VECTOR, result.register + 1, lane, highWord(bits));
  }
}

/** Scales and clamps a float result as an instruction's flags say. */
export function withOutputModifiers(how: Compute, flags: number, bitSize: BitSize): Compute {
  if (flags === 0) return how;
  const { factor } = outputScales[flags >> SCALE_SHIFT];
  const [multiply, saturate] = [nirFunction('fmul', bitSize), nirFunction('fsat', bitSize)];
  return (...inputs) => {
    const scaled =
      factor === 1 ? how(...inputs) : multiply(how(...inputs), floatToBits(factor, bitSize));
    return flags & CLAMP ? saturate(scaled) : scaled;
  };
}

type Columns = Pick<Row, 'rate' | 'fields' | 'print'>;

/** The name's last type is that of the result, except in a conversion, where it is the first. */
export function vectorRow(name: string, family: Family, how: Compute, columns: Columns = {}): Row {
  const resultSize = /^(?!cvt).*f16$|^cvt_f16/.test(name) ? 16 : 32;
  return createRow({
    name: `v_${name}`,
    family,
    effect: 'none',
    ...columns,
    execute(wave, { results, sources, flags }) {
      const evaluate = withOutputModifiers(how, flags, resultSize);
      forLanes(wave, results[0], (lane) => computeLane(wave, sources, lane, evaluate));
    },
  });
}

export function customRow(
  name: string,
  family: Family,
  execute: Row['execute'],
  effect: Row['effect'] = 'none',
): Row {
  return createRow({ name: `v_${name}`, family, effect, execute });
}

export function reversed(how: Compute): Compute {
  return (first, second) => how(second, first);
}

/** Which parts of a register the sources of a NIR operation can be. */
export function fieldsFor(operation: string, bitSize: BitSize): Row['fields'] {
  if (bitSize === 16) return 'halves';
  const { inputs, output } = aluOperation(operation);
  const isPlain =
    bitSize === 32 && output.bitSize !== 64 && inputs.every(({ base }) => base !== 'float');
  return isPlain ? 'integers' : undefined;
}

/** Rows that compute NIR operations, by the operation's name. */
export function rowsOf(
  family: Family,
  names: Record<string, string>,
  bitSize: BitSize = 32,
  rate?: Rate,
): [string, Row][] {
  return Object.entries(names).map(([operation, name]) => {
    const fields = family === 'vop3' && bitSize !== 16 ? undefined : fieldsFor(operation, bitSize);
    const row = vectorRow(name, family, nirFunction(operation, bitSize), { rate, fields });
    if (family === 'vop2' && aluOperation(operation).commutative) row.exchanged = row;
    return [operation, row];
  });
}

/** A subtraction, which has a `rev` form for the other order of its sources. */
export function subtraction(operation: string, type: string, bitSize: BitSize = 32): [string, Row] {
  const [[, row]] = rowsOf('vop2', { [operation]: `sub_${type}` }, bitSize);
  const how = reversed(nirFunction(operation, bitSize));
  row.exchanged = vectorRow(`subrev_${type}`, 'vop2', how, { fields: row.fields });
  return [operation, row];
}
