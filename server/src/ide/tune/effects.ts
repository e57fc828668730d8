/** Which instructions of a block must keep their order, for other reasons than their values. */
import { hasAccess } from '../../nir/operands';
import { isImageAccess, isReorderable } from '../../nir/queries';
import type { Instruction, IntrinsicInstruction } from '../../nir/shader';
import { derivativeIntrinsics } from '../../ops/alu';

/** `anything` keeps its order with every other access, and `lanes` only with those. */
type Space = 'anything' | 'lanes' | 'memory' | 'outputs' | 'temporaries' | Instruction;

export interface Access {
  /** A register is a space of its own. */
  readonly space: Space;
  readonly writes: boolean;
}

const barrier: Access = { space: 'anything', writes: true };

/** No invocation can write a variable of these modes. */
const fixedModes = /^(shader_in|system|uniform|ubo|push_const|constant)$/;

/** Null for an instruction that gives the same value wherever its sources are. */
export function accessOf(instruction: Instruction): Access | null {
  switch (instruction.kind) {
    case 'alu':
      return derivativeIntrinsics.has(instruction.operation)
        ? { space: 'lanes', writes: false }
        : null;
    case 'texture':
      return { space: 'memory', writes: false };
    case 'intrinsic':
      return accessOfIntrinsic(instruction);
    case 'call':
    case 'unknown':
      return barrier;
    default:
      return null;
  }
}

function accessOfIntrinsic(intrinsic: IntrinsicInstruction): Access | null {
  const {
    operation: { name, effect, memory, slots, vendors },
    sources,
  } = intrinsic;
  const writes = effect === 'write';
  if (name === 'decl_reg') return { space: intrinsic, writes: true };
  if (/^(load|store)_reg/.test(name)) return { space: sources[Number(writes)].value, writes };
  if (effect === 'convergent') return { space: 'lanes', writes };
  if (isReorderable(intrinsic) && memory?.space !== 'global' && !vendors) return null;
  if (slots) return { space: 'outputs', writes };
  const [variable] = name === 'load_deref' || name === 'store_deref' ? sources : [];
  const mode = variable?.value.kind === 'deref' ? variable.value.detail.mode : '';
  if (!writes && fixedModes.test(mode)) return null;
  if (mode === 'shader_out' || mode.endsWith('_temp')) {
    return { space: mode === 'shader_out' ? 'outputs' : 'temporaries', writes };
  }
  // What other invocations may watch or change keeps its order even among loads.
  const isWatched = hasAccess(intrinsic, 'coherent') || hasAccess(intrinsic, 'volatile');
  return memory || isImageAccess(intrinsic)
    ? { space: 'memory', writes: writes || isWatched }
    : barrier;
}

/** Takes the steps of a block in order, and adds to each the predecessors that its accesses call for. */
export class EffectOrder<Step extends { readonly predecessors: Step[] }> {
  private readonly spaces = new Map<Space, { write: Step | null; reads: Step[] }>();
  private barrier: Step | null = null;

  add(step: Step, access: Access | null): void {
    if (!access) return;
    const follow = (earlier: Step | null): void => {
      if (earlier && earlier !== step) step.predecessors.push(earlier);
    };
    follow(this.barrier);
    if (access.space === 'anything') {
      for (const { write, reads } of this.spaces.values()) [write, ...reads].forEach(follow);
      this.spaces.clear();
      this.barrier = step;
      return;
    }
    const { write, reads } = this.spaces.get(access.space) ?? { write: null, reads: [] };
    follow(write);
    if (access.writes) reads.forEach(follow);
    else reads.push(step);
    this.spaces.set(access.space, access.writes ? { write: step, reads: [] } : { write, reads });
  }
}
