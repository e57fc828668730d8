/** Mesa's numbers for I/O locations. Older dumps print the number, and newer ones the name. */
import type { Direction, Stage } from '../ops/operation';
import type { Indices, IntrinsicInstruction, Variable } from './shader';

const numbered = (stem: string, count: number, suffix = ''): string[] =>
  Array.from({ length: count }, (_, index) => `${stem}${index}${suffix}`);

const attributes = [
  ...['POS', 'NORMAL', 'COLOR0', 'COLOR1', 'FOG', 'COLOR_INDEX'],
  ...numbered('TEX', 8),
  'POINT_SIZE',
  ...numbered('GENERIC', 16),
  'EDGEFLAG',
].map((name) => `VERT_ATTRIB_${name}`);

const varyings = [
  ...['POS', 'COL0', 'COL1', 'FOGC'],
  ...numbered('TEX', 8),
  ...['PSIZ', 'BFC0', 'BFC1', 'EDGE', 'CLIP_VERTEX', 'CLIP_DIST0', 'CLIP_DIST1', 'CULL_DIST0'],
  ...['CULL_DIST1', 'PRIMITIVE_ID', 'LAYER', 'VIEWPORT', 'FACE', 'PNTC', 'TESS_LEVEL_OUTER'],
  ...['TESS_LEVEL_INNER', 'BOUNDING_BOX0', 'BOUNDING_BOX1', 'VIEW_INDEX', 'VIEWPORT_MASK'],
  ...numbered('VAR', 32),
  ...numbered('PATCH', 32),
  ...numbered('VAR', 16, '_16BIT'),
].map((name) => `VARYING_SLOT_${name}`);

const results = [
  ...['DEPTH', 'STENCIL', 'COLOR', 'SAMPLE_MASK'],
  ...numbered('DATA', 8),
  'DUAL_SRC_BLEND',
].map((name) => `FRAG_RESULT_${name}`);

/** Every location's name, with its slot. */
export const slotsByName: ReadonlyMap<string, number> = new Map([
  ...[attributes, varyings, results].flatMap((names) =>
    names.map((name, slot) => [name, slot] as const),
  ),
  // It shares a slot with an input that only fragment shaders have.
  ['VARYING_SLOT_PRIMITIVE_SHADING_RATE', varyings.indexOf('VARYING_SLOT_FACE')],
]);

/** Mesa keeps a location in seven bits. */
export const mostSlots = 128;

const firstGenericAttribute = attributes.indexOf('VERT_ATTRIB_GENERIC0');
const firstGenericVarying = varyings.indexOf('VARYING_SLOT_VAR0');
export const firstPatchVarying = varyings.indexOf('VARYING_SLOT_PATCH0');
export const firstColourResult = results.indexOf('FRAG_RESULT_DATA0');

function namesFor(stage: Stage, direction: Direction): readonly string[] {
  if (stage === 'vertex' && direction === 'input') return attributes;
  return stage === 'fragment' && direction === 'output' ? results : varyings;
}

/**
 * Whether a stage can have a location that is printed as a number. Drivers number further
 * attributes and varyings after Mesa's, but no further fragment outputs.
 */
export function isSlotOf(location: number, stage: Stage, direction: Direction): boolean {
  return location < (namesFor(stage, direction) === results ? results.length : mostSlots);
}

/** Before linking, Mesa prints -1 as a signed or an unsigned number. */
export function isAssigned(location: number): boolean {
  return location >= 0 && location < 0xffff;
}

/** How many slots an access may reach. A typed shader need not say. */
export function slotCountOf({ detail }: IntrinsicInstruction): number {
  return Number(detail.slots) || mostSlots;
}

export function slotName(slot: number, stage: Stage, direction: Direction): string {
  return namesFor(stage, direction)[slot] ?? String(slot);
}

/** Without a location that we know, the driver's own number counts from the first generic slot. */
function slotAt(
  location: string | number | null | undefined,
  driverLocation: number,
  stage: Stage,
  direction: Direction,
): number {
  const slot = typeof location === 'string' ? slotsByName.get(location) : location;
  if (typeof slot === 'number' && isAssigned(slot)) return slot;
  const names = namesFor(stage, direction);
  if (names === attributes) return firstGenericAttribute + driverLocation;
  return (names === results ? firstColourResult : firstGenericVarying) + driverLocation;
}

/** The first slot of an I/O intrinsic. Its `offset` source counts slots from there. */
export function slotOf(intrinsic: IntrinsicInstruction, stage: Stage): number {
  const { location, base } = intrinsic.detail;
  const slot = slotAt(location, Number(base ?? 0), stage, intrinsic.operation.slots!);
  // The second source of blending shares the first one's location.
  return 'dualsrc' in intrinsic.detail ? slot + 1 : slot;
}

/** Two 16-bit values can share a component of a slot. */
export function isHighHalf(indices: Indices): boolean {
  return Boolean(indices.high_16bits);
}

export function slotOfVariable(variable: Variable, stage: Stage): number {
  const direction = variable.mode === 'shader_out' ? 'output' : 'input';
  return slotAt(variable.location, variable.driverLocation, stage, direction);
}
