/**
 * Makes every boolean one bit wide, in place. Comparisons always change. Logic, moves and phis
 * change when they hold only booleans and something reads them as one; `iand` of a comparison with
 * the bits of 1.0 stays an integer operation. Conversions go wherever the two kinds then meet.
 */
import { ifAfter, isUnreachable, phisOf } from '../../nir/control-flow';
import { Builder } from '../../nir/edit/builder';
import { insertAtEnd, rewriteInstructions } from '../../nir/edit/rewrite';
import { forEachInstruction, isVector } from '../../nir/queries';
import type { AluInstruction, Block, Instruction, Shader, Source } from '../../nir/shader';
import { aluOperation, aluOperations } from '../../ops/alu';
import { booleanToBits } from '../../ops/bits';
import type { AluOperation } from '../../ops/operation';
import type { Pass } from '../pass';

const carriesBooleans = new Set(['mov', 'iand', 'ior', 'ixor', 'inot', 'b2b8', 'b2b16', 'b2b32']);

/** For each operation on wide booleans, the one that does the same with one bit. */
const narrowForms = new Map<AluOperation, AluOperation>();
for (const operation of aluOperations.values()) {
  const { name, inputs, output } = operation;
  const wide = [output, ...inputs].some(({ base, bitSize }) => base === 'bool' && bitSize > 1);
  const narrowName = name
    .replace(/^b(8|16|32)(csel|all|any)/, 'b$2')
    .replace(/^([fi])2b(8|16|32)$/, '$12b1')
    .replace(/^([a-z_]+)(8|16|32)$/, (whole, stem: string) =>
      /^b(all|any)/.test(stem) ? whole : stem,
    );
  const narrow = aluOperations.get(narrowName);
  if (wide && narrow && narrow !== operation) narrowForms.set(operation, narrow);
}

export const lowerBooleans: Pass = {
  name: 'lower-booleans',
  run(shader) {
    const oldWidths = chooseNarrowValues(shader);
    if (!oldWidths) return false;
    const fit = (user: Instruction, position: number, builder: Builder): Source => {
      const source = user.sources[position];
      const wantsBit = readsBoolean(user, position) || oldWidths.carriers[user.id] === 1;
      return wantsBit ? asBit(source, builder) : asBefore(source, oldWidths.widths, builder);
    };
    rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind === 'phi') return undefined;
      for (let position = 0; position < instruction.sources.length; position++) {
        instruction.sources[position] = fit(instruction, position, builder);
      }
      if (instruction.kind === 'alu') narrowOperation(instruction);
      return undefined;
    });
    for (const owner of shader.functions) {
      for (const block of owner.blocks) fitEdges(shader, block, fit);
    }
    return true;
  },
};

function narrowOperation(instruction: AluInstruction): void {
  const { operation, bitSize, sources } = instruction;
  if (!operation.name.startsWith('b2b')) {
    instruction.operation = narrowForms.get(operation) ?? operation;
  } else if (bitSize === sources[0].value.bitSize) {
    instruction.operation = aluOperation('mov');
  }
}

function fitEdges(
  shader: Shader,
  block: Block,
  fit: (user: Instruction, position: number, builder: Builder) => Source,
): void {
  const builder = new Builder(shader);
  for (const phi of phisOf(block)) {
    builder.origin = phi.origin;
    phi.detail.forEach((predecessor, position) => {
      const unreachable = isUnreachable(predecessor);
      phi.sources[position] = unreachable
        ? builder.undefined(phi.components, phi.bitSize)
        : fit(phi, position, builder);
      insertAtEnd(unreachable ? shader.entry.blocks[0] : predecessor, builder.take());
    });
  }
  const branch = ifAfter(block);
  if (!branch) return;
  builder.origin = branch.origin;
  branch.condition = asBit(branch.condition, builder);
  insertAtEnd(block, builder.take());
}

function asBit(source: Source, builder: Builder): Source {
  const { value, swizzle } = source;
  if (value.bitSize === 1) return source;
  if (value.kind === 'undefined') return builder.undefined(swizzle.length, 1);
  if (value.kind !== 'constant') return builder.alu('ine', source, 0);
  return builder.constant(
    swizzle.map((component) => (value.detail[component] ? 1 : 0)),
    1,
  );
}

function asBefore(source: Source, widths: Uint8Array, builder: Builder): Source {
  const width = widths[source.value.id];
  return width ? builder.alu(`b2b${width}`, source) : source;
}

function readsBoolean(user: Instruction, position: number): boolean {
  if (user.kind === 'intrinsic') return user.operation.sources[position] === 'condition';
  return user.kind === 'alu' && user.operation.inputs[position].base === 'bool';
}

function isSelect(instruction: Instruction): boolean {
  return (
    instruction.sources.length === 3 && instruction.kind === 'alu' && readsBoolean(instruction, 0)
  );
}

/** Whether its result is a boolean whenever its sources are. */
function mayCarry(instruction: Instruction): boolean {
  if (instruction.kind === 'phi') return true;
  return (
    instruction.kind === 'alu' &&
    (carriesBooleans.has(instruction.operation.name) ||
      isSelect(instruction) ||
      isVector(instruction))
  );
}

function alwaysGivesBoolean(instruction: Instruction): boolean {
  if (instruction.kind === 'alu') {
    return instruction.operation.output.base === 'bool' && narrowForms.has(instruction.operation);
  }
  return instruction.kind === 'intrinsic' && instruction.operation.givesBoolean;
}

interface NarrowValues {
  /** By id: the width that a value had before it was narrowed, or 0. */
  readonly widths: Uint8Array;
  /** By id: whether it was narrowed as a carrier, so that all its sources must be one bit. */
  readonly carriers: Uint8Array;
}

/** Sets the chosen values' width to 1. Returns null if the shader has no wide boolean. */
function chooseNarrowValues(shader: Shader): NarrowValues | null {
  const widths = new Uint8Array(shader.valueCount);
  const carriers = new Uint8Array(shader.valueCount);
  const narrow = (value: Instruction): void => {
    widths[value.id] = value.bitSize;
    value.bitSize = 1;
  };
  const wanted: Instruction[] = [];
  let found = false;
  forEachInstruction(shader, (instruction) => {
    if (instruction.bitSize > 1 && alwaysGivesBoolean(instruction)) {
      narrow(instruction);
      found = true;
    }
    const first = instruction.sources.length > 0 ? instruction.sources[0].value : null;
    if (first && first.bitSize > 1 && readsBoolean(instruction, 0)) wanted.push(first);
    found ||= instruction.kind === 'alu' && narrowForms.has(instruction.operation);
  });
  for (const block of shader.entry.blocks) {
    const condition = ifAfter(block)?.condition.value;
    if (condition && condition.bitSize > 1) wanted.push(condition);
  }
  if (!found && wanted.length === 0) return null;

  const holdsBooleans = findBooleanCarriers(shader, wanted);
  for (let value = wanted.pop(); value; value = wanted.pop()) {
    if (!holdsBooleans[value.id] || carriers[value.id]) continue;
    carriers[value.id] = 1;
    narrow(value);
    for (const source of value.sources) wanted.push(source.value);
  }
  return { widths, carriers };
}

/**
 * A carrier is a phi, move or logic operation that passes booleans on. This finds those that feed
 * `roots` and can only be 0 or all ones. To get through loops it first assumes that all are, and
 * then withdraws that from the users of each that is not.
 */
function findBooleanCarriers(shader: Shader, roots: readonly Instruction[]): Uint8Array {
  const holdsBooleans = new Uint8Array(shader.valueCount);
  const users: (Instruction[] | undefined)[] = new Array<undefined>(shader.valueCount);
  const refuted: Instruction[] = [];
  const isCarrier = (value: Instruction): boolean => value.bitSize > 1 && mayCarry(value);
  const pending = roots.filter(isCarrier);
  for (let carrier = pending.pop(); carrier; carrier = pending.pop()) {
    if (holdsBooleans[carrier.id]) continue;
    holdsBooleans[carrier.id] = 1;
    for (let position = 0; position < carrier.sources.length; position++) {
      const source = carrier.sources[position];
      if (readsBoolean(carrier, position)) continue;
      if (isCarrier(source.value)) {
        (users[source.value.id] ??= []).push(carrier);
        pending.push(source.value);
      } else if (!isPlainBoolean(source)) {
        refuted.push(carrier);
      }
    }
  }
  for (let carrier = refuted.pop(); carrier; carrier = refuted.pop()) {
    if (!holdsBooleans[carrier.id]) continue;
    holdsBooleans[carrier.id] = 0;
    for (const user of users[carrier.id] ?? []) refuted.push(user);
  }
  return holdsBooleans;
}

function isPlainBoolean({ value, swizzle }: Source): boolean {
  if (value.bitSize === 1 || value.kind === 'undefined') return true;
  return (
    value.kind === 'constant' &&
    swizzle.every(
      (component) =>
        value.detail[component] === 0 ||
        value.detail[component] === booleanToBits(true, value.bitSize),
    )
  );
}
