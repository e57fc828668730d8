/** The middle end's rules for floats. */
import { type AlgebraRule, exact, inexact } from './rule';

const arithmetic = [
  inexact('fadd(a, 0)', 'a'),
  inexact('fmul(a, 0)', '0'),
  inexact('fsub(0, a)', 'fneg(a)'),
  inexact('fsub(a, a)', '0'),
  exact('fsub(a, #b)', 'fadd(a, fneg(b))'),
  exact('fsub(a, fneg(b))', 'fadd(a, b)'),
  inexact('fadd(a, fneg(a))', '0'),
  inexact('fsub(fadd(a, b), a)', 'b'),
  inexact('fadd(fsub(a, b), b)', 'a'),
  inexact('fsub(a, fsub(a, b))', 'b'),
  inexact('ffma(a, 0, b)', 'b'),
  inexact('ffma(a, b, 0)', 'fmul(a, b)'),
  exact('fmul(fneg(a), fneg(b))', 'fmul(a, b)'),
  exact('fmul(fneg(a), #b)', 'fmul(a, fneg(b))'),
  exact('fmul(fabs(a), fabs(a))', 'fmul(a, a)'),
  exact('fabs(fmul(a, a))', 'fmul(a, a)'),
  inexact('fdiv(1, a)', 'frcp(a)'),
  inexact('fdiv(a@32, b)', 'fmul(a, frcp(b))'),
  inexact('fdiv(a@16, b)', 'fmul(a, frcp(b))'),
];

/** Constants move outwards, where they meet each other. */
const constantsOutwards = [
  ...['fadd', 'fmul'].flatMap((name) => [
    inexact(`${name}(${name}(a, #b), #c)`, `${name}(a, ${name}(b, c))`),
    inexact(`${name}(^${name}(&a, #b), &c)`, `${name}(${name}(a, c), b)`),
  ]),
  inexact('fadd(fsub(#a, b), #c)', 'fsub(fadd(a, c), b)'),
  inexact('fsub(#a, fadd(b, #c))', 'fsub(fsub(a, c), b)'),
  inexact('fadd(^fmul(a, b), ^fmul(a, c))', 'fmul(a, fadd(b, c))'),
];

const clamps = [
  ...['fmin', 'fmax'].flatMap((name) => [
    inexact(`${name}(a, a)`, 'a'),
    exact(`${name}(${name}(a, #b), #c)`, `${name}(a, ${name}(b, c))`),
  ]),
  inexact('fmin(fmax(a, 0), 1)', 'fsat(a)', (a) => a.bitSize < 64),
  inexact('fmax(fmin(a, 1), 0)', 'fsat(a)', (a) => a.bitSize < 64),
  inexact('fmax(fsat(a), 0)', 'fsat(a)'),
  inexact('fmin(fsat(a), 1)', 'fsat(a)'),
  inexact('fsat(fmax(a, 0))', 'fsat(a)'),
  inexact('fmax(fabs(a), 0)', 'fabs(a)'),
  inexact('fmax(a, fneg(a))', 'fabs(a)'),
  exact('fabs(fsat(a))', 'fsat(a)'),
  exact('fsat(b2f32(a@1))', 'b2f32(a)'),
];

const functions = [
  inexact('frcp(frcp(a))', 'a'),
  inexact('frcp(fsqrt(a))', 'frsq(a)'),
  inexact('frcp(frsq(a))', 'fsqrt(a)'),
  inexact('fmul(fsqrt(a), fsqrt(a))', 'fabs(a)'),
  inexact('fexp2(flog2(a))', 'a'),
  inexact('flog2(fexp2(a))', 'a'),
  inexact('fpow(a, 1)', 'a'),
  inexact('fpow(a, 2)', 'fmul(a, a)'),
  inexact('fpow(a, 3)', 'fmul(fmul(a, a), a)'),
  inexact('fpow(a, 4)', 'fmul(fmul(a, a), fmul(a, a))'),
  inexact('fpow(a, 0.5)', 'fsqrt(a)'),
  inexact('fpow(2, a)', 'fexp2(a)'),
  inexact('flrp(a, b, 0)', 'a'),
  inexact('flrp(a, b, 1)', 'b'),
  inexact('flrp(a, a, b)', 'a'),
  inexact('flrp(0, a, b)', 'fmul(a, b)'),
  inexact('flrp(a, b, b2f32(c@1))', 'bcsel(c, b, a)'),
  inexact('flrp(#a, #b, c)', 'fadd(fmul(c, fsub(b, a)), a)'),
  inexact('fsub(a, ffloor(a))', 'ffract(a)'),
  exact('fmul(b2f32(a@1), b2f32(b@1))', 'b2f32(iand(a, b))'),
];

const conversions = [
  ...['f2i32', 'f2u32'].map((name) => exact(`${name}(ftrunc(a))`, `${name}(a)`)),
  ...['ffloor', 'fceil', 'ftrunc', 'fround_even'].flatMap((name) =>
    ['i2f32', 'u2f32'].map((made) => exact(`${name}(${made}(a))`, `${made}(a)`)),
  ),
  exact('f2f16(f2f32(a@16))', 'a'),
  exact('f2f32(a@32)', 'a'),
  ...['i2f32', 'u2f32'].map((name) => exact(`${name}(b2i32(a@1))`, 'b2f32(a)')),
];

export const floatRules: readonly AlgebraRule[] = [
  ...arithmetic,
  ...constantsOutwards,
  ...clamps,
  ...functions,
  ...conversions,
];
