/** Checks that a shader has the form that selectors rely on. `docs/passes.md` describes it. */
import type { Origin } from '../base/locations';
import { ifAfter, isUnreachable } from '../nir/control-flow';
import { isVector } from '../nir/queries';
import type {
  AluInstruction,
  Block,
  Instruction,
  IntrinsicInstruction,
  Shader,
} from '../nir/shader';
import { isSelectable } from './lower/alu/selectable';
import { isCanonical } from './lower/intrinsics';
import { needsSplitting } from './lower/memory';
import { keepsOutputsToEnd, storesOutputsOnceAtEnd } from './lower/outputs';
import { findNeeded } from './optimize/dead-code';
import { type Capabilities, widestVector } from './pass';

export interface FormProblem {
  readonly message: string;
  readonly origin: Origin;
}

export function checkSelectorForm(shader: Shader, capabilities: Capabilities): FormProblem[] {
  const { entry } = shader;
  const problems: FormProblem[] = [];
  const report = (what: string | null, origin: Origin): void => {
    if (what) problems.push({ message: `${what} is left after the passes`, origin });
  };
  if (shader.functions.length > 1) report('a second function', entry.origin);
  if (keepsOutputsToEnd(shader, capabilities) && !storesOutputsOnceAtEnd(shader)) {
    report('an output that is not stored once, in the last block,', entry.origin);
  }
  const { needed } = findNeeded(entry, shader.valueCount);
  for (const block of entry.blocks) {
    report(faultOfBlock(block), block.origin);
    for (const instruction of block.instructions) {
      const fault = needed[instruction.id] ? faultOf(instruction, capabilities) : 'dead code';
      report(fault, instruction.origin);
    }
  }
  return problems;
}

function faultOfBlock(block: Block): string | null {
  const branch = ifAfter(block);
  if (branch && branch.condition.value.bitSize !== 1) return 'a wide condition';
  if (block.loop && block.loop.continueArm.length > 0) return 'a continue construct';
  const isEmpty = block.instructions.length === 0 && !branch;
  return isUnreachable(block) && !isEmpty ? 'unreachable code' : null;
}

function faultOf(instruction: Instruction, capabilities: Capabilities): string | null {
  switch (instruction.kind) {
    case 'call':
    case 'deref':
      return `a ${instruction.kind}`;
    case 'jump':
      return instruction.detail === 'break' ? null : `a ${instruction.detail}`;
    case 'phi':
      return instruction.components > widestVector(capabilities, instruction) ||
        instruction.bitSize === 64
        ? 'a wide phi'
        : null;
    case 'alu':
      return faultOfAlu(instruction, capabilities);
    case 'intrinsic':
      return faultOfIntrinsic(instruction, capabilities);
    case 'texture': {
      const role = instruction.detail.roles.find((each) => /projector|_deref$/.test(each));
      return role ? `a lookup's ${role}` : null;
    }
    default:
      return null;
  }
}

function faultOfAlu(
  alu: AluInstruction,

  capabilities: Capabilities,
): string | null {
  const { name, inputs } = alu.operation;
  if (name === 'mov' || isVector(alu)) return null;
  if (!isSelectable(alu, capabilities)) return `${name}, which the target lacks,`;
  if (alu.components > widestVector(capabilities, alu) && alu.operation.output.components === 0) {
    return `a vector ${name}`;
  }
  const readsWideBoolean = alu.sources.some(
    ({ value }, position) => inputs[position].base === 'bool' && value.bitSize !== 1,
  );
  return readsWideBoolean ? `${name} of a wide boolean` : null;
}

function faultOfIntrinsic(
  intrinsic: IntrinsicInstruction,
  capabilities: Capabilities,
): string | null {
  const { name, sources } = intrinsic.operation;
  const isPlainRegister = /_reg$/.test(name) && !intrinsic.detail.num_array_elems;
  if (/_reg(_indirect)?$/.test(name)) return capabilities.vectors && isPlainRegister ? null : name;
  if (/deref|^load_param$/.test(name) || !isCanonical(intrinsic)) return name;
  if (sources[0] === 'condition' && intrinsic.sources[0].value.bitSize !== 1) {
    return `${name} of a wide boolean`;
  }
  return needsSplitting(intrinsic, capabilities) ? `a wide ${name}` : null;
}
