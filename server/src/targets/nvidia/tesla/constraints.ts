/** Restates the program in Tesla's 16-bit units, with its limits and its fixed registers. */
import {
  type MachineInstruction,
  type MachineProgram,
  NONE,
  type Operand,
  PADDING,
  type ValueId,
} from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { firstColourResult, slotsByName } from '../../../nir/io-slots';
import type { HalfFileReason } from '../decisions';
import { EXIT } from '../isa/control';
import { fieldsOf, isZero, operationOf } from '../isa/instruction';
import { GPR } from '../register-files';
import { filesInHalves, halfFileUnits, HALVES } from './hardware';
import { MAD16, MUL16, plainRowOf } from './rows';

const [depth, sampleMask] = ['DEPTH', 'SAMPLE_MASK'].map((name) =>
  slotsByName.get(`FRAG_RESULT_${name}`),
);

export const constrainToHalves: MachinePass = {
  name: 'half-registers',
  run(program) {
    const { table, values } = program;
    program.files = filesInHalves;
    for (let value = 0 as ValueId; value < values.count; value++) {
      if (values.file(value) === GPR) values.resize(value, HALVES);
    }
    for (const id of program.blocks.flatMap(({ instructions }) => instructions)) {
      const instruction = table.unpack(id);
      if (instruction.operation === EXIT) placeFragmentOutputs(instruction);
      instruction.results = instruction.results.map(inHalves);
      instruction.sources = instruction.sources.map(inHalves);
      if (operationOf(instruction)) limitValues(program, instruction);
      table.replace(instruction);
    }
  },
};

function inHalves(operand: Operand): Operand {
  if (operand.kind !== 'register' || operand.file !== GPR) return operand;
  return {
    ...operand,
    size: HALVES * operand.size,
    fixed: operand.fixed === NONE ? NONE : HALVES * operand.fixed,
  };
}

/** Unlike later chips, Tesla leaves a gap for each colour that is not written. */
function placeFragmentOutputs(exit: MachineInstruction): void {
  const { outputs = [] } = fieldsOf(exit);
  const targetOf = (slot: number): number =>
    slot === depth || slot === sampleMask ? -1 : Math.max(0, slot - firstColourResult);
  const afterColours = 4 * (Math.max(-1, ...outputs.map(({ slot }) => targetOf(slot))) + 1);
  const hasSampleMask = outputs.some(({ slot }) => slot === sampleMask);
  const registers = outputs.map(({ slot, component }) =>
    targetOf(slot) < 0
      ? afterColours + Number(slot === depth && hasSampleMask)
      : 4 * targetOf(slot) + component,
  );
  // A shader that writes both the one colour for all targets and target 0 keeps them packed.
  if (new Set(registers).size === registers.length) {
    registers.forEach((register, at) => (exit.sources[at].fixed = register));
  }
}

function limitValues(program: MachineProgram, instruction: MachineInstruction): void {
  const { results, sources, origin } = instruction;
  const { limits } = program.values;
  const limit = (operands: readonly Operand[], reason: HalfFileReason): void => {
    for (const { file, values } of operands) {
      for (const value of file === GPR ? values : []) {
        if (value !== PADDING && !limits.has(value)) {
          limits.set(value, { units: halfFileUnits, reason, origin });
        }
      }
    }
  };
  const row = plainRowOf(instruction);
  const { from, to, texture } = fieldsOf(instruction);
  if (row === MUL16 || row === MAD16) limit(sources.slice(0, 2), '16-bit');
  if (isNarrow(from)) limit(sources, '16-bit');
  if (to === 'F16') limit(results, '16-bit');
  // The immediate takes a bit from each register field. A lookup's offsets have fields of their own.
  if (sources[1]?.kind === 'immediate' && !isZero(sources[1]) && !texture) {
    limit(results, 'immediate');
    limit(sources, 'immediate');
  }
}

function isNarrow(type: string | undefined): boolean {
  return type !== undefined && (type.endsWith('16') || type.endsWith('8'));
}
