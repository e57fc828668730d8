/** Lets the instructions that make an output write its message register, instead of a move. */
import type { InstructionTable } from '../../../machine/instruction-table';
import { type MachineInstruction, NONE } from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { componentsOf } from '../../../ops/bits';
import { type AluRow, isAluRow, writingMessage } from '../isa/alu';
import { MOVE } from '../isa/alu-rows';
import { MAGNITUDE, NEGATED, swizzled } from '../isa/operands';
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
    const { table } = program;
    const block = program.blocks[program.blocks.length - 1];
    const { uses } = program.definitions!;
    /** Those since the message registers were last sent, whose result has one use. */
    const producers = new Map<number, MachineInstruction>();
    block.instructions = block.instructions.filter((id) => {
      const instruction = table.unpack(id);
      const { operation, results, sources } = instruction;
      if (
        messageOf(instruction) &&
        sources[0]?.file === FIXED_FILE &&
        sources[0].register === OUTPUT_MESSAGE
      ) {
        producers.clear();
      }
      if (operation === writingMessage(MOVE)) return !retarget(table, instruction, producers);
      if (isAluRow(operation) && uses[results[0].values[0]] === 1) {
        producers.set(results[0].values[0], instruction);
      }
      return true;
    });
  },
};

/** Returns whether every write that builds the move's source could be redirected. */
function retarget(
  table: InstructionTable,
  move: MachineInstruction,
  producers: ReadonlyMap<number, MachineInstruction>,
): boolean {
  const [{ register, modifiers: mask }] = move.results;
  const [source] = move.sources;
  const isPlain =
    !(source.modifiers & (NEGATED | MAGNITUDE)) &&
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
    table.replace(producer);
  }
  return true;
}
