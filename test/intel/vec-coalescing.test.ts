import assert from 'node:assert/strict';
import { example } from '../support/compile';
import { compileFaithfully } from '../support/same-as-written';

/** In the old dialect. `r0` starts as one attribute, and `ssa_2` is another. */
function withRegister(body: string) {
  return `shader: MESA_SHADER_VERTEX
decl_function main (0 params)
impl main {
  decl_reg vec4 32 r0
  block block_0:
  vec1 32 ssa_0 = load_const (0x00000000)
  vec4 32 ssa_1 = intrinsic load_input (ssa_0) (base=0, component=0)
  vec4 32 ssa_2 = intrinsic load_input (ssa_0) (base=1, component=0)
  r0 = fadd ssa_1, ssa_1
  vec2 32 ssa_3 = fmul ssa_2.xy, ssa_2.zw
  ${body}
  intrinsic store_output (r0, ssa_0) (base=0, wrmask=xyzw, component=0)
}`;
}

const vec = 'r0.xyz = vec3 ssa_3.y, ssa_3.x, ssa_2.w';

/** What became of the value that a line defines, with the text of the line that refused it. */
function outcomeOf(text: string, definition: string, overrides = {}) {
  const lines = text
    .split('\n')
    .filter((line) => !line.startsWith('//'))
    .map((line) => line.trim());
  const [{ result }] = ['gcra', 'ssa'].map((allocator) =>
    compileFaithfully(text, { target: 'hsw', allocator, disable: ['gcm'], ...overrides }),
  );
  const origin = lines.findIndex((line) => line.includes(definition));
  const decision = result.details.decisions.find(
    (each) => each.origin === origin && 'register' in each,
  );
  if (decision.kind === 'vec-folded') {
    return `folded into ${decision.register} under ${decision.mask.toString(2)}`;
  }
  const { reason, obstacle } = decision;
  return obstacle < 0 ? reason : `${reason}: ${lines[obstacle]}`;
}

const ofProduct = (body: string, overrides = {}) =>
  outcomeOf(withRegister(body), 'ssa_3 =', overrides);

describe('a vecN that writes a register', () => {
  it('is folded into its producer', () => {
    assert.equal(ofProduct(vec), 'folded into r0 under 11');
  });

  it('is not folded without the switch', () => {
    assert.equal(ofProduct(vec, { disable: ['vec-coalesce-regs'] }), 'switched-off');
  });

  it('is not folded past an ALU instruction that reads the register', () => {
    const read = 'vec1 32 ssa_4 = fmax r0.x, ssa_2.y';
    const body = `${read}\nr0.xyz = vec3 ssa_3.y, ssa_3.x, ssa_4`;
    assert.equal(ofProduct(body), `register-read: ${read}`);
    assert.equal(outcomeOf(withRegister(body), 'ssa_4 ='), 'folded into r0 under 100');
  });

  it('is not folded past an intrinsic that reads the register', () => {
    const read = 'intrinsic store_output (r0, ssa_0) (base=1, wrmask=xyzw, component=0)';
    assert.equal(ofProduct(`${read}\n${vec}`), `register-read: ${read}`);
  });

  it('is not folded past an ALU write to one of its lanes', () => {
    const write = 'r0.yw = fmax ssa_1.xy, ssa_2.xy';
    assert.equal(ofProduct(`${write}\n${vec}`), `register-written: ${write}`);
  });

  it('is not folded past an intrinsic that writes the register', () => {
    const write = 'r0 = intrinsic load_input (ssa_0) (base=2, component=0)';
    assert.equal(ofProduct(`${write}\n${vec}`), `register-written: ${write}`);
  });

  it('is not folded past another vecN that writes its lanes', () => {
    const write = 'r0.xw = vec2 ssa_1.x, ssa_2.y';
    assert.equal(ofProduct(`${write}\n${vec}`), `register-written: ${write}`);
  });

  it('is folded past a write to other lanes', () => {
    assert.equal(ofProduct(`r0.zw = fmax ssa_1.xy, ssa_2.xy\n${vec}`), 'folded into r0 under 11');
  });

  it('is not folded into another block', () => {
    const body = `vec1 1 ssa_4 = flt ssa_1.x, ssa_2.x\nif ssa_4 {\n${vec}\n} else {\n}`;
    assert.equal(ofProduct(body), 'other-block');
  });

  it('is not folded when it moves a lane of the register itself', () => {
    const own = 'r0.xyz = vec3 ssa_3.y, ssa_3.x, r0.x';
    assert.equal(ofProduct(own), `register-read: ${own}`);
  });

  it('is folded when it only keeps a lane of the register', () => {
    assert.equal(ofProduct('r0.xyz = vec3 ssa_3.y, ssa_3.x, r0.z'), 'folded into r0 under 11');
  });

  it('can exchange lanes of the register', () => {
    const body = 'r0 = vec4 r0.y, r0.x, ssa_3.x, ssa_3.y';
    assert.equal(ofProduct(body), `register-read: ${body}`);
  });

  it('leaves a source with other uses alone', () => {
    const other = 'intrinsic store_output (ssa_3, ssa_0) (base=1, wrmask=xy, component=0)';
    assert.equal(ofProduct(`${other}\n${vec}`), 'other-uses');
  });

  it('saves one instruction for each source in the example', () => {
    for (const allocator of ['gcra', 'ssa'] as const) {
      const [on, off] = [[], ['vec-coalesce-regs']].map(
        (disable) =>
          compileFaithfully(example('vec-coalescing'), { allocator, disable }).stats.inst,
      );
      assert.equal(off - on, 2);
    }
  });
});

describe('a web of phis', () => {
  const loop = (body: string) => `// nirls: stage=vertex
32x2 %start = @load_input (0) (base=0)
block b0:
loop {
    block b1:
    32x2 %pair = phi b0: %start, b2: %next
    32 %count = phi b0: 0, b2: %counted
    1 %done = ige %count, 3
    if %done {
        break
    }
    block b2:
    32 %counted = iadd %count, 1
    ${body}
}
@store_output (%pair, 0) (base=0, wrmask=xy)`;

  it('is a register that its readers hold folding back from', () => {
    const text = loop(`32 %sum = fadd %pair.x, %pair.y
      32 %product = fmul %pair.x, %pair.y
      32x2 %next = vec2 %sum, %product`);
    assert.equal(outcomeOf(text, '%sum ='), 'register-read: 32 %product = fmul %pair.x, %pair.y');
    assert.equal(outcomeOf(text, '%product ='), 'folded into r0 under 10');
  });

  it('is updated in place, with no copy in the loop', () => {
    const text = loop('32 %sum = fadd %pair.x, %pair.y\n32x2 %next = vec2 %pair.x, %sum');
    for (const allocator of ['gcra', 'ssa'] as const) {
      const { listing } = compileFaithfully(text, { target: 'hsw', allocator });
      const inLoop = /break.*while/s.exec(listing)![0];
      assert.match(inLoop, /add (g\d+)\.y:F, \1\.x:F, \1\.y:F/);
      assert.doesNotMatch(inLoop, /mov/);
    }
  });

  it('leaves out a source that is live at the same time', () => {
    const text = loop(`32x2 %next = fadd %pair, %start
      @store_ssbo (%pair, 0, 0) (wrmask=xy)`);
    compileFaithfully(text, { target: 'hsw' });
  });
});
