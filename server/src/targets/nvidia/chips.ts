/** What differs between NVIDIA's generations, as data. Code asks a column, never a chip's name. */

/** How a lookup's operands are ordered and split between its two register groups. */
export type TextureLayout = 'fermi' | 'kepler' | 'maxwell';

/** One multiprocessor, as far as occupancy goes. */
export interface Multiprocessor {
  readonly registers: number;
  readonly maxWarps: number;
  readonly maxGroups: number;
  /** A warp's registers are rounded up to a multiple of this, given its registers per thread. */
  readonly registerGranule: (registers: number) => number;
  /** The register file is split evenly, so warps come in multiples of this. */
  readonly warpGranule: number;
  readonly sharedBytes: number;
  readonly sharedGranule: number;
  /** What the driver assumes of a workgroup whose size is not fixed. */
  readonly unknownGroupThreads: number;
}

export interface Chip {
  readonly name: string;
  readonly description: string;
  /** Allocatable 32-bit registers. */
  readonly registers: number;
  /** What the driver adds to the highest register used. */
  readonly reservedRegisters: number;
  readonly multiprocessor: Multiprocessor;
  readonly instructionBytes: number;
  /** How many instructions share one word of scheduling data; null without such words. */
  readonly instructionsPerControlWord: number | null;
  /** Its instruction words are those that `maxwell/` encodes. */
  readonly hasEncoder: boolean;

  readonly textureLayout: TextureLayout;
  readonly scalarTextures: boolean;
  /** A lookup's results go to two independent pairs rather than one tuple. */
  readonly pairedResults: boolean;
  /** Nothing interlocks a lookup's results, so TEXBAR must precede their use. */
  readonly textureBarriers: boolean;

  /** Any 32-bit immediate fits the second or third source. */
  readonly wideImmediates: boolean;
  /** A 32-bit product is built from 16-bit XMADs, because IMUL is slow. */
  readonly halfMultiplies: boolean;
  /** RRO must precede a sine, a cosine and an exponential. */
  readonly rangeReduction: boolean;
  readonly squareRoot: boolean;
  readonly bitFields: boolean;
  /** In bytes. */
  readonly widestConstantLoad: number;
  /** Divergent lanes meet again through SSY and PBK tokens. */
  readonly reconvergenceStack: boolean;
  /** The shader works out where a primitive's vertices start, which ISBERD takes as given. */
  readonly computesVertexBase: boolean;
  /** A fragment shader's depth leaves room for a sample mask even when there is none. */
  readonly depthAfterSampleMask: boolean;
  /** Booleans can live and be combined in predicates. Otherwise a flag only guards an instruction. */
  readonly predicateLogic: boolean;
  /** An instruction names its storage buffer by number, and takes an offset rather than an address. */
  readonly numberedBuffers: boolean;
}

const kibibytes = 1024;

const fermiMultiprocessor: Multiprocessor = {
  registers: 32768,
  maxWarps: 48,
  maxGroups: 8,
  registerGranule: (registers) => ([21, 22, 29, 30, 37, 38, 45, 46].includes(registers) ? 128 : 64),
  warpGranule: 2,
  sharedBytes: 48 * kibibytes,
  sharedGranule: 128,
  unknownGroupThreads: 512,
};

const keplerMultiprocessor: Multiprocessor = {
  registers: 65536,
  maxWarps: 64,
  maxGroups: 16,
  registerGranule: () => 256,
  warpGranule: 4,
  sharedBytes: 48 * kibibytes,
  sharedGranule: 256,
  unknownGroupThreads: 1024,
};

export const gf100: Chip = {
  name: 'gf100',
  description: 'NVIDIA Fermi: 63 registers',
  registers: 63,
  reservedRegisters: 0,
  multiprocessor: fermiMultiprocessor,
  instructionBytes: 8,
  instructionsPerControlWord: null,
  hasEncoder: false,
  textureLayout: 'fermi',
  scalarTextures: false,
  pairedResults: false,
  textureBarriers: false,
  wideImmediates: false,
  halfMultiplies: false,
  rangeReduction: true,
  squareRoot: false,
  bitFields: true,
  widestConstantLoad: 8,
  reconvergenceStack: true,
  computesVertexBase: false,
  depthAfterSampleMask: false,
  predicateLogic: true,
  numberedBuffers: false,
};

export const gk104: Chip = {
  ...gf100,
  name: 'gk104',
  description: 'NVIDIA Kepler: 63 registers',
  multiprocessor: keplerMultiprocessor,
  instructionsPerControlWord: 7,
  textureLayout: 'kepler',
  textureBarriers: true,
  depthAfterSampleMask: true,
};

export const gk110: Chip = {
  ...gk104,
  name: 'gk110',
  description: 'NVIDIA Kepler: 255 registers',
  registers: 255,
};

export const gm107: Chip = {
  ...gk110,
  name: 'gm107',
  description: 'NVIDIA Maxwell: 255 registers, scalar texture forms',
  multiprocessor: { ...keplerMultiprocessor, maxGroups: 32, sharedBytes: 64 * kibibytes },
  instructionsPerControlWord: 3,
  hasEncoder: true,
  textureLayout: 'maxwell',
  scalarTextures: true,
  textureBarriers: false,
  halfMultiplies: true,
  widestConstantLoad: 4,
  computesVertexBase: true,
};

export const gv100: Chip = {
  ...gm107,
  name: 'gv100',
  description: 'NVIDIA Volta: 253 registers and two reserved, paired texture results',
  registers: 253,
  reservedRegisters: 2,
  multiprocessor: { ...gm107.multiprocessor, sharedBytes: 96 * kibibytes },
  instructionBytes: 16,
  instructionsPerControlWord: null,
  hasEncoder: false,
  scalarTextures: false,
  pairedResults: true,
  wideImmediates: true,
  halfMultiplies: false,
  rangeReduction: false,
  squareRoot: true,
  bitFields: false,
  reconvergenceStack: false,
};

export const chips: readonly Chip[] = [gf100, gk104, gk110, gm107, gv100];
