import assert from 'node:assert/strict';
import { compileAndRun, fragment, outcomesOf, scalar } from './support';

const mnemonics = (lines) =>
  lines
    .filter((line) => /\b(SSY|SYNC|PBK|BRK|BRA)\b/.test(line))
    .map((line) => line.replace(/P\d/, 'P').replace(/ \.L\d+/, ''));

/** An if whose first arm has this many instructions. */
function branching(length) {
  const chain = Array.from({ length }, (_, step) => `32 %v${step + 1} = fmul %v${step}, %more.y`);
  return scalar(`
    32x4 %at = @load_frag_coord
    32 %column = f2i32 %at.x
    32 %odd = iand %column, 1
    1 %c = ine %odd, 0
    32 %v0 = fadd %in.x, %in.y
    if %c {
      block b1:
      ${chain.join('\n')}
    } else {
      block b2:
      32 %other = fadd %v0, %more.z
    }
    block b3:
    32 %x = phi b1: %v${length}, b2: %other`);
}

const looping = scalar(`
  block b0:
  32x4 %at = @load_frag_coord
  32 %column = f2i32 %at.x
  32 %limit = iand %column, 3
  loop {
    block b1:
    32 %i = phi b0: 0, b4: %next
    32 %x = phi b0: %in.x, b4: %scaled
    1 %done = ult %limit, %i
    if %done {
      block b2:
      break
    }
    block b4:
    32 %scaled = fmul %x, %in.y
    32 %next = iadd %i, 1
  }`).replace(/([^]*)block b0:/, 'block b0:$1');

/** Twelve booleans, all live at once and each read twice. */
function manyBooleans() {
  const steps = Array.from({ length: 12 }, (_, step) => step);
  return scalar(`
    ${steps.map((n) => `1 %c${n} = flt %in.${'xyzw'[n % 4]}, ${(n / 8).toFixed(3)}`).join('\n')}
    32 %s0 = mov %more.x
    ${[...steps, ...steps]
      .map(
        (n, at) =>
          `32 %t${at} = fadd %s${at}, ${at + 1}.0\n32 %s${at + 1} = bcsel %c${n}, %t${at}, %s${at}`,
      )
      .join('\n')}
    32 %x = mov %s24`);
}

describe('NVIDIA control flow', () => {
  it('predicates an arm of 12 instructions, and branches around one of 13', () => {
    assert.deepEqual(mnemonics(compileAndRun(branching(12)).lines), []);
    assert.deepEqual(mnemonics(compileAndRun(branching(13)).lines), [
      'SSY',
      '@!P BRA',
      'SYNC',
      'SYNC',
    ]);
  });

  it('branches around any arm with predication off', () => {
    const { lines } = compileAndRun(branching(1), { disable: ['predicate-ifs'] });
    assert.deepEqual(mnemonics(lines), ['SSY', '@!P BRA', 'SYNC', 'SYNC']);
  });

  it('leaves a loop through the stack, or on Volta by a branch', () => {
    assert.deepEqual(mnemonics(compileAndRun(looping).lines), ['PBK', '@P BRK', 'BRA']);
    assert.deepEqual(mnemonics(compileAndRun(looping, { target: 'gv100' }).lines), [
      '@P BRA',
      'BRA',
    ]);
  });

  it('stops a run whose reconvergence stack is wrong', () => {
    const { compilation } = compileAndRun(branching(13));
    compilation.code.instructions.find(({ operation }) => operation.name === 'SSY').target++;
    assert.throws(() => outcomesOf(compilation), /SYNC does not find its SSY/);
  });

  it('keeps booleans in registers when predicates run short', () => {
    const { listing, result } = compileAndRun(manyBooleans());
    assert.equal(listing.match(/^FSETP/gm).length, 6);
    assert.equal(listing.match(/^FSET\./gm).length, 6);
    assert.deepEqual(result.spills, []);
  });

  for (const allocator of ['gcra', 'ssa']) {
    it(`spills predicates into bits of a register otherwise, with ${allocator}`, () => {
      const { listing, stats } = compileAndRun(manyBooleans(), {
        allocator,
        disable: ['register-booleans'],
      });
      assert.match(listing, /^LOP\.AND\.NZ P\d, RZ/m);
      assert.equal(stats.spillBytes, 0);
    });
  }

  describe('a constant that needs a register in an if', () => {
    const shader = (readAtTop) =>
      scalar(`
        32 %k = load_const (0x3f800001)
        32 %first = ffma %in.x, ${readAtTop ? '%k' : '%in.z'}, %in.y
        1 %c = flt %first, 0.5
        if %c {
          32 %inner = ffma %first, %k, %in.w
          @store_ssbo (%inner, 0, 0) (wrmask=x)
        }
        32 %x = mov %first`);
    const movesIn = (text, disable = []) =>
      compileAndRun(text, { disable: ['predicate-ifs', ...disable] })
        .lines.filter((line) => /^SSY|0x3f800001/.test(line))
        .map((line) => line.split(' ')[0]);

    it('is made there only once code motion has sunk it', () => {
      assert.deepEqual(movesIn(shader(false)), ['SSY', 'MOV32I']);
      assert.deepEqual(movesIn(shader(false), ['gcm']), ['MOV32I', 'SSY']);
    });

    it('is made again there when its own block reads it too', () => {
      assert.deepEqual(movesIn(shader(true)), ['MOV32I', 'SSY', 'MOV32I']);
      assert.deepEqual(movesIn(shader(true), ['local-constants']), ['MOV32I', 'SSY']);
    });
  });

  it('discards under a guard, and takes derivatives across a quad', () => {
    const { listing } = compileAndRun(
      fragment(`
        32x2 %weights = @load_barycentric_centroid (interp_mode=INTERP_MODE_SMOOTH)
        32 %v = @load_interpolated_input (%weights, 0) (base=3, io location=VARYING_SLOT_VAR3 slots=1)
        32 %dx = @ddx (%v)
        32 %dy = @ddy_coarse (%v)
        1 %c = flt %dx, 0.0
        @demote_if (%c)
        32x4 %out = vec4 %dx, %dy, %v, 1.0`),
    );
    assert.match(listing, /^IPA\.CENTROID R\d, a\[0xb0\], R\d$/m);
    assert.match(listing, /^@P\d KIL$/m);
  });
});
