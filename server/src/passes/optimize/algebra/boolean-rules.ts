/** The middle end's rules for comparisons, logic and choices. */
import { type AlgebraRule, exact, inexact, type Known } from './rule';

const opposites = Object.entries({
  ieq: 'ine',
  ilt: 'ige',
  ult: 'uge',
  feq: 'fneu',
  flt: 'fgeu',
  fge: 'fltu',
});

const cannotWrap = (value: Known, ...added: Known[]): boolean =>
  value.bitSize === 32 && added.every(({ bits }) => value.most + Number(bits) < 2 ** 32);

const comparisons = [
  ...['ieq', 'ige', 'uge'].map((name) => exact(`${name}(a, a)`, '-1')),
  ...['ine', 'ilt', 'ult'].map((name) => exact(`${name}(a, a)`, '0')),
  ...opposites.flatMap(([one, other]) => [
    exact(`inot(^${one}(a, b))`, `${other}(a, b)`),
    exact(`inot(^${other}(a, b))`, `${one}(a, b)`),
  ]),
  // After unrolling `for (i = a; i < a + n; i++)`, if the sums cannot wrap.
  ...['ult', 'uge'].flatMap((name) => [
    exact(`${name}(iadd(a, #b), iadd(a, #c))`, `${name}(b, c)`, cannotWrap),
    exact(`${name}(a, iadd(a, #b))`, `${name}(0, b)`, cannotWrap),
  ]),
  exact('ult(a, 0)', '0'),
  exact('uge(a, 0)', '-1'),
  exact('ult(0, a)', 'ine(a, 0)'),
  exact('ieq(a@1, -1)', 'a'),
  exact('ine(a@1, 0)', 'a'),
  exact('ieq(a@1, 0)', 'inot(a)'),
  exact('ine(a@1, -1)', 'inot(a)'),
  exact('ieq(b2i32(a@1), 1)', 'a'),
  exact('ine(b2i32(a@1), 1)', 'inot(a)'),
  exact('fneu(b2f32(a@1), 0)', 'a'),
  exact('feq(b2f32(a@1), 0)', 'inot(a)'),
  ...['ieq', 'ine'].flatMap((name) => [
    exact(`${name}(^iadd(a, #b), #c)`, `${name}(a, isub(c, b))`),
    exact(`${name}(bcsel(a, #b, #c), #d)`, `bcsel(a, ${name}(b, d), ${name}(c, d))`),
  ]),
  ...['flt', 'fge'].flatMap((name) => [
    inexact(`${name}(^fsub(a, b), 0)`, `${name}(a, b)`),
    inexact(`${name}(0, ^fsub(a, b))`, `${name}(b, a)`),
  ]),
];

const logic = [
  exact('iand(a, inot(a))', '0'),
  exact('ior(a, inot(a))', '-1'),
  ...['iand', 'ior'].map((name) => exact(`${name}(${name}(a, b), a)`, `${name}(a, b)`)),
  exact('iand(ior(a, b), a)', 'a'),
  exact('ior(iand(a, b), a)', 'a'),
  exact('iand(^inot(a), ^inot(b))', 'inot(ior(a, b))'),
  exact('ior(^inot(a), ^inot(b))', 'inot(iand(a, b))'),
];

const choices = [
  inexact('bcsel(a, b, undefined)', 'b'),
  inexact('bcsel(a, undefined, b)', 'b'),
  exact('bcsel(a, b@1, 0)', 'iand(a, b)'),
  exact('bcsel(a, b, a)', 'iand(a, b)'),
  exact('bcsel(a, -1, b@1)', 'ior(a, b)'),
  exact('bcsel(a, a, b)', 'ior(a, b)'),
  exact('bcsel(a, 0, b@1)', 'iand(inot(a), b)'),
  exact('bcsel(a, b@1, -1)', 'ior(inot(a), b)'),
  exact('bcsel(a, bcsel(a, b, c), d)', 'bcsel(a, b, d)'),
  exact('bcsel(a, b, bcsel(a, c, d))', 'bcsel(a, b, d)'),
  exact('bcsel(a, ^bcsel(b, c, d), d)', 'bcsel(iand(a, b), c, d)'),
  exact('bcsel(a, b, ^bcsel(c, b, d))', 'bcsel(ior(a, c), b, d)'),
  exact('bcsel(ilt(a, b), a, b)', 'imin(a, b)'),
  exact('bcsel(ilt(a, b), b, a)', 'imax(a, b)'),
  exact('bcsel(ult(a, b), a, b)', 'umin(a, b)'),
  exact('bcsel(ult(a, b), b, a)', 'umax(a, b)'),
  inexact('bcsel(flt(a, b), a, b)', 'fmin(a, b)'),
  inexact('bcsel(flt(a, b), b, a)', 'fmax(a, b)'),
  inexact('bcsel(fge(a, b), a, b)', 'fmax(a, b)'),
  inexact('bcsel(fge(a, b), b, a)', 'fmin(a, b)'),
];

export const booleanRules: readonly AlgebraRule[] = [...comparisons, ...logic, ...choices];
