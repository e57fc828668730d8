/** Turns NIR into machine instructions, block by block. */
import { Unsupported } from '../../../base/errors';
import { createProgram } from '../../../machine/create';
import { mirrorBlocks } from '../../../machine/mirror-blocks';
import { createOpaque, isUse, type Opaque } from '../../../machine/opaque';
import type { MachineProgram } from '../../../machine/program';
import type { TargetContext } from '../../../machine/target';
import { ifAfter } from '../../../nir/control-flow';
import { constantWords, wordCount } from '../../../nir/operands';
import type { Block, Instruction, Shader } from '../../../nir/shader';
import type { Chip } from '../chips';
import { BRA, EXIT } from '../isa/control';
import { addGuard, noFields } from '../isa/instruction';
import { Definitions } from '../passes/definitions';
import type { ProgramDetail } from '../program-detail';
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
  const program = createProgram(registerFilesOf(chip));
  const { body, blocks } = shader.entry;
  const mirrors = mirrorBlocks(program, shader.entry);
  program.arrayBytes = shader.info.scratchBytes;

  const selection = new Selection(chip, shader, program, context.enabled);
  if (shader.info.stage === 'geometry') {
    selection.origin = blocks[0].origin;
    selection.vertexHandle = selection.freshConstant(0);
  }
  const joins = new Joins(selection);
  for (const mirror of program.blocks) {
    const block = mirror.detail as Block;
    selection.enter(mirror);
    joins.arrive(mirror);
    for (const instruction of block.instructions) selectInstruction(selection, instruction);
    if (mirror.logical.successors.length !== 1) endBlock(selection, block);
    joins.leave(mirror);
  }
  program.detail = { body, mirrors, definitions: new Definitions(program) } satisfies ProgramDetail;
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
    .map((word) => selection.operand(word.value));
  const values = Array.from({ length: wordCount(instruction) }, () =>
    selection.newValue(selection.fileFor(instruction)),
  );
  const results = values.map((value) => selection.operand(value));
  selection.block.instructions.push(createOpaque(instruction, results, sources));
  for (const value of values) selection.define(instruction, value);
}

/** Ends a block with the branch of the if that follows it, or with EXIT. */
function endBlock(selection: Selection, block: Block): void {
  const branch = ifAfter(block);
  if (branch) {
    selection.origin = branch.origin;
    const condition = selection.readPredicate(branch.condition);
    addGuard(selection.emit(BRA, noFields, [], []), condition);
    return;
  }
  const { outputs, sources } = fixFragmentOutputs(selection);
  if (selection.vertexHandle !== null) {
    // The hardware takes a geometry shader's last handle from R0.
    sources.push(Object.assign(selection.operand(selection.vertexHandle), { fixed: 0 }));
  }
  selection.emit(EXIT, { outputs }, [], sources);
}
