/**
 * Inserts `s_waitcnt` before the first instruction that touches a register which a load has yet to
 * deliver. Loads are not followed across branches: whatever is in flight is waited for first.
 */
import type { Origin } from '../../../base/locations';
import { createInstruction } from '../../../machine/create';
import type { UnpackedBlock, MachineInstruction, Operand } from '../../../machine/program';
import { scalarRegisters, VECTOR, vectorRegisters } from '../hardware';
import { wait, type WaitCounts } from '../isa/control';
import { type Family, rowOf } from '../isa/row';
import type { Counter } from '../isa/wave-state';

const counterOf: Partial<Record<Family, Counter>> = {
  smem: 'lgkmcnt',
  ds: 'lgkmcnt',
  mubuf: 'vmcnt',
  flat: 'vmcnt',
  mimg: 'vmcnt',
};

/** The loads on one counter, numbered from 1 as they are issued. */
class Loads {
  private issued = 0;
  private delivered = 0;
  private needed = 0;
  /** By register, VGPRs first: the last load into it. */
  private readonly lastInto = new Int32Array(vectorRegisters + scalarRegisters);

  /** `mostLeft` is the highest count to wait for: 0 where loads may return out of order. */
  constructor(private readonly mostLeft: number) {}

  issue(result: Operand): void {
    this.lastInto.fill(++this.issued, placeOf(result), placeOf(result) + result.size);
  }

  need(operands: readonly Operand[]): void {
    if (this.delivered === this.issued) return;
    for (const operand of operands) {
      if (operand.kind !== 'register') continue;
      for (let word = 0; word < operand.size; word++) {
        this.needed = Math.max(this.needed, this.lastInto[placeOf(operand) + word]);
      }
    }
  }

  needAll(): void {
    this.needed = this.issued;
  }

  /** The count that delivers what is needed, or null if it has arrived. */
  settle(): number | null {
    if (this.needed <= this.delivered) return null;
    const left = Math.min(this.mostLeft, this.issued - this.needed);
    this.delivered = this.issued - left;
    return left;
  }
}

function placeOf({ file, register }: Operand): number {
  return file === VECTOR ? register : vectorRegisters + register;
}

export function insertWaits(blocks: readonly UnpackedBlock[]): void {
  const loads = { vmcnt: new Loads(62), lgkmcnt: new Loads(0) };
  const both = [loads.vmcnt, loads.lgkmcnt];
  let output: MachineInstruction[] = [];

  const settle = (origin: Origin): void => {
    const [vmcnt, lgkmcnt] = [loads.vmcnt.settle(), loads.lgkmcnt.settle()];
    if (vmcnt === null && lgkmcnt === null) return;
    const counts: WaitCounts = {
      ...(vmcnt !== null && { vmcnt }),
      ...(lgkmcnt !== null && { lgkmcnt }),
    };
    output.push(createInstruction(wait, [], [], origin, 0, counts));
  };

  for (const block of blocks) {
    output = [];
    const drains = !runsStraightOn(block, blocks);
    for (const instruction of block.instructions) {
      const { operation, results, sources, origin } = instruction;
      for (const counter of both) {
        counter.need(sources);
        counter.need(results);
        if (operation === wait || (drains && operation.effect === 'terminator')) counter.needAll();
      }
      // The selector's own waits, for barriers, are for everything.
      if (operation === wait) both.forEach((counter) => counter.settle());
      settle(origin);
      output.push(instruction);
      const counter = counterOf[rowOf(instruction).family];
      if (counter && results.length > 0) loads[counter].issue(results[0]);
    }
    if (drains) both.forEach((counter) => counter.needAll());
    settle(output.at(-1)?.origin ?? block.origin);
    block.instructions = output;
  }
}

function runsStraightOn(
  { id, linear: { successors } }: UnpackedBlock,
  blocks: readonly UnpackedBlock[],
): boolean {
  if (successors.length === 0) return true;
  return (
    successors.length === 1 &&
    successors[0] === id + 1 &&
    blocks[id + 1].linear.predecessors.length === 1
  );
}
