/** GT200 is selected as Fermi is, and then rewritten into Tesla's instructions and units. */
import type { Target } from '../../../machine/target';
import type { Capabilities } from '../../../passes/pass';
import { mergeCommon } from '../passes/common-subexpressions';
import { foldModifiers } from '../passes/fold-modifiers';
import { mergeMemory } from '../passes/merge-memory';
import { combineInstructions, localConstants, predicateIfs } from '../switches';
import { createTarget } from '../target';
import { constrainToHalves } from './constraints';
import { checkFeatures, missingOperations } from './features';
import { finishTesla } from './finish';
import { formatTesla } from './format';
import { gt200Chip, teslaLimits } from './hardware';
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
