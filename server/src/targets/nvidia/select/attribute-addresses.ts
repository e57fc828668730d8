/** Where each I/O location lies in the hardware's attribute space. */
import type { Operand, ValueId } from '../../../machine/program';
import { firstPatchVarying, slotOf, slotsByName } from '../../../nir/io-slots';
import { requiredSource } from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { AL2P } from '../isa/attributes';
import type { Fields } from '../isa/instruction';
import { addressOperand, shiftLeft, splitAddress } from './addresses';
import { hasSource, indexOf, type Selection } from './selection';

const firstGeneric = 0x80;
const attributeSpaceBytes = 0x400;

/** The first name of each run of locations, its address, and how many follow 16 bytes apart. */
const runs: readonly [name: string, address: number, count: number][] = [
  ['TESS_LEVEL_OUTER', 0x0, 2],
  ['PATCH0', 0x20, 32],
  ['PRIMITIVE_ID', 0x60, 1],
  ['LAYER', 0x64, 1],
  ['VIEWPORT', 0x68, 1],
  ['PSIZ', 0x6c, 1],
  ['POS', 0x70, 1],
  ['VAR0', firstGeneric, 32],
  ['CLIP_VERTEX', 0x270, 1],
  ['COL0', 0x280, 2],
  ['BFC0', 0x2a0, 2],
  ['CLIP_DIST0', 0x2c0, 2],
  ['CULL_DIST0', 0x2c0, 2],
  ['PNTC', 0x2e0, 1],
  ['FOGC', 0x2e8, 1],
  ['TEX0', 0x300, 8],
  ['VIEWPORT_MASK', 0x3a0, 1],
  ['FACE', 0x3fc, 1],
];

const slotNamed = (name: string): number => slotsByName.get(`VARYING_SLOT_${name}`) as number;

const addressesBySlot = new Map(
  runs.flatMap(([name, address, count]) =>
    Array.from({ length: count }, (_, index) => [slotNamed(name) + index, address + 16 * index]),
  ) as [number, number][],
);

/** A location that the hardware has no place of its own for shares a generic one. */
function varyingAddress(slot: number, component: number): number {
  const address = addressesBySlot.get(slot) ?? firstGeneric + 16 * (slot % 32);
  return (address + 4 * component) % attributeSpaceBytes;
}

/** A vertex shader's inputs are packed in the order of their driver locations. */
function vertexInputAddress(driverLocation: number, component: number): number {
  return firstGeneric + 16 * (driverLocation % 32) + 4 * (component % 4);
}

function isPatchSlot(slot: number): boolean {
  const level = slot - slotNamed('TESS_LEVEL_OUTER');
  return level === 0 || level === 1 || (slot >= firstPatchVarying && slot < firstPatchVarying + 32);
}

/** The attributes that an intrinsic names. */
export interface Attributes {
  /** Bytes that are only known as the shader runs. */
  readonly index: ValueId | null;
  readonly fieldsAt: (component: number) => Fields & { offset: number };
}

export function locateAttributes(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
): Attributes {
  const { stage } = selection;
  const fits = (slots: number): boolean => slots >= 0 && slots < 32;
  const { register, offset } = splitAddress(selection, requiredSource(intrinsic, 'offset'), fits);
  const slot = slotOf(intrinsic, stage) + offset;
  const perVertex = hasSource(intrinsic, 'vertex');
  const isVertexInput = stage === 'vertex' && intrinsic.operation.name === 'load_input';
  const patch = stage.startsWith('tess') && !perVertex && isPatchSlot(slot);
  return {
    index: register === null ? null : shiftLeft(selection, register, 4),
    fieldsAt(position) {
      const component = indexOf(intrinsic, 'component') + position;
      const address = isVertexInput
        ? vertexInputAddress(indexOf(intrinsic, 'base') + offset, component)
        : varyingAddress(slot, component);
      return { offset: address, patch, perVertex, varying: { slot, component } };
    },
  };
}

/** Only a patch's attributes can be indexed directly. */
export function attributeOperand(
  selection: Selection,
  index: ValueId | null,
  fields: Fields,
): Operand {
  if (index === null || fields.patch) return addressOperand(selection, index);
  const { offset, output } = fields;
  return selection.temporary(AL2P, { offset, output }, [selection.operand(index)]);
}
