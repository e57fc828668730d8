/** The passes that every target runs. Those without a switch reach the selector's form alone. */
import { lowerAlu } from '../passes/lower/alu/lower-alu';
import { lowerBooleans } from '../passes/lower/booleans';
import { inlineCalls } from '../passes/lower/inline';
import { canonicalizeIntrinsics } from '../passes/lower/intrinsics';
import { lowerJumps } from '../passes/lower/jumps';
import { splitMemoryAccess } from '../passes/lower/memory';
import { storeOutputsAtEnd } from '../passes/lower/outputs';
import { splitPhis } from '../passes/lower/phis';
import { lowerRegisters } from '../passes/lower/registers';
import { scalarize } from '../passes/lower/scalarize';
import { lowerSubgroups } from '../passes/lower/subgroups/lower-subgroups';
import { lowerTextures } from '../passes/lower/textures';
import { removeUnreachable } from '../passes/lower/unreachable';
import { lowerVariables } from '../passes/lower/variables/lower-variables';
import { widenOperands } from '../passes/lower/widen-operands';
import { widenSlots } from '../passes/lower/widen-slots';
import { simplifyAlgebra } from '../passes/optimize/algebra/algebra';
import { simplifyBranches } from '../passes/optimize/branches';
import { mergeCommonSubexpressions } from '../passes/optimize/common-subexpressions';
import { propagateCopies } from '../passes/optimize/copies';
import { removeDeadCode } from '../passes/optimize/dead-code';
import { foldConstants } from '../passes/optimize/fold-constants';
import { fuseMultiplyAdd } from '../passes/optimize/fuse';
import { earlyMiddleEnd, lateMiddleEnd, targetsMiddleEnd } from '../passes/optimize/middle-end';
import { globalCodeMotion } from '../passes/optimize/motion/gcm';
import { removeTrivialPhis } from '../passes/optimize/trivial-phis';
import { type Pass, type PassStep, untilStable } from '../passes/pass';

const untilPlugins: readonly PassStep[] = [
  removeUnreachable,
  inlineCalls,
  lowerJumps,
  lowerRegisters,
  lowerVariables,
  canonicalizeIntrinsics,
  earlyMiddleEnd,
  targetsMiddleEnd,
  lowerSubgroups,
  widenOperands,
  widenSlots,
  lowerTextures,
  splitMemoryAccess,
  storeOutputsAtEnd,
  removeDeadCode,
  scalarize,
  splitPhis,
  propagateCopies,
];

/** What a back end does to its input. The middle end does all of this, and more. */
const backEndCleanUp: readonly PassStep[] = [
  untilStable(
    removeTrivialPhis,
    propagateCopies,
    foldConstants,
    simplifyAlgebra,
    mergeCommonSubexpressions,
    simplifyBranches,
  ),
  untilStable(removeDeadCode, simplifyBranches),
];

const afterPlugins: readonly PassStep[] = [
  lowerBooleans,
  lowerAlu,
  { ...lateMiddleEnd, otherwise: backEndCleanUp },
  fuseMultiplyAdd,
  removeDeadCode,
  globalCodeMotion,
];

/** The passes of plug-ins run before the operations that a target lacks are lowered, or after all others. */
export function nirPassesWith(early: readonly Pass[], late: readonly Pass[]): PassStep[] {
  return [
    ...untilPlugins,
    ...(early.length > 0 ? [...early, scalarize, splitPhis, propagateCopies] : []),
    ...afterPlugins,
    ...(late.length > 0 ? [...late, removeDeadCode] : []),
  ];
}
