/** Turns NIR into machine instructions, block by block. */
import { Unsupported } from '../../../base/errors';
import { createProgram } from '../../../machine/create';
import { removeDeadCode } from '../../../machine/dead-code';
import { isUse, type Opaque } from '../../../machine/opaque';
import type { MachineProgram } from '../../../machine/program';
import { expectedInstructions } from '../../../machine/select/emitter';
import { mirrorBlocks } from '../../../machine/select/mirror-blocks';
import type { TargetContext } from '../../../machine/target';
import { ifAfter } from '../../../nir/control-flow';
import { constantWords, wordCount } from '../../../nir/operands';
import type { Block, Instruction, Shader } from '../../../nir/shader';
import type { Chip } from '../chips';
import { BRA, EXIT } from '../isa/control';
import { noFields } from '../isa/instruction';
import { registerFilesOf } from '../register-files';
import { selectAlu } from './alu';
import { constantSelectors } from './constants';
import { cooperationSelectors } from './cooperation';
import { fixFragmentOutputs } from './fragment-outputs';
import { imageSelectors } from './images';
import { inputOutputSelectors } from './inputs-outputs';
import { interpolationSelectors } from './interpolation';
import { Joins } from './joins';
import { memorySelectors } from './memory';
import { Selection } from './selection';
import { systemValueSelectors } from './system-values';
import { selectTexture } from './textures';
import { warpSelectors } from './warps';

const intrinsicSelectors = new Map(
  Object.entries({
    ...constantSelectors,
    ...memorySelectors,
    ...interpolationSelectors,
    ...inputOutputSelectors,
    ...imageSelectors,
    ...systemValueSelectors,
    ...cooperationSelectors,
    ...warpSelectors,
  }),
);

export function selectProgram(chip: Chip, shader: Shader, context: TargetContext): MachineProgram {
  const program = createProgram(registerFilesOf(chip), expectedInstructions(shader));
  const { blocks } = shader.entry;
  const mirrors = mirrorBlocks(program, shader.entry);
  program.arrayBytes = shader.info.scratchBytes;

  const selection = new Selection(chip, shader, program, context.enabled);
  if (shader.info.stage === 'geometry') {
    selection.origin = blocks[0].origin;
    selection.vertexHandle = selection.freshConstant(0);
  }
  const joins = new Joins(selection, mirrors);
  for (const block of blocks) {
    const mirror = mirrors[block.index];
    if (!mirror) continue;
    selection.enter(mirror);
    joins.arrive(block, mirror);
    for (const instruction of block.instructions) selectInstruction(selection, instruction);
    if (block.successors.length !== 1) endBlock(selection, block);
    joins.leave(block);
  }
  removeDeadCode(program);
  return program;
}

function selectInstruction(selection: Selection, instruction: Instruction): void {
  if (instruction.kind === 'phi' || instruction.kind === 'jump') return;
  selection.begin(instruction);
  switch (instruction.kind) {
    case 'alu':
      return selectAlu(selection, instruction);
    case 'constant':
    case 'undefined':
      return constantWords(instruction).forEach((bits) =>
        selection.defineConstant(instruction, bits),
      );
    case 'texture':
      return selectTexture(selection, instruction);
    case 'unknown':
      selection.isApproximate = true;
      return selectOpaque(selection, instruction);
    case 'intrinsic': {
      const { name } = instruction.operation;
      const selector = isUse(instruction) ? selectOpaque : intrinsicSelectors.get(name);
      if (!selector) throw new Unsupported(`${name} intrinsics`, instruction.origin);
      return selector(selection, instruction);
    }
    default:
      throw new Unsupported(`${instruction.kind} instructions`, instruction.origin);
  }
}

function selectOpaque(selection: Selection, instruction: Opaque): void {
  const sources = instruction.sources
    .flatMap((source) => selection.wordsOf(source))
    .filter((word) => word.bits === null && word.value >= 0)
    .map((word) => word.value);
  const values = Array.from({ length: wordCount(instruction) }, () =>
    selection.newValue(selection.fileFor(instruction)),
  );
  selection.appendOpaque(instruction, values, sources);
  for (const value of values) selection.define(instruction, value);
}

/** Ends a block with the branch of the if that follows it, or with EXIT. */
function endBlock(selection: Selection, block: Block): void {
  const branch = ifAfter(block);
  if (branch) {
    selection.origin = branch.origin;
    const condition = selection.readPredicate(branch.condition);
    selection.emitUnder(condition, BRA, noFields, [], []);
    return;
  }
  const { outputs, sources } = fixFragmentOutputs(selection);
  if (selection.vertexHandle !== null) {
    // The hardware takes a geometry shader's last handle from R0.
    sources.push(Object.assign(selection.operand(selection.vertexHandle), { fixed: 0 }));
  }
  selection.emit(EXIT, { outputs }, [], sources);
}
