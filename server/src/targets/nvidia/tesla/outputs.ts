/** A vertex's outputs are registers of their own, which any arithmetic instruction can write. */
import { unpackProgram } from '../../../machine/create';
import { physicalOperand } from '../../../machine/operands';
import type { MachineInstruction, MachineProgram } from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { ALD_OUTPUT, AST } from '../isa/attributes';
import { F2F, F2I, FADD, FFMA, FMNMX, FMUL, I2F, I2I, MUFU } from '../isa/float';
import { fieldsOf, isZero, type Operation, type Varying } from '../isa/instruction';
import { IADD, IMNMX, LOP, MOV, SHL, SHR } from '../isa/integer';
import { OUTPUT_FILE } from './hardware';
import { Rewriter } from './rewriter';
import { MAD16, MUL16, writingOutput } from './rows';

const writers: ReadonlySet<unknown> = new Set([
  ...[FADD, FMUL, FFMA, FMNMX, MUFU, F2F, F2I, I2F, I2I],
  ...[IADD, IMNMX, LOP, SHL, SHR, MUL16, MAD16, MOV],
]);

const keyOf = (store: MachineInstruction): number => {
  const { slot, component } = fieldsOf(store).varying as Varying;
  return 4 * slot + component;
};

export const writeOutputs: MachinePass = {
  name: 'write-outputs',
  switch: {
    name: 'write-outputs',
    help: "Compute a vertex's outputs straight into their output registers (gt200)",
    onByDefault: true,
  },
  run(program, { info }) {
    const stores = info.stage === 'vertex' ? countStores(program) : null;
    if (!stores) return;
    const rewriter = new Rewriter(program);
    rewriter.run((store) => {
      const producer =
        store.operation === AST ? rewriter.privateDefinitionOf(store.sources[1]) : undefined;
      if (!producer || !writers.has(producer.operation) || stores.get(keyOf(store)) !== 1) {
        return false;
      }
      // The encodings with an immediate have no bit to name an output with.
      if (producer.sources.some((source) => source.kind === 'immediate' && !isZero(source))) {
        return false;
      }
      producer.operation = writingOutput(producer.operation as Operation);
      producer.results = [physicalOperand(OUTPUT_FILE, 0)];
      const { varying, offset } = fieldsOf(store);
      producer.detail = { ...fieldsOf(producer), varying, offset };
      program.table.replace(producer);
      return true;
    });
  },
};

/** By output. Null if an indexed store or a load could notice that a write comes earlier. */
function countStores(program: MachineProgram): Map<number, number> | null {
  const counts = new Map<number, number>();
  for (const access of unpackProgram(program).blocks.flatMap((block) => block.instructions)) {
    if (
      access.operation === ALD_OUTPUT ||
      (access.operation === AST && !isZero(access.sources[0]))
    ) {
      return null;
    }
    if (access.operation === AST) counts.set(keyOf(access), (counts.get(keyOf(access)) ?? 0) + 1);
  }
  return counts;
}
