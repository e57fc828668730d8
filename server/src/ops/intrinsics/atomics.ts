/** Atomics, in today's spelling and in the older one that had the operation in the name. */
import { type IntrinsicOperation, requiredRow, tableOf } from '../operation';
import { giving, inMemory, upTo, variant } from './row';

/** The suffix that an atomic had in its name before `atomic_op`, and that index's value. */
const atomicSuffixes = {
  add: 'iadd',
  imin: 'imin',
  umin: 'umin',
  imax: 'imax',
  umax: 'umax',
  and: 'iand',
  or: 'ior',
  xor: 'ixor',
  exchange: 'xchg',
  fadd: 'fadd',
  fmin: 'fmin',
  fmax: 'fmax',
  inc_wrap: 'inc_wrap',
  dec_wrap: 'dec_wrap',
  comp_swap: 'cmpxchg',
  fcomp_swap: 'fcmpxchg',
};

/** The values of `atomic_op`. */
export const atomicOpNames: ReadonlySet<string> = new Set([
  ...Object.values(atomicSuffixes),
  'isub',
]);

/** The sources that say where, by the prefix of the name. */
const places = {
  ssbo: 'buffer offset',
  shared: 'offset',
  global: 'address',
  deref: 'deref',
  image: 'image coord sample',
  bindless_image: 'handle coord sample',
  image_deref: 'deref coord sample',
};

export interface AtomicSpelling {
  readonly name: string;
  readonly atomicOp: string;
}

/** Today's intrinsic and `atomic_op` for each older name, such as `ssbo_atomic_add`. */
export const olderAtomics: ReadonlyMap<string, AtomicSpelling> = new Map(
  Object.keys(places).flatMap((prefix) =>
    Object.entries(atomicSuffixes).map(([suffix, atomicOp]): [string, AtomicSpelling] => [
      `${prefix}_atomic_${suffix}`,
      { name: `${prefix}_atomic${suffix.endsWith('swap') ? '_swap' : ''}`, atomicOp },
    ]),
  ),
);

const current = tableOf(
  Object.entries(places).flatMap(([prefix, place]) => {
    const rows = [
      giving(
        `${prefix}_atomic`,
        `${place} data`,
        'write',
        'applies atomic_op, and gives the old value',
      ),
      giving(
        `${prefix}_atomic_swap`,
        `${place} compare data`,
        'write',
        'stores data on a match, and gives the old value',
      ),
    ].map((row) => upTo(1, row, [16, 32, 64]));
    const isSpace = prefix === 'ssbo' || prefix === 'shared' || prefix === 'global';
    return isSpace ? rows.map((row) => inMemory(prefix, row)) : rows;
  }),
);

export const atomicOperations: readonly IntrinsicOperation[] = [
  ...current.values(),
  ...[...olderAtomics].map(([name, today]) =>
    variant(requiredRow(current, today.name), {
      name,
      help: `the older spelling of ${today.name} with atomic_op=${today.atomicOp}`,
    }),
  ),
];
