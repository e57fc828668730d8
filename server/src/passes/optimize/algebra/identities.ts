/** The rules that every shader gets, whether or not it goes through the middle end. */
import { type AlgebraRule, exact, inexact, isPowerOfTwo } from './rule';

export const identities: readonly AlgebraRule[] = [
  ...['iadd', 'ixor', 'ior', 'ishl', 'ishr', 'ushr'].map((name) => exact(`${name}(a, 0)`, 'a')),
  ...['inot', 'ineg', 'fneg'].map((name) => exact(`${name}(${name}(a))`, 'a')),
  exact('unpack_64_2x32_split_x(pack_64_2x32_split(a, b))', 'a'),
  exact('unpack_64_2x32_split_y(pack_64_2x32_split(a, b))', 'b'),
  exact('pack_64_2x32_split(unpack_64_2x32_split_x(a), unpack_64_2x32_split_y(a))', 'a'),

  exact('imul(a, 0)', '0'),
  exact('imul(a, 1)', 'a'),
  exact('imul(a, #b)', 'ishl(a, find_lsb(b))', (_, b) => isPowerOfTwo(b)),
  exact('iand(a, a)', 'a'),
  exact('iand(a, 0)', '0'),
  exact('iand(a, -1)', 'a'),
  exact('ior(a, a)', 'a'),
  exact('ior(a, -1)', '-1'),
  ...['b2b32', 'b2i32'].flatMap((name) => [
    exact(`ine(${name}(a@1), 0)`, 'a'),
    exact(`ieq(${name}(a@1), 0)`, 'inot(a)'),
  ]),

  // These two keep every number, but hardware that flushes denormals does so in any float operation.
  inexact('fadd(a, -0.0)', 'a'),
  inexact('fmul(a, 1)', 'a'),
  inexact('fmul(a, -1)', 'fneg(a)'),
  exact('ffma(1, a, b)', 'fadd(a, b)'),
  exact('fabs(fabs(a))', 'fabs(a)'),
  exact('fabs(fneg(a))', 'fabs(a)'),
  exact('fsat(fsat(a))', 'fsat(a)'),

  exact('bcsel(-1, a, b)', 'a'),
  exact('bcsel(0, a, b)', 'b'),
  exact('bcsel(a, b, b)', 'b'),
  exact('bcsel(inot(a), b, c)', 'bcsel(a, c, b)'),
];
