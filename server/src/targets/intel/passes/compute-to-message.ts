/** Lets the instructions that make an output write its message register, instead of a move. */
import { type MachineInstruction, type MachineProgram, NONE } from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { componentsOf } from '../../../ops/bits';
import { type AluRow, isAluRow, writingMessage } from '../isa/alu';
import { MOVE } from '../isa/alu-rows';
import { ABSOLUTE, NEGATE, swizzled } from '../isa/operands';
import { FIXED_FILE, fixedOperand, OUTPUT_MESSAGE } from '../isa/registers';
import { messageOf } from '../isa/send';

export const computeToMessage: MachinePass = {
  name: 'compute-to-message',
  switch: {
    name: 'compute-to-message',
    help: 'Compute outputs straight into their message registers (hsw)',
    onByDefault: true,
  },
  run(program) {
    const block = program.blocks[program.blocks.length - 1];
    const uses = countUses(program);
    /** Those since the message registers were last sent, whose result has one use. */
    const producers = new Map<number, MachineInstruction>();
    block.instructions = block.instructions.filter((instruction) => {
      const { operation, results, sources } = instruction;
      if (
        messageOf(instruction) &&
        sources[0]?.file === FIXED_FILE &&
        sources[0].register === OUTPUT_MESSAGE
      ) {
        producers.clear();
      }
      if (operation === writingMessage(MOVE)) return !retarget(instruction, producers);
      if (isAluRow(operation) && uses[results[0].values[0]] === 1) {
        producers.set(results[0].values[0], instruction);
      }
      return true;
    });
  },
};

function countUses({ blocks, values }: MachineProgram): Int32Array {
  const uses = new Int32Array(values.length);
  // Only the last block's own values matter, and no phi can read those.
  for (const { sources } of blocks[blocks.length - 1].instructions) {
    for (const source of sources) for (const value of source.values) uses[value]++;
  }
  return uses;
}

/** Returns whether every write that builds the move's source could be redirected. */
function retarget(
  move: MachineInstruction,
  producers: ReadonlyMap<number, MachineInstruction>,
): boolean {
  const [{ register, modifiers: mask }] = move.results;
  const [source] = move.sources;
  const isPlain =
    !(source.modifiers & (NEGATE | ABSOLUTE)) &&
    componentsOf(mask).every((channel) => swizzled(source, channel) === channel);
  if (!isPlain) return false;
  const chain: MachineInstruction[] = [];
  for (let link = source; ;) {
    const producer = producers.get(link.values[0]);
    if (!producer || producer.results[0].modifiers & ~mask) return false;
    chain.push(producer);
    if (producer.results[0].tiedTo === NONE) break;
    link = producer.sources[producer.results[0].tiedTo];
  }
  for (const producer of chain) {
    if (producer.results[0].tiedTo !== NONE) producer.sources.pop();
    producer.operation = writingMessage(producer.operation as AluRow);
    producer.results = [fixedOperand(register, producer.results[0].modifiers)];
  }
  return true;
}
