/** Which form a lookup takes: one of Maxwell's scalar variants, or the long form and why. */
import type { TextureShape } from '../../../nir/shader';
import type { ScalarRefusal } from '../decisions';
import type { LevelMode, TextureRole } from '../isa/texture-fields';

/** Everything about a lookup that decides its form and its operand groups. */
export interface LookupTraits {
  /** NIR's name for it. */
  readonly operation: string;
  readonly family: 'TEX' | 'TLD' | 'TLD4' | 'TXD' | 'TMML';
  readonly shape: TextureShape;
  readonly level: LevelMode;
  readonly compare: boolean;
  readonly offsets: 'AOFFI' | 'PTP' | undefined;
  readonly multisample: boolean;
  /** Why its handle is in a register, if it is. */
  readonly handle: Extract<ScalarRefusal, { kind: 'indirect-handle' }>['cause'] | null;
  readonly mask: number;
}

export interface ScalarVariant {
  readonly name: string;
  /** In the instruction word. TLD4S has flags instead. */
  readonly number: number | undefined;
  /** What Ra and Rb hold. */
  readonly groups: readonly (readonly TextureRole[])[];
}

function variant(
  name: string,
  number: number | undefined,
  ...groups: TextureRole[][]
): ScalarVariant {
  return { name, number, groups };
}

export const scalarVariants: readonly ScalarVariant[] = [
  variant('TEXS.1D.LZ', 0, ['s']),
  variant('TEXS.2D', 1, ['s'], ['t']),
  variant('TEXS.2D.LZ', 2, ['s'], ['t']),
  variant('TEXS.2D.LL', 3, ['s', 't'], ['lod']),
  variant('TEXS.2D.DC', 4, ['s', 't'], ['compare']),
  variant('TEXS.2D.LL.DC', 5, ['s', 't'], ['lod', 'compare']),
  variant('TEXS.2D.LZ.DC', 6, ['s', 't'], ['compare']),
  variant('TEXS.A2D', 7, ['layer', 's'], ['t']),
  variant('TEXS.A2D.LZ', 8, ['layer', 's'], ['t']),
  variant('TEXS.A2D.LZ.DC', 9, ['layer', 's'], ['t', 'compare']),
  variant('TEXS.3D', 10, ['s', 't'], ['r']),
  variant('TEXS.3D.LZ', 11, ['s', 't'], ['r']),
  variant('TEXS.CUBE', 12, ['s', 't'], ['r']),
  variant('TEXS.CUBE.LL', 13, ['s', 't'], ['r', 'lod']),
  variant('TLDS.1D.LZ', 0, ['s']),
  variant('TLDS.1D.LL', 1, ['s'], ['lod']),
  variant('TLDS.2D.LZ', 2, ['s'], ['t']),
  variant('TLDS.2D.LZ.AOFFI', 4, ['s', 't'], ['offsets']),
  variant('TLDS.2D.LL', 5, ['s', 't'], ['lod']),
  variant('TLDS.2D.LZ.MS', 6, ['s', 't'], ['sample']),
  variant('TLDS.3D.LZ', 7, ['s', 't'], ['r']),
  variant('TLDS.A2D.LZ', 8, ['layer'], ['s', 't']),
  variant('TLDS.2D.LL.AOFFI', 12, ['s', 't'], ['lod', 'offsets']),
  variant('TLD4S.2D', undefined, ['s'], ['t']),
  variant('TLD4S.2D.AOFFI', undefined, ['s', 't'], ['offsets']),
  variant('TLD4S.2D.DC', undefined, ['s', 't'], ['compare']),
  variant('TLD4S.2D.AOFFI.DC', undefined, ['s', 't'], ['offsets', 'compare']),
];

const variantsByName = new Map(scalarVariants.map((row) => [row.name, row]));

const dimensionNames = {
  '1D': '1D',
  '2D': '2D',
  '3D': '3D',
  Cube: 'CUBE',
  Rect: '2D',
  Buf: 'BUF',
  '2D-MSAA': '2D',
};

const scalarOperations = new Set(['tex', 'txl', 'txf', 'txf_ms', 'tg4']);

function nameOf(mnemonic: string, traits: LookupTraits): string {
  const { shape, level, offsets, multisample, compare } = traits;
  let name = `${mnemonic}.${shape.array ? 'A' : ''}${dimensionNames[shape.dimension]}`;
  if (level !== 'implicit') name += `.${level}`;
  if (offsets) name += `.${offsets}`;
  if (multisample) name += '.MS';
  return compare ? `${name}.DC` : name;
}

export function longFormName(traits: LookupTraits): string {
  return nameOf(traits.family, traits);
}

/** The variant of the same instruction that differs in the fewest parts, the dimension counting most. */
function nearestVariant(wanted: string): string {
  const [mnemonic, dimension, ...flags] = wanted.split('.');
  const distance = ({ name }: ScalarVariant): number => {
    const [otherMnemonic, otherDimension, ...otherFlags] = name.split('.');
    if (otherMnemonic !== mnemonic) return Infinity;
    const missing = flags.filter((flag) => !otherFlags.includes(flag)).length;
    const extra = otherFlags.filter((flag) => !flags.includes(flag)).length;
    return missing + extra + (otherDimension === dimension ? 0 : 4);
  };
  return scalarVariants.reduce((best, row) => (distance(row) < distance(best) ? row : best)).name;
}

/** The rules come in the order in which nouveau tries them. */
function variantFor(traits: LookupTraits): ScalarVariant | ScalarRefusal {
  const { operation, family, handle, mask } = traits;
  if (handle) return { kind: 'indirect-handle', cause: handle };
  // Ten masks have one or two components, and the field has room for eight.
  if (mask === 0b0101 || mask === 0b0110) return { kind: 'mask', mask };
  if (!scalarOperations.has(operation)) return { kind: 'operation', operation };
  if (family === 'TEX' ? traits.offsets : traits.offsets === 'PTP') return { kind: 'offset' };
  if (family === 'TLD4' && mask !== 0b0011 && mask !== 0b1111) return { kind: 'gather-mask', mask };
  const wanted = nameOf(`${family}S`, traits);
  return (
    variantsByName.get(wanted) ?? { kind: 'no-variant', wanted, nearest: nearestVariant(wanted) }
  );
}

/** `otherShapes` are the other textures that the text could mean. */
export function chooseScalarVariant(
  traits: LookupTraits,
  otherShapes: readonly TextureShape[],
): ScalarVariant | ScalarRefusal {
  const choice = variantFor(traits);
  if (otherShapes.length === 0) return choice;
  const readings = [traits.shape, ...otherShapes].map((shape) => {
    const reading = { ...traits, shape };
    const found = variantFor(reading);
    return { shape, form: 'name' in found ? found.name : longFormName(reading) };
  });
  const anyScalar = readings.some(({ form }) => variantsByName.has(form));
  const differ = readings.some(({ form }) => form !== readings[0].form);
  return anyScalar && differ ? { kind: 'ambiguous', readings } : choice;
}
