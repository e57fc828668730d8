import assert from 'node:assert/strict';
import { slotName, slotsByName } from '../../server/src/nir/io-slots';
import { aluOperation, aluOperations } from '../../server/src/ops/alu';
import { floatToBits, floatToHalf, floatToWord as f, halfToFloat } from '../../server/src/ops/bits';
import { intrinsicOperations } from '../../server/src/ops/intrinsics';
import { reductionIdentity } from '../../server/src/ops/intrinsics/subgroups';
import { roundLayer } from '../../server/src/ops/textures';
import { Memory } from '../../server/src/run/nir/memory';

const d = (value) => floatToBits(value, 64);
const all = 0xffffffff;
const lowest = 0x80000000;
const minus = (value) => -value >>> 0;

/** The operation, its inputs, the result, and the operands' width when it is not 32. */
const workedValues = {
  'shifts, whose counts wrap': [
    ['ishl', [1, 33], 2],
    ['ishl', [1n, 65], 2n, 64],
    ['ishr', [0x80, 9], 0xc0, 8],
    ['ushr', [lowest, 31], 1],
    ['urol', [0x80000001, 4], 0x18],
  ],
  booleans: [
    ['flt', [f(1), f(2)], 1],
    ['flt32', [f(1), f(2)], all],
    ['ilt16', [minus(1), 0], 0xffff],
    ['slt', [f(1), f(2)], f(1)],
    ['b2i32', [all], 1],
    ['b2f32', [1], f(1), 1],
    ['inot', [1], 0, 1],
    ['i2i32', [1], all, 1],
    ['ball_iequal2', [1, 2, 1, 2], 1],
    ['b32any_fnequal2', [f(0), f(NaN), f(-0), f(NaN)], all],
  ],
  'NaN and signed zero': [
    ['fge', [f(NaN), f(1)], 0],
    ['fgeu', [f(NaN), f(1)], 1],
    ['fneu', [f(NaN), f(NaN)], 1],
    ['fneo', [f(NaN), f(1)], 0],
    ['fmin', [f(NaN), f(3)], f(3)],
    ['fmin', [f(0), f(-0)], f(-0)],
    ['fsat', [f(NaN)], 0],
    ['fsign', [f(NaN)], 0],
    ['fsign', [f(-0)], f(-0)],
    ['fmulz', [f(-0), f(NaN)], 0],
    ['bcsel', [1, 0x7fc12345, 0], 0x7fc12345],
    ['fneg', [0x7fc12345], 0xffc12345],
  ],
  rounding: [
    ['ffract', [f(-0.25)], f(0.75)],
    ['ffract', [f(-1e-10)], f(1)],
    ['fround_even', [f(2.5)], f(2)],
    ['fround_even', [f(-3.5)], f(-4)],
    ['fround_even', [f(-0.5)], f(-0)],
    ['fadd', [0x3c00, 0x1000], 0x3c00, 16],
    // The product is 1 + 2^-11 + 2^-24, a tie, which an addend too small for a double's sum breaks.
    ['ffma', [f(1 + 2 ** -12), f(1 + 2 ** -12), f(2 ** -100)], f(1 + 2 ** -11 + 2 ** -23)],
    ['ffma', [f(1 + 2 ** -12), f(1 + 2 ** -12), f(-(2 ** -100))], f(1 + 2 ** -11)],
    ['ffma', [d(1 + 2 ** -52), d(1 - 2 ** -52), d(-1)], d(-(2 ** -104)), 64],
    ['fdot2', [f(2 ** 24), f(1), f(1), f(1)], f(2 ** 24)],
    ['fdph', [f(1), f(2), f(3), f(4), f(5), f(6), f(7)], f(39)],
  ],
  conversions: [
    ['f2i32', [f(-2.9)], minus(2)],
    ['f2i32', [f(1e20)], 0x7fffffff],
    ['f2i32', [f(NaN)], 0],
    ['f2u32', [f(-2.5)], 0],
    ['f2i64', [f(-1e30)], 1n << 63n],
    ['u2f32', [(1n << 63n) + (1n << 39n) + 1n], f(2 ** 63 + 2 ** 40), 64],
    ['f2f16', [f(65519)], 0x7bff],
    ['f2f16', [f(65520)], 0x7c00],
    ['f2f16_rtz', [f(1e9)], 0x7bff],
    ['f2f16_ru', [f(1e-20)], 1],
    ['f2f16_rd', [f(-1.0001)], 0xbc01],
  ],
  'division and remainders': [
    ['udiv', [7, 0], 0],
    ['imod', [7, 0], 0],
    ['idiv', [minus(7), 2], minus(3)],
    ['idiv', [lowest, all], lowest],
    ['irem', [minus(7), 3], minus(1)],
    ['imod', [minus(7), 3], 2],
    ['frem', [f(-7), f(3)], f(-1)],
    ['fmod', [f(-7), f(3)], f(2)],
  ],
  'bit fields and scans': [
    ['ubfe', [all, 0, 32], 0],
    ['ubitfield_extract', [all, 0, 32], all],
    ['ibitfield_extract', [0x80, 4, 4], minus(8)],
    ['ibfe', [all, 3, 0], 0],
    ['bitfield_insert', [0x1234, 0xff, 4, 4], 0x12f4],
    ['bitfield_insert', [0x1234, 0xff, 4, 0], 0x1234],
    ['bfm', [4, 8], 0xf00],
    ['bfi', [0xf0, 0xa, 0x123], 0x1a3],
    ['bitfield_select', [0xf0, 0xa, 0x123], 0x103],
    ['extract_i8', [0x8000, 1], minus(128)],
    ['insert_u16', [0x12345, 1], 0x23450000],
    ['find_lsb', [0], all],
    ['ufind_msb', [0], all],
    ['uclz', [0], 32],
    ['ifind_msb', [minus(5)], 2],
    ['ufind_msb_rev', [1], 31],
    ['bitfield_reverse', [6], 0x60000000],
  ],
  'multiplies and carries': [
    ['imul', [0x7fffffff, 0x7fffffff], 1],
    ['umul_high', [all, all], all - 1],
    ['imul_high', [all, 2], all],
    ['imul24', [0x800000, 2], minus(0x1000000)],
    ['iabs', [lowest], lowest],
    ['uadd_carry', [all, 1], 1],
    ['usub_borrow', [0, 1], 1],
    ['iadd_sat', [0x7f, 1], 0x7f, 8],
    ['urhadd', [all, 0], lowest],
    ['sdot_4x8_iadd', [0x02ff, 0x0304, 10], 12],
  ],
  'packing and exponents': [
    ['pack_half_2x16', [f(1), f(-2)], 0xc0003c00],
    ['pack_unorm_4x8', [f(0), f(0.5), f(1), f(7)], 0xffff8000],
    ['pack_snorm_2x16', [f(-2), f(0.5)], 0x40008001],
    ['unpack_snorm_4x8', [0x80], f(-1)],
    ['pack_64_2x32_split', [1, 2], 0x200000001n],
    ['frexp_exp', [1], minus(148)],
    ['frexp_sig', [f(-12)], f(-0.75)],
    ['ldexp', [f(1.5), minus(149)], 2],
    ['fsin_amd', [f(0.25)], f(1)],
    ['cube_amd', [f(1), f(2), f(-4)], f(-2)],
  ],
};

describe('the operation tables', () => {
  for (const [topic, cases] of Object.entries(workedValues)) {
    it(`evaluates ${topic}`, () => {
      for (const [name, inputs, result, width = 32] of cases) {
        assert.equal(aluOperation(name).evaluate(inputs, width, 0), result, `${name} ${inputs}`);
      }
    });
  }

  it('keeps every half float through a round trip', () => {
    for (let half = 0; half < 0x10000; half++) {
      if ((half & 0x7fff) <= 0x7c00) assert.equal(floatToHalf(halfToFloat(half)), half);
    }
  });

  it('has help for each row', () => {
    for (const { name, help } of [...aluOperations.values(), ...intrinsicOperations.values()]) {
      assert.ok(help.length > 1 && !help.includes('undefined'), name);
    }
  });
});

describe('locations and types', () => {
  it('numbers slots as Mesa does', () => {
    assert.equal(slotsByName.get('VERT_ATTRIB_GENERIC0'), 15);
    assert.equal(slotsByName.get('VARYING_SLOT_CLIP_DIST0'), 17);
    assert.equal(slotName(32, 'fragment', 'input'), 'VARYING_SLOT_VAR0');
    assert.equal(slotName(4, 'fragment', 'output'), 'FRAG_RESULT_DATA0');
  });
});

describe('rules that both interpreters share, and so cannot check for each other', () => {
  it('rounds a layer to the nearest even number, and not below zero', () => {
    const layers = [0.5, 1.5, 2.5, 2.6, -3].map((layer) => roundLayer(f(layer)));
    assert.deepEqual(layers, [0, 2, 2, 3, 0]);
  });

  it('starts each reduction from a value that changes nothing', () => {
    const integers = [0, 1, 0x7fffffff, 0x80000000, 0xffffffff];
    const floats = [1.5, -2, Infinity, -Infinity].map(f);
    for (const name of 'iadd ior ixor iand imul umin umax imin imax fadd fmul fmin fmax'.split(
      ' ',
    )) {
      for (const word of name.startsWith('f') ? floats : integers) {
        const reduced = aluOperation(name).evaluate([reductionIdentity(name, 32), word], 32, 0);
        assert.equal(reduced, word, name);
      }
    }
  });

  it('drops an access that starts inside a buffer and ends outside it', () => {
    const memory = new Memory(8, () => 7);
    memory.store(6, 4, 0xffffffff);
    memory.store(8, 4, 0xffffffff);
    assert.deepEqual([memory.written.size, memory.load(6, 4), memory.load(4, 4)], [0, 0, 7]);
  });
});
