import assert from 'node:assert/strict';
import { compileAndCompare, compileText } from '../support/compile';
import { compute, keep } from './samples';

/** Runs it both ways in each configuration, with nothing moved out of its place. */
function check(body: string) {
  const settings = { target: 'navi21', disable: ['gcm', 'hide-latency'] };
  compileAndCompare(compute(body), { ...settings, allocator: 'gcra', enable: ['wave32'] });
  const { result, stats } = compileAndCompare(compute(body), settings);
  return { stats, listing: result.listing!.map(({ text }) => text).join('\n') };
}

/** A loop that counts `%i` up from 0, around `body`. */
const counting = (body: string, phis = '') => `32 %limit = iand %x, 7
loop {
  block b1:
  32 %i = phi b0: 0, b9: %next
  ${phis}
  32 %next = iadd %i, 1
  ${body}
  block b9:
}`;

const choice = (condition: string) => `1 %c = ilt ${condition}, 0x3f400000
if %c {
  block b1:
  32 %a = imul %u.y, 3
} else {
  block b2:
  32 %b = imul %u.z, 5
}
32 %r = phi b1: %a, b2: %b
${keep('%r')}`;

describe('navi21 control flow', () => {
  it('branches on a uniform condition, and leaves exec alone', () => {
    const { listing } = check(choice('%u.x'));
    assert.match(listing, /s_cmp_lt_i32 .*\ns_cbranch_scc0/);
    assert.doesNotMatch(listing, /exec/);
  });

  it('masks lanes on a divergent one, and joins its scalars in a VGPR', () => {
    const { listing } = check(choice('%x'));
    assert.match(
      listing,
      /s_and_saveexec_b64 (s\[\d+:\d+\])[^]*s_andn2_b64 exec, \1, exec[^]*s_mov_b64 exec, \1/,
    );
  });

  it("keeps the else arm's SGPRs live through the then arm only when the if is divergent", () => {
    const demandWith = (condition: string) =>
      check(`32x4 %early = @load_ubo (0, 16)
32x4 %more = @load_ubo (0, 32)
1 %c = ilt ${condition}, 0
if %c {
  ${[0, 1, 2, 3].map((index) => `32x4 %t${index} = @load_ubo (1, ${16 * index})`).join('\n')}
  ${[0, 1, 2, 3].map((index) => `@store_ssbo (%t${index}, 0, %at) (wrmask=xyzw)`).join('\n')}
} else {
  @store_ssbo (%early, 0, %at) (wrmask=xyzw)
  @store_ssbo (%more, 1, %at) (wrmask=xyzw)
}`).stats.sgprDemand!;
    // Eight for the else arm, and two for the saved exec.
    assert.ok(demandWith('%x') >= demandWith('%u.x') + 10);
  });

  it("keeps a uniform value in an SGPR when the other arm leaves it undefined, in RADV's NIR", () => {
    const demandWith = (
      other: string,
      arms,
      defining: string,
      source = '@load_scalar_arg_amd (base=1)',
    ) =>
      check(`32 %limit = ${source}
1 %c = ilt %x, %limit
32x4 %other = ${other}
${arms('32x4 %loaded = @load_ubo (0, 16)\n@store_ssbo (%x, 1, %at) (wrmask=x)')}
32x4 %joined = phi b1: ${defining === 'b1' ? '%loaded, b2: %other' : '%other, b2: %loaded'}
1 %defined = ieq %c, ${defining === 'b1'}
if %defined {
  ${keep('%x', '%joined.x', '%joined.y', '%joined.z', '%joined.w')}
}`).stats.demand;
    const inThen = (body: string) => `if %c {\nblock b1:\n${body}\n} else {\nblock b2:\n}`;
    const inElse = (body: string) => `if %c {\nblock b1:\n} else {\nblock b2:\n${body}\n}`;
    assert.deepEqual(
      [
        demandWith('undefined', inThen, 'b1'),
        demandWith('undefined', inElse, 'b2'),
        demandWith('mov %u', inThen, 'b1'),
      ],
      [2, 2, 6],
    );
    assert.equal(demandWith('undefined', inThen, 'b1', 'mov %u.x'), 6);
  });

  it('gives each lane the value that a scalar had when the lane left the loop', () => {
    const { listing } = check(
      `${counting('1 %done = uge %i, %limit\nif %done {\nbreak\n}')}\n${keep('%next')}`,
    );
    assert.match(
      listing,
      /s_add_i32 s\d+, s\d+, 1[^]*v_mov_b32_e32 v\d+, s\d+[^]*s_cbranch_execn?z/,
    );
  });

  it('does the same for a uniform boolean and a divergent one', () => {
    check(`${counting(`32 %bit = iand %i, 1
1 %odd = ine %bit, 0
32 %product = imul %x, %next
1 %sign = ilt %product, 0
1 %done = uge %i, %limit
if %done {
  break
}`)}
32 %first = bcsel %odd, 1, 0
32 %second = bcsel %sign, 2, 0
${keep('%first', '%second')}`);
  });

  it('merges the lanes of a boolean phi', () => {
    check(`1 %c = ilt %x, 0
if %c {
  block b1:
  1 %a = ult %id, 20
} else {
  block b2:
  1 %b = ilt %u.x, %u.y
}
1 %either = phi b1: %a, b2: %b
1 %constant = phi b1: true, b2: %c
32 %first = bcsel %either, 1, 0
32 %second = bcsel %constant, 2, 0
${keep('%first', '%second')}`);
  });

  it('does not switch on again the lanes that left from a nested if', () => {
    check(
      `${counting(
        `1 %odd = ilt %x, 0
if %odd {
  1 %done = uge %i, %limit
  if %done {
    break
  }
  @store_ssbo (%i, 1, %at) (wrmask=x)
} else {
  1 %late = uge %i, 3
  if %late {
    break
  }
}
32 %more = imul %sum, 3`,
        '32 %sum = phi b0: %id, b9: %more',
      )}\n${keep('%sum', '%i')}`,
    );
  });

  it('reads after an if the scalars of its only arm that completes', () => {
    check(
      `${counting(`1 %go = ult %i, %limit
if %go {
  32 %scaled = imul %i, %u.x
} else {
  break
}
@store_ssbo (%scaled, 1, %at) (wrmask=x)`)}\n${keep('%i')}`,
    );
  });

  it('ends an inner loop that the wave reaches with no lane left', () => {
    check(
      `${counting(`1 %done = uge %i, %limit
if %done {
  break
}
block b3:
loop {
  block b4:
  32 %f = phi b3: 0.0, b6: %g
  1 %enough = fge %f, 3.0
  if %enough {
    break
  }
  block b6:
  32 %g = fadd %f, 1.0
}
@store_ssbo (%f, 1, %at) (wrmask=x)`)}\n${keep('%i')}`,
    );
  });

  it('steps over an endless loop that no lane enters', () => {
    check(
      `1 %never = ult 1000, %id\nif %never {\nloop {\n@store_ssbo (%x, 1, 0) (wrmask=x)\n}\n}\n${keep('%x')}`,
    );
  });

  it('nests a thousand deep', () => {
    const ifs = Array.from(
      { length: 1000 },
      (_, depth) => `1 %c${depth} = ult %u.x, ${2000 - depth}\nif %c${depth} {`,
    );
    const { stats } = compileText(
      compute(`${ifs.join('\n')}\n${keep('%x')}\n${'}\n'.repeat(1000)}`),
      { target: 'navi21' },
    );
    assert.ok(stats.inst > 2000);
  });
});
