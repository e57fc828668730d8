/** GT200 is selected as Fermi is, and then rewritten into Tesla's instructions and units. */
import type { MachineInstruction } from '../../../machine/program';
import type { Target } from '../../../machine/target';
import type { Capabilities } from '../../../passes/pass';
import { INPUT_BANK } from '../isa/constant-banks';
import { formatInstruction } from '../isa/format';
import { fieldsOf, type Varying } from '../isa/instruction';
import { mergeCommon } from '../passes/common-subexpressions';
import { foldModifiers } from '../passes/fold-modifiers';
import { mergeMemory } from '../passes/merge-memory';
import { combineInstructions, localConstants, predicateIfs } from '../switches';
import { createTarget } from '../target';
import { constrainToHalves } from './constraints';
import { checkFeatures, missingOperations } from './features';
import { finishTesla } from './finish';
import { gt200Chip, OUTPUT_FILE, teslaLimits } from './hardware';
import { legalize } from './legalize';
import { lowerAllGradients } from './lookups';
import { evictOperands, foldTeslaOperands } from './operands';
import { writeOutputs } from './outputs';

const fermi = createTarget(gt200Chip);

export const gt200: Target = {
  ...fermi,
  switches: [localConstants, combineInstructions, predicateIfs],
  capabilities(context): Capabilities {
    const common = fermi.capabilities(context);
    return {
      ...common,
      doubles: false,
      selects: (operation, bitSize) =>
        !missingOperations.has(operation) && common.selects(operation, bitSize),
    };
  },
  limits: ({ info }) => teslaLimits(info),
  nirPasses: [lowerAllGradients],
  select(shader, context) {
    checkFeatures(shader);
    return fermi.select(shader, context);
  },
  machinePasses: [
    mergeCommon,
    foldModifiers,
    mergeMemory,
    legalize,
    evictOperands,
    foldTeslaOperands,
    writeOutputs,
    constrainToHalves,
  ],
  finish: finishTesla,
  format: (instruction, _code, label) => formatTesla(instruction, label),
};

const inputBank = `c[0x${INPUT_BANK.toString(16)}]`;

/** Tesla borrows Maxwell's spelling, but for its flags, attributes and outputs. */
function formatTesla(instruction: MachineInstruction, label: (target: number) => string): string {
  const text = formatInstruction(instruction, label)
    .replace('32I', '')
    .replaceAll(/\bP(\d)\b/g, 'C$1')
    .replace(inputBank, 'a');
  const plain = /^(@\S+ )?[FI]SET/.test(text)
    ? text.replace(/SETP?/, 'SET').replace('.AND', '').replaceAll(', PT', '')
    : text;
  if (instruction.results[0]?.file !== OUTPUT_FILE) return plain;
  const { slot, component } = fieldsOf(instruction).varying as Varying;
  return plain.replace(/\bR0\b/, `o[0x${(16 * slot + 4 * component).toString(16)}]`);
}
