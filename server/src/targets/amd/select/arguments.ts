/** The registers that a wave starts with. It gets only those that the shader reads. */
import type { Origin } from '../../../base/locations';
import { createInstruction } from '../../../machine/create';
import { specialOperand } from '../../../machine/operands';
import type { MachineInstruction } from '../../../machine/program';
import { Special, withEffect } from '../isa/row';
import { bitRows } from '../isa/scalar';
import { type Argument, DESCRIPTOR_TABLE, PRIMITIVE_MASK, start } from '../isa/stage';
import type { Emitter, Storage } from './emitter';
import type { Word } from './words';

/** The table's address is a pair, so it goes first, where it is aligned. */
function inLayoutOrder(first: Argument, second: Argument): number {
  const byTable =
    Number(second.name === DESCRIPTOR_TABLE) - Number(first.name === DESCRIPTOR_TABLE);
  return (
    byTable || first.name.localeCompare(second.name, 'en') || first.component - second.component
  );
}

export class Arguments {
  private readonly requested: (Argument & { readonly word: Word })[] = [];

  constructor(private readonly code: Emitter) {}

  get(place: Storage, name: string, component = 0): Word {
    const known = this.requested.find(
      (other) => other.name === name && other.component === component,
    );
    if (known) return known.word;
    const word = this.code.newValue(place);
    this.requested.push({ name, component, word });
    return word;
  }

  /** The instructions that go before all others. */
  prologue(origin: Origin): MachineInstruction[] {
    const ordered = this.requested.toSorted(inLayoutOrder);
    const taken = [0, 0];
    const results = ordered.map(({ word }) => {
      const result = this.code.operand(word);
      result.fixed = taken[result.file]++;
      return result;
    });
    const prologue = [createInstruction(start, results, [], origin, 0, ordered)];
    const primitive = ordered.find(({ name }) => name === PRIMITIVE_MASK);
    if (primitive) {
      const row = withEffect(bitRows[32].move, 'barrier');
      prologue.push(
        createInstruction(
          row,
          [specialOperand(Special.M0)],
          [this.code.operand(primitive.word)],
          origin,
        ),
      );
    }
    return prologue;
  }
}
