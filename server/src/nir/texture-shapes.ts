/** The kinds of texture, and their names. */
import { axisCount } from '../ops/textures';
import type { TextureShape } from './shader';

/** Among those with equally many coordinates, the likelier comes first. */
export const textureShapes: readonly TextureShape[] = (
  [
    ['2D', false],
    ['2D', true],
    ['Cube', false],
    ['3D', false],
    ['Cube', true],
    ['1D', false],
    ['1D', true],
    ['Rect', false],
    ['Buf', false],
    ['2D-MSAA', false],
    ['2D-MSAA', true],
  ] as const
).map(([dimension, array]) => ({ dimension, array }));

export function shapeName({ dimension, array }: TextureShape): string {
  return array ? `${dimension} array` : dimension;
}

const otherSpellings = new Map(
  Object.entries({
    buffer: 'buf',
    '2drect': 'rect',
    '2dms': '2dmsaa',
    '2dmsarray': '2dmsaaarray',
    external: '2d',
    subpass: '2d',
    subpassmsaa: '2dmsaa',
  }),
);

const plainSpelling = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');

const shapesByName = new Map(
  textureShapes.map((shape) => [plainSpelling(shapeName(shape)), shape]),
);

/** Case, spaces and hyphens do not count. */
export function shapeNamed(text: string): TextureShape | undefined {
  const spelling = plainSpelling(text);
  return shapesByName.get(otherSpellings.get(spelling) ?? spelling);
}

export function coordinateCount(shape: TextureShape): number {
  return axisCount(shape.dimension) + (shape.array ? 1 : 0);
}
