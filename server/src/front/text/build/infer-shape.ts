/** Works out which kind of texture a lookup reads, which Mesa prints only in part. */
import type { Instruction, Source, TextureShape, Variable } from '../../../nir/shader';
import { coordinateCount, shapeName, shapeNamed, textureShapes } from '../../../nir/texture-shapes';
import type { TextureDimension } from '../../../ops/operation';
import { axisCount } from '../../../ops/textures';

const [plain2D] = textureShapes;

export interface DeclaredSampler {
  readonly variable: Variable;
  readonly shape: TextureShape;
  readonly shadow: boolean;
  /** An array of samplers takes this many texture indices, from its binding on. */
  readonly count: number;
}

export function declaredSampler(variable: Variable): DeclaredSampler | null {
  let { type } = variable;
  let count = 1;
  for (; type.kind === 'array'; type = type.element) count *= type.length ?? 1;
  if (type.kind !== 'sampler') return null;
  const shape = shapeNamed(shapeName(type));
  return shape ? { variable, shape, shadow: type.shadow, count } : null;
}

/** What a lookup's own line says. */
export interface LookupFacts {
  readonly operation: string;
  readonly resultComponents: number;
  readonly texture: number;
  readonly printed: TextureDimension | null;
  readonly roles: readonly string[];
  /** By role; null for a literal, which has as many components as are needed. */
  readonly sources: readonly (Source | null)[];
}

function componentsOf({ roles, sources }: LookupFacts, role: string): number | undefined {
  return sources[roles.indexOf(role)]?.swizzle.length;
}

/** Whether the operands have the numbers of components that the shape needs. */
export function fitsOperands(shape: TextureShape, facts: LookupFacts): boolean {
  const coordinates =
    componentsOf(facts, 'coord') ?? (facts.roles.includes('coord') ? 1 : undefined);
  const withoutLayer = facts.operation === 'lod' && coordinates === axisCount(shape.dimension);
  if (coordinates !== undefined && coordinates !== coordinateCount(shape) && !withoutLayer) {
    return false;
  }
  return ['offset', 'ddx', 'ddy'].every(
    (role) =>
      (componentsOf(facts, role) ?? axisCount(shape.dimension)) === axisCount(shape.dimension),
  );
}

/** Whether a shading language allows this lookup on the shape. */
function isUsual(shape: TextureShape, facts: LookupFacts): boolean {
  const { operation, roles } = facts;
  const { dimension, array } = shape;
  if (operation === 'txs') {
    return facts.resultComponents === coordinateCount(shape) - (dimension === 'Cube' ? 1 : 0);
  }
  if ((dimension === '2D-MSAA') !== /^(txf_ms|texture_samples|fragment_)/.test(operation)) {
    return false;
  }
  if (dimension === 'Buf') return operation === 'txf' && !roles.includes('lod');
  if (operation === 'txf' && dimension === '1D' && !array) return roles.includes('lod');
  if (operation === 'tg4' && (dimension === '1D' || dimension === '3D')) return false;
  if (roles.includes('projector') && (array || dimension === 'Cube')) return false;
  if (dimension === 'Cube') return operation !== 'txf' && !roles.includes('offset');
  return dimension !== '3D' || !roles.includes('comparator');
}

function rootVariable(value: Instruction | undefined): Variable | null {
  const deepest = 64;
  for (let depth = 0; value?.kind === 'deref' && depth < deepest; depth++) {
    if (value.detail.variable) return value.detail.variable;
    value = value.sources[0]?.value;
  }
  return null;
}

function declaredShapes(facts: LookupFacts, samplers: readonly DeclaredSampler[]): TextureShape[] {
  const { roles, sources, texture } = facts;
  const deref = sources[roles.indexOf('texture_deref')]?.value;
  if (deref) {
    const variable = rootVariable(deref);
    const sampler =
      variable &&
      declaredSampler(deref.kind === 'deref' ? { ...variable, type: deref.detail.type } : variable);
    return sampler ? [sampler.shape] : [];
  }
  // A handle hides which sampler it is, but it is still one of those declared.
  const possible = roles.includes('texture_handle')
    ? samplers
    : samplers.filter(
        ({ variable: { binding }, count }) => texture >= binding && texture < binding + count,
      );
  const compared = roles.includes('comparator');
  const alike = possible.filter(({ shadow }) => shadow === compared);
  return (alike.length > 0 ? alike : possible).map(({ shape }) => shape);
}

/** The shapes that the text allows, the likeliest first; none when it contradicts itself. */
export function inferShapes(
  facts: LookupFacts,
  samplers: readonly DeclaredSampler[],
): readonly TextureShape[] {
  const fitting = textureShapes.filter(
    (shape) => (facts.printed ?? shape.dimension) === shape.dimension && fitsOperands(shape, facts),
  );
  const declared = declaredShapes(facts, samplers);
  const agreeing = fitting.filter((shape) => declared.includes(shape));
  const allowed = agreeing.length > 0 ? agreeing : fitting;
  const usual = allowed.filter((shape) => isUsual(shape, facts));
  const shapes = usual.length > 0 ? usual : allowed;
  // A 1D array or a rectangle is so rare beside 2D that asking about each lookup would be noise.
  return agreeing.length === 0 && shapes.includes(plain2D) ? [plain2D] : shapes;
}
