/** The SM50 binary: bundles of one control word and three instructions. */
import { type MachineInstruction, NONE } from '../../../machine/program';
import type { Encoding, WordField } from '../../../machine/target';
import { fieldsOf, guardOf } from '../isa/instruction';
import { arithmeticRows } from './arithmetic-rows';
import { controlRows, unguarded } from './control-rows';
import { assignControls, idleControl, packControl } from './controls';
import { putPredicate } from './forms';
import { accessRows } from './memory-rows';
import { textureRows } from './texture-rows';
import { EncodedWord, EncodingError } from './word';

const rows = new Map(
  Object.entries({ ...arithmeticRows, ...accessRows, ...textureRows, ...controlRows }),
);

const perBundle = 3;
const bundleBytes = 32;
const nop = 0x50b0000000070f00n;

export function addressOf(index: number): number {
  return Math.floor(index / perBundle) * bundleBytes + 8 * (1 + (index % perBundle));
}

/** Throws `EncodingError`. */
export function encodeInstruction(
  instruction: MachineInstruction,
  index: number,
  fields: WordField[] | null = null,
): EncodedWord {
  const { operation, results, sources, target } = instruction;
  const row = rows.get(operation.name);
  if (!row) throw new EncodingError('Maxwell has no such instruction');
  const word = new EncodedWord(fields);
  const guard = guardOf(instruction);
  if (!unguarded.has(operation.name)) putPredicate(word, 'guard', 16, guard);
  else if (guard) throw new EncodingError('it cannot be guarded');
  const distance = target === NONE ? 0 : addressOf(target) - addressOf(index) - 8;
  row(word, {
    ...fieldsOf(instruction),
    instruction,
    results,
    sources: guard ? sources.slice(0, -1) : sources,
    distance,
  });
  return word;
}

export function encodeProgram(instructions: readonly MachineInstruction[]): Uint8Array {
  const controls = assignControls(instructions);
  const bundles = Math.ceil(instructions.length / perBundle);
  const view = new DataView(new ArrayBuffer(bundles * bundleBytes));
  for (let index = 0; index < bundles * perBundle; index++) {
    const controlAt = Math.floor(index / perBundle) * bundleBytes;
    const control =
      BigInt(packControl(controls[index] ?? idleControl)) << BigInt(21 * (index % perBundle));
    view.setBigUint64(controlAt, view.getBigUint64(controlAt, true) | control, true);
    const word =
      index < instructions.length
        ? BigInt(`0x${encodeInstruction(instructions[index], index).hex()}`)
        : nop;
    view.setBigUint64(addressOf(index), word, true);
  }
  return new Uint8Array(view.buffer);
}

/** For an instruction that does not branch, whose word is the same at any address. */
export function describeWord(instruction: MachineInstruction): Encoding {
  const fields: WordField[] = [];
  const word = encodeInstruction(instruction, 0, fields).hex();
  return { word, fields: fields.sort((first, second) => first.lowBit - second.lowBit) };
}
