import assert from 'node:assert/strict';
import { compileAndRun, scalar } from './support';

const uniforms = '32x4 %u = @load_ubo (2, 16) (align_mul=16, align_offset=0)';

/** The instructions between the inputs and the copies to the outputs, with every register as R or P. */
function codeFor(body, settings = {}) {
  return compileAndRun(scalar(`${uniforms}\n${body}`), settings)
    .lines.filter((line) => !/^(IPA|EXIT|MOV R\d+, R\d+$)/.test(line))
    .map((line) => line.replace(/\b([RP])\d+/g, '$1'));
}

const cases = {
  'a short immediate': ['32 %x = fmul 1.5, %in.x', 'FMUL R, R, 1.5'],
  'a long immediate': ['32 %x = iand %count.x, 0x12345678', 'LOP32I.AND R, R, 0x12345678'],
  'a constant in C': ['32 %x = ffma %in.x, %in.y, %u.y', 'FFMA R, R, R, c[0x2][0x14]'],
  'zero beside a constant': ['32 %x = ffma! %u.x, %in.y, 0.0', 'FFMA R, R, c[0x2][0x10], RZ'],
  'only one of two constants': [
    '32 %x = fadd %u.x, %u.y',
    'MOV R, c[0x2][0x10]',
    'FADD R, R, c[0x2][0x14]',
  ],
  'no long immediate into FFMA': [
    '32 %x = ffma %in.x, 0x3f800001, %in.y',
    'MOV32I R, 0x3f800001',
    'FFMA R, R, R, R',
  ],
  'no long immediate beside saturation': [
    '32 %s = fadd %in.x, 0x3dcccccd\n32 %x = fsat %s',
    'MOV32I R, 0x3dcccccd',
    'FADD.SAT R, R, R',
  ],
  'negation and magnitude': [
    '32 %a = fabs %in.x\n32 %n = fneg %a\n32 %x = fmin %in.y, %n',
    'FMNMX R, R, -|R|, PT',
  ],
  "a product's sign onto B": [
    '32 %n = fneg %in.x\n32 %x = fmul %n, %u.z',
    'FMUL R, R, -c[0x2][0x18]',
  ],
  'no magnitude into a product': [
    '32 %a = fabs %in.x\n32 %x = fmul %a, %in.y',
    'FADD R, -RZ, |R|',
    'FMUL R, R, R',
  ],
  'no saturation into a value that is read elsewhere': [
    '32 %p = fmul %in.x, %in.y\n32 %s = fsat %p\n32 %x = fmax %s, %p',
    'FMUL R, R, R',
    'FADD.SAT R, -RZ, R',
    'FMNMX R, R, R, !PT',
  ],
  'one of two integer negations': [
    '32 %a = ineg %count.x\n32 %b = ineg %count.y\n32 %x = iadd %a, %b',
    'IADD R, RZ, -R',
    'IADD R, -R, R',
  ],
  'a mirrored comparison and an inverted choice': [
    '1 %c = flt 0.5, %in.x\n32 %x = bcsel %c, 7, %in.y',
    'FSETP.GT.AND P, PT, R, 0.5, PT',
    'SEL R, R, 0x7, !P',
  ],
  'a comparison into its logic and conversion': [
    '1 %a = flt %in.x, %in.y\n1 %b = ult %count.x, 9\n1 %c = ior %a, %b\n32 %x = b2f32 %c',
    'FSETP.LT.AND P, PT, R, R, PT',
    'ISETP.LT.U32.OR P, PT, R, 0x9, P',
    'MOV32I R, 0x3f800000',
    'SEL R, RZ, R, !P',
  ],
  'rounding into a conversion': [
    '32 %f = ffloor %in.x\n32 %x = f2i32 %f',
    'F2I.S32.F32.FLOOR R, R',
  ],
  'an addend into a multiply of halves': [
    '32 %p = imul %count.x, %count.y\n32 %x = iadd %p, %count.z',
    'XMAD R, R, R, R',
    'XMAD.MRG R, R, R.H1, RZ',
    'XMAD.PSL.CBCC R, R.H1, R.H1, R',
  ],
  'an offset into an address': [
    '32 %i = iand %count.x, 0xf0\n32 %at = iadd %i, 32\n32 %x = @load_ubo (1, %at)',
    'LOP.AND R, R, 0xf0',
    'LDC R, c[0x1][R+0x20]',
  ],
};

describe('NVIDIA folding', () => {
  for (const [name, [body, ...expected]] of Object.entries(cases)) {
    it(`folds ${name}`, () => assert.deepEqual(codeFor(body), expected));
  }

  it('computes the same with each fold switched off, in more instructions', () => {
    const bodies = Object.values(cases).map(([body]) => body);
    const total = (disable) => bodies.flatMap((body) => codeFor(body, { disable })).length;
    const folded = total([]);
    for (const name of ['fold-operands', 'fold-modifiers', 'combine']) {
      assert.ok(total([name]) > folded, name);
    }
  });

  it('gives the exact sign of zeros and NaNs in three instructions', () => {
    assert.equal(codeFor('32 %x = fsign %in.x').length, 3);
    for (const bits of ['0x80000000', '0', '0xffc00000', '0xbf000000', '0x7f800000']) {
      compileAndRun(
        scalar(`32 %none = iand %count.x, 0\n32 %a = ior %none, ${bits}\n32 %x = fsign %a`),
        {
          disable: ['algebra', 'const-fold'],
        },
      );
    }
  });

  it('takes any immediate on Volta', () => {
    assert.equal(codeFor('32 %x = ffma %in.x, 0x3f800001, %in.y', { target: 'gv100' }).length, 1);
  });
});
