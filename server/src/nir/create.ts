/** Constructors for NIR. An instruction belongs to no block until it is appended to one. */
import type { Origin } from '../base/locations';
import { type Bits, type BitSize, maxComponents } from '../ops/operation';
import type {
  Block,
  ConstantInstruction,
  ControlNode,
  If,
  Instruction,
  Loop,
  PhiInstruction,
  Shader,
  Source,
  UndefinedInstruction,
  Width,
} from './shader';

const componentsBelow = (count: number): number[] =>
  Array.from({ length: count }, (_, component) => component);
const identitySwizzles = componentsBelow(maxComponents + 1).map(componentsBelow);
const componentSwizzles = componentsBelow(maxComponents).map((component) =>
  component === 0 ? identitySwizzles[1] : [component],
);

export function identitySwizzle(components: number): readonly number[] {
  return identitySwizzles[components];
}

export function wholeOf(value: Instruction): Source {
  return { value, swizzle: identitySwizzles[value.components] };
}

export function componentOf(value: Instruction, component: number): Source {
  return { value, swizzle: componentSwizzles[component] };
}

/** The `position`th of the components that a source reads. */
export function componentOfSource(source: Source, position: number): Source {
  const { value, swizzle } = source;
  return swizzle.length === 1 && position === 0 ? source : componentOf(value, swizzle[position]);
}

/** A shader without instructions. */
export function createShader(
  parts: Pick<Shader, 'info' | 'locations' | 'variables' | 'functions' | 'entry'>,
): Shader {
  const { info, locations, variables, functions, entry } = parts;
  return {
    info,
    locations,
    variables,
    functions,
    entry,
    valueCount: 0,
    uncommon: [],
    sourceValues: [],
    names: [],
    notes: null,
    copies: new Map(),
    absences: new Map(),
    decisions: [],
    hasHoists: false,
  };
}

export type OfKind<Kind> = Extract<Instruction, { kind: Kind }>;

export function createInstruction<Kind extends Instruction['kind']>(
  shader: Shader,
  kind: Kind,
  operation: OfKind<Kind>['operation'],
  detail: OfKind<Kind>['detail'],
  sources: Source[],
  components: number,
  bitSize: BitSize,
  origin: Origin,
): OfKind<Kind> {
  const id = shader.valueCount++;
  const instruction = {
    kind,
    id,
    operation,
    detail,
    sources,
    components,
    bitSize,
    exact: false,
    origin,
    block: null,
    replacement: null,
  } as OfKind<Kind>;
  if (kind !== 'alu' && kind !== 'constant' && kind !== 'phi') shader.uncommon.push(instruction);
  return instruction;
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
  { components, bitSize }: Width,
  origin: Origin,
): UndefinedInstruction {
  return createInstruction(shader, 'undefined', null, null, [], components, bitSize, origin);
}

/** `sources` and `predecessors` go in pairs. */
export function createPhi(
  shader: Shader,
  { components, bitSize }: Width,
  origin: Origin,
  sources: Source[] = [],
  predecessors: Block[] = [],
): PhiInstruction {
  return createInstruction(shader, 'phi', null, predecessors, sources, components, bitSize, origin);
}

export function copyOf(shader: Shader, original: Instruction, sources: Source[]): Instruction {
  const { kind, operation, detail, components, bitSize, origin } = original;
  const copy = createInstruction(
    shader,
    kind,
    operation,
    detail,
    sources,
    components,
    bitSize,
    origin,
  );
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

export function createIf(
  condition: Source,
  thenArm: ControlNode[],
  elseArm: ControlNode[],
  origin: Origin,
  hint?: If['hint'],
): If {
  return { kind: 'if', condition, thenArm, elseArm, hint, parent: null, origin };
}

export function createLoop(body: ControlNode[], origin: Origin, hint?: Loop['hint']): Loop {
  return { kind: 'loop', body, continueArm: [], hint, parent: null, origin };
}

export function append<Added extends Instruction>(block: Block, instruction: Added): Added {
  instruction.block = block;
  block.instructions.push(instruction);
  return instruction;
}
