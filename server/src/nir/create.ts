/** Constructors for NIR. An instruction belongs to no block until it is appended to one. */
import { type Bits, type BitSize, maxLanes } from '../ops/operation';
import type {
  Block,
  ConstantInstruction,
  Instruction,
  Origin,
  PhiInstruction,
  Shader,
  Source,
  UndefinedInstruction,
  Width,
} from './shader';

const lanesBelow = (count: number): number[] => Array.from({ length: count }, (_, lane) => lane);
const identitySwizzles = lanesBelow(maxLanes + 1).map(lanesBelow);
const laneSwizzles = lanesBelow(maxLanes).map((lane) =>
  lane === 0 ? identitySwizzles[1] : [lane],
);

export function identitySwizzle(lanes: number): readonly number[] {
  return identitySwizzles[lanes];
}

export function wholeOf(value: Instruction): Source {
  return { value, swizzle: identitySwizzles[value.lanes] };
}

export function laneOf(value: Instruction, lane: number): Source {
  return { value, swizzle: laneSwizzles[lane] };
}

/** The `position`th of the lanes that a source reads. */
export function laneOfSource(source: Source, position: number): Source {
  return laneOf(source.value, source.swizzle[position]);
}

export type OfKind<Kind> = Extract<Instruction, { kind: Kind }>;

export function createInstruction<Kind extends Instruction['kind']>(
  shader: Shader,
  kind: Kind,
  operation: OfKind<Kind>['operation'],
  detail: OfKind<Kind>['detail'],
  sources: Source[],
  lanes: number,
  bitSize: BitSize,
  origin: Origin,
): OfKind<Kind> {
  const id = shader.valueCount++;
  return {
    kind,
    id,
    operation,
    detail,
    sources,
    lanes,
    bitSize,
    exact: false,
    origin,
    block: null,
    replacement: null,
  } as OfKind<Kind>;
}

export function createConstant(
  shader: Shader,
  values: readonly Bits[],
  bitSize: BitSize,
  origin: Origin,
): ConstantInstruction {
  return createInstruction(shader, 'constant', null, values, [], values.length, bitSize, origin);
}

export function createUndefined(
  shader: Shader,
  { lanes, bitSize }: Width,
  origin: Origin,
): UndefinedInstruction {
  return createInstruction(shader, 'undefined', null, null, [], lanes, bitSize, origin);
}

/** `sources` and `predecessors` go in pairs. */
export function createPhi(
  shader: Shader,
  { lanes, bitSize }: Width,
  origin: Origin,
  sources: Source[] = [],
  predecessors: Block[] = [],
): PhiInstruction {
  return createInstruction(shader, 'phi', null, predecessors, sources, lanes, bitSize, origin);
}

export function copyOf(shader: Shader, original: Instruction, sources: Source[]): Instruction {
  const { kind, operation, detail, lanes, bitSize, origin } = original;
  const copy = createInstruction(shader, kind, operation, detail, sources, lanes, bitSize, origin);
  copy.exact = original.exact;
  return copy;
}

export function createBlock(origin: Origin): Block {
  return {
    kind: 'block',
    index: -1,
    instructions: [],
    predecessors: [],
    successors: [],
    parent: null,
    loop: null,
    loopDepth: 0,
    ifDepth: 0,
    origin,
  };
}

export function append<Added extends Instruction>(block: Block, instruction: Added): Added {
  instruction.block = block;
  block.instructions.push(instruction);
  return instruction;
}
