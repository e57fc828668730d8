import { Builder } from '../../nir/edit/builder';
import { ifBefore, lastBlock } from '../../nir/control-flow';
import { fold } from '../../nir/edit/fold';
import type { Rewriter } from '../../nir/edit/rewrite';
import { insertAtStart } from '../../nir/edit/rewrite';
import { constantBits, isIntrinsic, isVector } from '../../nir/queries';
import type { Shader, PhiInstruction, Source } from '../../nir/shader';
import type { PassContext } from '../pass';
import { localPass } from '../walk';
import { readConstantData } from './arrays/constant-arrays';

export const foldConstants = localPass({
  name: 'const-fold',
  switch: { name: 'const-fold', help: 'Evaluate operations on constants', onByDefault: true },
  visitorFor: (shader, context) => ({ rewrite: folderFor(shader, context) }),
});

/**
 * Also folds the phis after an if whose condition has become constant. Unrolling can leave hundreds of ifs
 * of which each decides the next, and without this every one would take a round of the middle end.
 */
export const foldAlongBranches = localPass({
  name: 'const-fold-branches',
  switch: foldConstants.switch,
  visitorFor(shader, context) {
    const foldOther = folderFor(shader, context);
    // The constant in the arm does not dominate the phi's readers, so it is made again at the start.
    const atStart = new Builder(shader);
    const rewrite: Rewriter = (instruction, builder) => {
      if (instruction.kind !== 'phi') return foldOther(instruction, builder);
      const source = instruction.components === 1 && sourceOnTakenArm(instruction);
      const bits = source ? constantBits(source) : undefined;
      atStart.origin = instruction.origin;
      return bits === undefined ? undefined : atStart.constant([bits], instruction.bitSize);
    };
    const finish = (): boolean => {
      insertAtStart(shader.entry.blocks[0], atStart.take());
      return false;
    };
    return { rewrite, finish };
  },
});

function sourceOnTakenArm({
  sources,
  detail: predecessors,
  block,
}: PhiInstruction): Source | undefined {
  const branch = ifBefore(block!);
  if (!branch) return undefined;
  const truth = constantBits(branch.condition);
  if (truth === undefined) return undefined;
  return sources[predecessors.indexOf(lastBlock(truth ? branch.thenArm : branch.elseArm))];
}

function folderFor({ info: { constantData } }: Shader, { capabilities }: PassContext): Rewriter {
  return (instruction, builder) => {
    if (constantData && isIntrinsic(instruction, 'load_constant')) {
      const values = readConstantData(instruction, constantData);
      return values ? builder.constant(values, instruction.bitSize) : undefined;
    }
    if (instruction.kind !== 'alu' || !instruction.sources.every(isKnown)) return undefined;
    // A scalar target reads through a vecN, so a vector constant would only hide the scalars.
    if (!capabilities.vectors && isVector(instruction)) return undefined;
    return fold(instruction, builder);
  };
}

function isKnown({ value }: Source): boolean {
  return value.kind === 'constant' || value.kind === 'undefined';
}
