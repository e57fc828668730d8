/** Works out where an access goes, and spreads that over an instruction's registers and its offset. */
import { specialOperand } from '../../../machine/operands';
import type { Operand } from '../../../machine/program';
import { splitSum, type Sum } from '../../../machine/select/folding';
import { numericIndex, requiredSource, sourceNamed } from '../../../nir/operands';
import { constantNumber } from '../../../nir/queries';
import type { IntrinsicInstruction } from '../../../nir/shader';
import type { MemorySpace } from '../../../ops/operation';
import { upperBound } from '../../../nir/upper-bound';
import { type MemoryDetail, type Path, paths } from '../isa/memory';
import { Special } from '../isa/row';
import type { Arithmetic } from './arithmetic';
import { off } from './emitter';
import { padded } from './image-load';
import { withDescriptor } from './resources';
import type { Selection } from './selection';
import { bitsOf, constant, isConstant, type Word, ZERO } from './words';

/** A descriptor or a 64-bit address if the memory has one, plus a word and a number. */
export interface Address {
  readonly space: MemorySpace;
  readonly base: readonly Word[];
  readonly variable: Word;
  readonly offset: number;
  /** What only AMD's own buffer accesses have: an element's index, and an offset for the whole wave. */
  readonly element: Word;
  readonly scalarOffset: Word;
}

/** Emits `access` with the intrinsic's address, and returns its words. */
export function withAddress(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  access: (address: Address) => readonly Word[],
): readonly Word[] {
  const { space } = intrinsic.operation.memory!;
  const element = wordNamed(selection, intrinsic, 'element');
  const scalarOffset = wordNamed(selection, intrinsic, 'scalar_offset');
  const through = (base: readonly Word[]): readonly Word[] => {
    const { variable, offset } = splitOffset(selection, intrinsic, space);
    return access({ space, base, variable, offset, element, scalarOffset });
  };
  if (space === 'global') {
    return through(padded(selection.wordsOf(requiredSource(intrinsic, 'address')), 2));
  }
  if (space === 'shared' || space === 'scratch' || space === 'spill') return through([]);
  return withDescriptor(
    selection,
    { kind: space, source: sourceNamed(intrinsic, 'buffer') },
    through,
  );
}

function wordNamed(selection: Selection, intrinsic: IntrinsicInstruction, role: string): Word {
  const source = sourceNamed(intrinsic, role);
  return source ? selection.word(source) : ZERO;
}

function splitOffset(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  space: MemorySpace,
): Pick<Address, 'variable' | 'offset'> {
  const source = sourceNamed(intrinsic, 'offset');
  let variable = source ? selection.word(source) : ZERO;
  let offset = numericIndex(intrinsic.detail, 'base');
  if (isConstant(variable)) {
    offset += bitsOf(variable);
    variable = ZERO;
  } else if (source) {
    // What an access to an address has no room for would take a 64-bit sum of its own.
    const room = space === 'global' ? paths.global.offsetLimit - offset : 2 ** 31;
    const keepsSum = ({ rest, constant: added }: Sum): boolean =>
      added < room &&
      (source.value.detail === 'nuw' ||
        sumWraps(selection, space, selection.word(rest)) ||
        upperBound(rest, selection.shader.info) < 2 ** 31);
    const sum = source.value.bitSize === 32 && splitSum(source, constantNumber, keepsSum);
    if (sum) {
      offset += sum.constant;
      variable = selection.word(sum.rest);
    }
  }
  if (space !== 'uniform') return { variable, offset };
  const bytes = variable === ZERO ? ZERO : selection.code.operate('ishl', variable, constant(4));
  return { variable: bytes, offset: 16 * offset + 4 * numericIndex(intrinsic.detail, 'component') };
}

/**
 * Whether the hardware cuts a register plus an instruction's offset to 32 bits, as `iadd` does. It
 * does not for a buffer's scalar offset, for an address or for scratch memory, where a negative index
 * would land far outside.
 */
function sumWraps({ code }: Selection, space: MemorySpace, variable: Word): boolean {
  return (
    space === 'shared' || (space !== 'scratch' && space !== 'global' && code.isVector(variable))
  );
}

export function vectorPath(space: MemorySpace): Path {
  return space === 'shared' || space === 'scratch' || space === 'global'
    ? paths[space]
    : paths.buffer;
}

type Encoded = [sources: Operand[], detail: MemoryDetail];

/** The sources and the detail for the bytes that lie `extra` after an address. */
export function encodeAddress(
  { code }: Selection,
  path: Path,
  address: Address,
  extra: number,
): Encoded {
  const moved = { ...address, offset: address.offset + extra };
  if (address.space === 'global') return encodeGlobal(code, path, moved);
  const { space, base, variable } = address;
  const total = moved.offset >>> 0;
  if (path.family === 'smem') {
    const fits = variable === ZERO && total < path.offsetLimit;
    const last = fits
      ? specialOperand(Special.Null)
      : code.register('scalar', plus(code, code.uniform(variable), total));
    return [[code.tuple('scalar', base), last], { space, offset: fits ? total : 0 }];
  }
  // A negative offset relies on wrapping, so all of it goes into an addition.
  const detail = { space, offset: total < 2 ** 31 ? total % path.offsetLimit : 0 };
  const rest = total - detail.offset;
  if (path === paths.buffer) return encodeInBuffer(code, address, rest, detail);
  const word = plus(code, variable, rest);
  if (path === paths.shared) return [[code.register('vector', word)], detail];
  if (code.isVector(word)) return [[code.operand(word), off()], detail];
  return [[off(), word === ZERO ? off() : code.register('scalar', word)], detail];
}

function plus(code: Arithmetic, word: Word, bytes: number): Word {
  if (bytes === 0) return word;
  return isConstant(word)
    ? constant(bitsOf(word) + bytes)
    : code.operate('iadd', word, constant(bytes));
}

function encodeInBuffer(
  code: Arithmetic,
  address: Address,
  rest: number,
  detail: MemoryDetail,
): Encoded {
  const { base, variable, element, scalarOffset } = address;
  const variesByLane = code.isVector(variable) || (variable !== ZERO && scalarOffset !== ZERO);
  const perLane = [...(element === ZERO ? [] : [element]), ...(variesByLane ? [variable] : [])];
  const shared = plus(code, variesByLane || variable === ZERO ? scalarOffset : variable, rest);
  const sources = [
    perLane.length > 0 ? code.tuple('vector', perLane) : off(),
    code.tuple('scalar', base),
    shared === ZERO ? code.operand(ZERO) : code.register('scalar', shared),
  ];
  return [sources, { space: detail.space, offset: detail.offset, isIndexed: element !== ZERO }];
}

/** Whatever the instruction has no room for is added to the address, with a carry. */
function encodeGlobal(
  code: Arithmetic,
  path: Path,
  { space, base, variable, offset }: Address,
): Encoded {
  const isScalar = path.family === 'smem';
  const fits = isScalar
    ? variable === ZERO && offset >= 0 && offset < path.offsetLimit
    : Math.abs(offset) < path.offsetLimit;
  const detail = { space, offset: fits ? offset : 0 };
  const rest = offset - detail.offset;
  const start =
    rest === 0
      ? base
      : code.carry('iadd', base, [constant(rest), constant(Math.floor(rest / 2 ** 32))]);
  if (isScalar) {
    const last =
      variable === ZERO ? specialOperand(Special.Null) : code.register('scalar', variable);
    return [[code.tuple('scalar', start), last], detail];
  }
  if (code.allScalar(start)) {
    return [[code.register('vector', variable), code.tuple('scalar', start)], detail];
  }
  return [
    [
      code.tuple('vector', variable === ZERO ? start : code.carry('iadd', start, [variable, ZERO])),
      off(),
    ],
    detail,
  ];
}
