/** Each instruction's suffixes and operands, as nvdisasm spells them for SM50. */
import type { MachineInstruction, Operand } from '../../../machine/program';
import { ABSOLUTE, NEGATE } from '../../../machine/select/folding';
import { wordToFloat } from '../../../ops/bits';
import { PREDICATE } from '../register-files';
import { type Fields, HIGH_HALF, NOT, type Operation } from './instruction';
import { atomicSuffixes } from './memory';
import { maskLetters, type TextureFields, textureOf } from './texture-fields';

type Part = string | false | undefined;

/** An instruction with its operands already spelt, the guard left out. */
export interface Parts {
  readonly instruction: MachineInstruction;
  readonly fields: Fields;
  readonly results: readonly string[];
  readonly sources: readonly string[];
  readonly target: () => string;
}

interface Spelling {
  readonly suffixes?: (parts: Parts) => Part[];
  /** By default the results, then the sources. */
  readonly operands?: (parts: Parts) => Part[];
}

function address({ sources: [base], fields: { offset = 0 } }: Parts): string {
  if (offset === 0) return `[${base}]`;
  return base === 'RZ' ? `[${hex(offset)}]` : `[${base}+${hex(offset)}]`;
}

const unsigned = ({ fields }: Parts): Part => !fields.signed && 'U32';
const sizeOf = ({ fields: { bytes = 4 } }: Parts): Part =>
  bytes < 4 ? `U${8 * bytes}` : bytes > 4 && `${8 * bytes}`;
const unlessZero = (operand: string | undefined): Part => operand !== 'RZ' && operand;

const comparison = (isInteger: boolean, toPredicate: boolean): Spelling => ({
  suffixes: (parts) => {
    const { floatResult, compare, logic = 'AND' } = parts.fields;
    return [floatResult && 'BF', compare, isInteger && unsigned(parts), logic];
  },
  operands: ({ results, sources }) => [...results, toPredicate && 'PT', ...sources],
});
const withMode: Spelling = { suffixes: ({ fields }) => [fields.mode] };
const product: Spelling = { suffixes: ({ fields }) => [fields.zeroWins && 'FMZ'] };
const conversion: Spelling = {
  suffixes: ({ instruction, fields: { to, from, rounding } }) => [
    to,
    from,
    !(instruction.operation.name === 'F2I' && rounding === 'ROUND') && rounding,
  ],
};
const multiplication: Spelling = {
  suffixes: (parts) => [unsigned(parts), unsigned(parts), parts.fields.high && 'HI'],
};
const branch: Spelling = { operands: ({ target }) => [target()] };
const bare: Spelling = { operands: () => [] };

const arithmeticSpellings: Record<string, Spelling> = {
  FMUL: product,
  FFMA: product,
  MUFU: withMode,
  RRO: withMode,
  FSWZADD: {
    operands: ({ results, sources, fields: { pattern = 0 } }) => [
      ...results,
      ...sources,
      [6, 4, 2, 0].map((shift) => ['PP', 'NP', 'PN', 'ZP'][(pattern >> shift) & 3]).join(''),
    ],
  },
  FSET: comparison(false, false),
  FSETP: comparison(false, true),
  DSETP: comparison(false, true),
  ISET: comparison(true, false),
  ISETP: comparison(true, true),
  FCMP: { suffixes: ({ fields }) => [fields.compare] },
  ICMP: { suffixes: (parts) => [parts.fields.compare, unsigned(parts)] },
  PSETP: {
    suffixes: ({ fields }) => [fields.logic, 'AND'],
    operands: ({ results, sources }) => [...results, 'PT', ...sources, 'PT'],
  },
  F2F: conversion,
  F2I: conversion,
  I2F: conversion,
  I2I: conversion,
  IADD: {
    suffixes: ({ fields }) => [fields.addsCarry && 'X'],
    operands: ({ results, sources, fields }) => [
      `${results[0]}${fields.writesCarry ? '.CC' : ''}`,
      ...sources,
    ],
  },
  IMUL: multiplication,
  IMAD: multiplication,
  XMAD: {
    suffixes: ({ fields }) => [
      fields.shiftProduct && 'PSL',
      fields.merge && 'MRG',
      fields.addShiftedB && 'CBCC',
    ],
  },
  IMNMX: { suffixes: (parts) => [unsigned(parts)] },
  LOP: {
    suffixes: ({ fields, results }) => [fields.logic, results[0].startsWith('P') && 'NZ'],
    operands: ({ results: [result], sources }) => [result, result[0] === 'P' && 'RZ', ...sources],
  },
  SHL: { suffixes: ({ fields }) => [fields.wrap && 'W'] },
  SHR: { suffixes: (parts) => [unsigned(parts), parts.fields.wrap && 'W'] },
  BFE: { suffixes: (parts) => [unsigned(parts), parts.fields.reverse && 'BREV'] },
  FLO: { suffixes: (parts) => [unsigned(parts), parts.fields.fromTop && 'SH'] },
};

/** A compare-and-swap names both registers of its pair. */
function dataOperands({ instruction, sources, fields }: Parts): Part[] {
  return [sources[1], fields.atomic === 'cmpxchg' && `R${instruction.sources[1].register + 1}`];
}

const access = (wide: boolean): Spelling => ({
  suffixes: (parts) => [
    wide && 'E',
    parts.fields.atomic ? atomicSuffixes.get(parts.fields.atomic) : sizeOf(parts),
  ],
  operands: (parts) => [...parts.results, address(parts), ...dataOperands(parts)],
});

/** Only a patch's attribute can add a register to an offset; any other takes AL2P's result. */
function attribute(parts: Parts): string {
  const physical = parts.sources[0] !== 'RZ' && !parts.fields.patch;
  return physical ? `a[${parts.sources[0]}]` : `a${address(parts)}`;
}

function attributeSuffixes(parts: Parts): Part[] {
  const { output, patch } = parts.fields;
  return [output && 'O', patch ? 'P' : parts.sources[0] !== 'RZ' && 'PHYS', sizeOf(parts)];
}

const memorySpellings: Record<string, Spelling> = {
  ...Object.fromEntries(['LDL', 'STL', 'LDS', 'STS', 'ATOMS'].map((name) => [name, access(false)])),
  ...Object.fromEntries(['LDG', 'STG', 'ATOM', 'RED'].map((name) => [name, access(true)])),
  LDC: {
    suffixes: (parts) => [sizeOf(parts)],
    operands: (parts) => [...parts.results, `c[${hex(parts.fields.bank ?? 0)}]${address(parts)}`],
  },
  ALD: {
    suffixes: attributeSuffixes,
    operands: (parts) => [...parts.results, attribute(parts), unlessZero(parts.sources[1])],
  },
  AST: {
    suffixes: attributeSuffixes,
    operands: (parts) => [attribute(parts), parts.sources[1], unlessZero(parts.sources[2])],
  },
  AL2P: {
    suffixes: ({ fields }) => [fields.output && 'O'],
    operands: ({ results, sources, fields }) => [...results, ...sources, hex(fields.offset ?? 0)],
  },
  IPA: {
    suffixes: ({ sources, fields: { mode, atOffset, point = 'pixel' } }) => [
      sources[0] !== 'RZ' && 'IDX',
      mode !== 'MULTIPLY' && mode,
      point !== 'pixel' && 'CENTROID',
      atOffset && 'OFFSET',
    ],
    operands: (parts) => [
      ...parts.results,
      attribute(parts),
      parts.sources[1],
      parts.sources[2],
      parts.sources[0] !== 'RZ' && 'PT',
    ],
  },
  ISBERD: { operands: ({ results, sources }) => [...results, `[${sources[0]}]`] },
  OUT: withMode,
  PIXLD: {
    ...withMode,
    operands: ({ results, sources }) => [...results, `[${sources[0] ?? 'RZ'}]`],
  },
  S2R: { operands: ({ results, fields }) => [...results, fields.mode] },
};

const controlSpellings: Record<string, Spelling> = {
  BRA: branch,
  SSY: branch,
  PBK: branch,
  EXIT: bare,
  BAR: { suffixes: () => ['SYNC'], operands: () => ['0x0'] },
  MEMBAR: withMode,
  SHFL: { ...withMode, operands: ({ results, sources }) => ['PT', ...results, ...sources] },
  VOTE: {
    ...withMode,
    operands: ({ results: [result], sources }) => [result, result[0] === 'R' && 'PT', ...sources],
  },
  TEXBAR: { operands: ({ fields }) => [hex(fields.pending ?? 0)] },
};

function dimensionName({ dimension }: TextureFields): string {
  return { '1D': '1D', Buf: '1D', '3D': '3D', Cube: 'CUBE' }[dimension as string] ?? '2D';
}

function dimensionOf(texture: TextureFields): string {
  return `${texture.array ? 'ARRAY_' : ''}${dimensionName(texture)}`;
}

function lookupSuffixes(parts: Parts): Part[] {
  const { gatherComponent, index, level, offsets, multisample, compare } = textureOf(parts.fields);
  return [
    gatherComponent !== undefined && 'RGBA'[gatherComponent],
    index === null && 'B',
    parts.instruction.operation.name === 'TMML' && 'LOD',
    level !== 'implicit' && level,
    offsets,
    multisample && 'MS',
    compare && 'DC',
  ];
}

const scalarLookup = (hasMask: boolean): Spelling => ({
  suffixes: lookupSuffixes,
  operands: (parts) => {
    const texture = textureOf(parts.fields);
    return [
      parts.results[1] ?? 'RZ',
      parts.results[0],
      ...parts.sources,
      hex(texture.index ?? 0),
      hasMask && dimensionOf(texture),
      hasMask && maskLetters(texture),
    ];
  },
});

const longLookup: Spelling = {
  suffixes: lookupSuffixes,
  operands: (parts) => {
    const texture = textureOf(parts.fields);
    const index = hex(texture.index ?? 0);
    return [
      ...parts.results.toReversed(),
      ...parts.sources,
      ...(texture.query ? [texture.query, index] : [index, dimensionOf(texture)]),
      hex(texture.mask),
    ];
  },
};

const surface: Spelling = {
  suffixes: (parts) => {
    const texture = textureOf(parts.fields);
    const { atomic } = parts.fields;
    const dimension =
      texture.dimension === 'Buf'
        ? '1D_BUFFER'
        : `${dimensionName(texture)}${texture.array ? '_ARRAY' : ''}`;
    if (atomic) return ['D', dimension, atomicSuffixes.get(atomic), 'IGN'];
    return ['P', dimension, texture.mask !== 0xf && maskLetters(texture), 'IGN'];
  },
  operands: (parts) => {
    const { index } = textureOf(parts.fields);
    const [coordinates, ...rest] = parts.sources;
    return [...parts.results, `[${coordinates}]`, ...rest, index !== null && hex(index)];
  },
};

export const spellings = new Map<string, Spelling>([
  ...Object.entries({ ...arithmeticSpellings, ...memorySpellings, ...controlSpellings }),
  ...['TEX', 'TLD', 'TLD4', 'TXD', 'TMML', 'TXQ'].map((name) => [name, longLookup] as const),
  ...['TEXS', 'TLDS', 'TLD4S'].map((name) => [name, scalarLookup(name !== 'TLD4S')] as const),
  ...['SULD', 'SUST', 'SUATOM'].map((name) => [name, surface] as const),
]);

export function hex(value: number): string {
  return value < 0 ? `-0x${(-value).toString(16)}` : `0x${value.toString(16)}`;
}

/** To twenty digits JavaScript rounds a tie away from zero, and C's printf to the even digit. */
function evenOnTies(text: string, value: number): string {
  const isTie = /^\d\.\d{18}[02468]50*e/.test(Math.abs(value).toExponential(100));
  return isTie ? text.replace(/\d(?=e|$)/, (digit) => String(Number(digit) - 1)) : text;
}

function floatText(bits: number): string {
  const value = wordToFloat(bits);
  const sign = bits >>> 31 ? '-' : '+';
  if (Number.isNaN(value)) return `${sign}${bits & 0x400000 ? 'QNAN' : 'SNAN'}`;
  if (!Number.isFinite(value)) return `${sign}INF`;
  if (value === 0) return '-0.0';
  const size = Math.abs(value);
  const twoDigitExponent = (text: string): string => text.replace(/e([+-])(\d)$/, 'e$10$2');
  if (size >= 1e9) return twoDigitExponent(value.toExponential(20));
  if (size < 1e-4) {
    return twoDigitExponent(evenOnTies(value.toExponential(19), value).replace(/\.?0+e/, 'e'));
  }
  return evenOnTies(value.toPrecision(20), value).replace(/\.?0+$/, '');
}

function bareOperand(operand: Operand, operation: Operation, long: boolean): string {
  const { kind, file, register, bits } = operand;
  if (kind === 'register') return `${file === PREDICATE ? 'P' : 'R'}${register}`;
  if (kind === 'constant') return `c[${hex(file)}][${hex((bits << 16) >> 16)}]`;
  if (kind === 'special') return 'PT';
  if (bits === 0) return 'RZ';
  if (operation.type === 'float') return floatText(bits);
  return hex(long && operation.name !== 'IADD' && operation.name !== 'IMUL' ? bits : bits | 0);
}

export function operandText(operand: Operand, operation: Operation, long: boolean): string {
  const { modifiers } = operand;
  const bare = bareOperand(operand, operation, long);
  if (modifiers & NOT) return `${bare.startsWith('P') ? '!' : '~'}${bare}`;
  if (modifiers & HIGH_HALF) return `${bare}.H1`;
  return `${modifiers & NEGATE ? '-' : ''}${modifiers & ABSOLUTE ? `|${bare}|` : bare}`;
}
