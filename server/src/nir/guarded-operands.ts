/**
 * Some operands must be the same in every running lane, and some must be in range because no
 * hardware checks them. A shader often ensures that with the control flow around the instruction,
 * as in `if (index == i) texture(samplers[index], uv)`, so such an instruction is not free to move.
 */
import { ifAfter } from './control-flow';
import { hasAccess } from './operands';
import type { Instruction, IntrinsicInstruction, NirFunction, Source } from './shader';

/** The roles that choose a buffer, an image, a texture or a sampler. */
const bindingRole = /^(?:buffer|image|handle|(?:texture|sampler)_(?:offset|handle))$/;

/** These read one place for the whole wave. */
const scalarLoads = new Set(['load_smem_amd', 'load_push_constant']);

/** Reading past the end of these gives zero. */
const checkedSpaces = new Set(['ubo', 'ssbo', 'uniform', 'constant']);

/** Enough for any index that a shader works out from its uniforms, and it bounds the search. */
const mostTraced = 64;

function mustBeUniform(instruction: Instruction, role: string): boolean {
  if (bindingRole.test(role) || role === 'scalar_offset') return true;
  if (instruction.kind !== 'intrinsic') return false;
  return scalarLoads.has(instruction.operation.name) || hasAccess(instruction, 'smem-amd');
}

function mustBeInRange({ operation }: IntrinsicInstruction, role: string): boolean {
  if (role === 'vertex') return true;
  return role === 'offset' && !checkedSpaces.has(operation.memory?.space ?? '');
}

function computedOperands(instruction: Instruction, takes: (role: string) => boolean): Source[] {
  if (instruction.kind !== 'texture' && instruction.kind !== 'intrinsic') return [];
  const roles =
    instruction.kind === 'texture' ? instruction.detail.roles : instruction.operation.sources;
  return instruction.sources.filter(
    ({ value }, position) => value.kind !== 'constant' && takes(roles[position]),
  );
}

/** Whether its result is the same in every lane when its sources are. */
function keepsUniform(value: Instruction): boolean {
  if (value.kind !== 'intrinsic') return value.kind === 'alu';
  const { effect, memory, isUniform } = value.operation;
  return effect === 'pure' && (isUniform || memory !== null);
}

/** All that the operands are computed from. Null unless that makes them uniform wherever they stand. */
function traceUniform(operands: readonly Source[]): Set<Instruction> | null {
  const traced = new Set(operands.map(({ value }) => value));
  for (const value of traced) {
    if (!keepsUniform(value) || traced.size > mostTraced) return null;
    for (const source of value.sources) {
      if (source.value.kind !== 'constant') traced.add(source.value);
    }
  }
  return traced;
}

/** Whether it may give a wrong result when more lanes run it than do where it stands. */
export function dependsOnRunningLanes(instruction: Instruction): boolean {
  const operands = computedOperands(instruction, (role) => mustBeUniform(instruction, role));
  return operands.length > 0 && traceUniform(operands) === null;
}

/** Says how far code motion may take an instruction from the control flow that guards it. */
export class Guards {
  private tested: ReadonlySet<Instruction> | null = null;

  constructor(private readonly owner: NirFunction) {}

  /**
   * An index that is uniform everywhere and that no condition looks at may leave a loop, as in Mesa.
   * It stays in its if all the same, because a flag can say whether the index is valid.
   */
  holdOn(instruction: Instruction): 'nothing' | 'its-if' | 'its-block' {
    const isIntrinsic = instruction.kind === 'intrinsic';
    if (isIntrinsic && instruction.operation.memory?.space === 'global') return 'its-block';
    const operands = computedOperands(
      instruction,
      (role) =>
        mustBeUniform(instruction, role) || (isIntrinsic && mustBeInRange(instruction, role)),
    );
    if (operands.length === 0) return 'nothing';
    const traced = traceUniform(operands);
    if (!traced) return 'its-block';
    const tested = (this.tested ??= valuesBehindConditions(this.owner));
    return [...traced].some((value) => tested.has(value)) ? 'its-block' : 'its-if';
  }
}

function valuesBehindConditions({ blocks }: NirFunction): Set<Instruction> {
  const found = new Set(blocks.flatMap((block) => ifAfter(block)?.condition.value ?? []));
  for (const value of found) {
    if (value.kind !== 'alu' && value.kind !== 'phi') continue;
    for (const source of value.sources) found.add(source.value);
  }
  return found;
}
