import assert from 'node:assert/strict';
import { formatText } from '../../server/src/front/text/format';
import { codesOf, cutAtColumn, dump, eachLine, oldDump, printed, wrapAtSpaces } from './fixtures';

const declarations = `shader: MESA_SHADER_FRAGMENT
decl_var image INTERP_MODE_NONE restrict writeonly r8g8b8a8_unorm image2D picture (~0, 0, 1)
decl_var ssbo INTERP_MODE_NONE coherent volatile restrict readonly Particle[] particles (0, 5, 6)
decl_var shader_in INTERP_MODE_NOPERSPECTIVE none mediump vec4[2] interpolated (VARYING_SLOT_VAR0.xyzw, 0, 0)
impl main {
32 %100 = load_const (0x00000000)
32 %101 = deref_var &interpolated                            (shader_in mediump vec4[2])
32x4 %102 = @load_uniform (%100 (0x0)) (range=16, dest_type=float32, range_base=128, base=31)
32 %103 = ffma                              %102.x, %102.y, %102.z // exact, preserve:inf,nan
32 %104 = iadd                                                  %100, %103
16 %105 = f2f16 %104
@store_output (%105, %100 (0x0)) (base=0, wrmask=x, src_type=float16, io location=FRAG_RESULT_DATA0 slots=1 mediump high_16bits)  // colour
}
`;

const unindented = (text) => eachLine(text, (line) => line.trim());
const longComment = `// ${'a remark '.repeat(30)}\n`;

const wrappings = {
  'a terminal': cutAtColumn,
  'a terminal that drops spaces at its edge': (text, width) =>
    eachLine(cutAtColumn(text, width), (line) => line.trimEnd()),
  'a mail program': wrapAtSpaces,
};

describe('a wrapped dump', () => {
  for (const [name, wrap] of Object.entries(wrappings)) {
    it(`reads the same from ${name} of any width, also after fmt or beside a long comment`, () => {
      for (const clean of [declarations, unindented(dump), unindented(oldDump)]) {
        const wanted = printed(clean).replace(/^source_.*/m, '');
        for (let width = 62; width < 130; width++) {
          const wrapped = wrap(clean, width);
          const commented = wrapped.replace(/^impl/m, `${longComment}$&`);
          for (const text of [wrapped, formatText(wrapped), commented]) {
            assert.equal(printed(text).replace(/^source_.*/m, ''), wanted, text);
          }
        }
      }
    });
  }

  const padding = ' '.repeat(60);
  const codesAfter = (line, next) =>
    codesOf(`32x2 %1 = @load_input (0)\n${padding}${line}\n${next}`);

  it("does not take in someone else's line after a long one that is whole", () => {
    for (const line of [
      '32x2 %2 = fneg %1',
      '32x4 %2 = txl %1 (coord), 0 (lod), 0 (texture), 0 (sampler), 2D',
      '32x2 %2 = fneg %1 // a remark',
    ]) {
      assert.deepEqual(codesAfter(line, 'done\n@demote'), ['skipped-line'], line);
    }
  });

  it('does not hide a typo in the comment above it', () => {
    assert.deepEqual(codesAfter('32x2 %2 = fneg %1 // remark', 'retrun'), ['syntax']);
  });
});
