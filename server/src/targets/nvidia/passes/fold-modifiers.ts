/** Folds negations, magnitudes and inversions into their readers, and saturation into its producer. */
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { PSETP } from '../isa/compare';
import { isFloatMove } from '../isa/float';
import {
  ABSOLUTE,
  fieldsOf,
  isZero,
  NEGATE,
  NOT,
  type Operation,
  operationOf,
  SATURATE,
} from '../isa/instruction';
import { IADD, LOP } from '../isa/integer';
import { detailOf } from '../program-detail';
import { PREDICATE } from '../register-files';
import type { Definitions } from './definitions';

export const foldModifiers: MachinePass = {
  name: 'fold-modifiers',
  switch: {
    name: 'fold-modifiers',
    help: 'Fold negation, magnitude, inversion and saturation into neighbouring instructions',
    onByDefault: true,
  },
  run(program) {
    const { definitions } = detailOf(program);
    for (const block of program.blocks) {
      for (const instruction of block.instructions) {
        const operation = operationOf(instruction);
        if (!operation) continue;
        for (let position = 0; position < instruction.sources.length; position++) {
          foldSource(instruction, operation, position, definitions);
        }
        if (operation.product) gatherSigns(instruction);
        if (instruction.flags & SATURATE) foldSaturation(instruction, definitions);
      }
    }
    definitions.sweep();
  },
};

/** A product has one sign bit, which is written on B. */
export function gatherSigns({ sources: [a, b] }: MachineInstruction): void {
  b.modifiers ^= a.modifiers & NEGATE;
  a.modifiers &= ~NEGATE;
}

/** The operand that an instruction only passes on, with modifiers of the kind that `reader` applies. */
function passedOn(definition: MachineInstruction, reader: Operation): Operand | null {
  const { operation, sources, flags } = definition;
  if (operation === PSETP) {
    const isMove = fieldsOf(definition).logic === 'AND' && sources[1].kind === 'special';
    return isMove ? sources[0] : null;
  }
  if (reader.type === 'float') return flags === 0 && isFloatMove(definition) ? sources[1] : null;
  const isMove =
    operation === IADD
      ? isZero(sources[0])
      : operation === LOP && fieldsOf(definition).logic === 'PASS_B';
  return isMove ? sources[1] : null;
}

function foldSource(
  instruction: MachineInstruction,
  operation: Operation,
  position: number,
  definitions: Definitions,
): void {
  const { sources } = instruction;
  const source = sources[position];
  if (source.size !== 1) return;
  const allowed = source.file === PREDICATE ? NOT : (operation.slots[position]?.modifiers ?? 0);
  const definition = allowed === 0 ? null : definitions.of(source);
  const inner = definition && passedOn(definition, operation);
  if (inner?.kind !== 'register' || fieldsOf(instruction).from === 'F16') return;
  if (source.modifiers & ABSOLUTE && inner.modifiers & NOT) return;
  const modifiers =
    source.modifiers & ABSOLUTE ? source.modifiers : inner.modifiers ^ source.modifiers;
  if (modifiers & ~allowed) return;
  if (operation === IADD && modifiers & sources[1 - position].modifiers & NEGATE) return;
  definitions.uses[inner.values[0]]++;
  definitions.release(source.values[0]);
  source.values = inner.values;
  source.modifiers = modifiers;
}

function foldSaturation(move: MachineInstruction, definitions: Definitions): void {
  const source = move.sources[1];
  const producer = isFloatMove(move) && source.modifiers === 0 ? definitions.of(source) : null;
  if (!producer || definitions.uses[source.values[0]] !== 1) return;
  if (!operationOf(producer)?.saturates || fieldsOf(producer).mode === 'CONSTANT') return;
  producer.flags |= SATURATE;
  producer.results = move.results;
  definitions.define(producer);
  definitions.remove(move);
}
