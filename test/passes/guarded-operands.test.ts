/** Operands that are uniform, or in range, only because of where they stand. */
import assert from 'node:assert/strict';
import { parseDocument } from '../../server/src/front/text/document';
import { proposeRemake } from '../../server/src/ide/fixes/motion';
import { compileFaithfully } from '../support/same-as-written';

const target = 'navi21';

const compute = (body) => `shader: MESA_SHADER_COMPUTE
workgroup_size: 4, 1, 1
block b0:
32 %lane = @load_local_invocation_index
32 %own = imul %lane, 4
64 %table = pack_64_2x32_split 0, 2
${body}`;

/** Each lane gets a turn alone, and leaves the loop after it. */
const inTurns = (turn, after = '') =>
  compute(`loop {
  block b1:
  32 %round = phi b0: 0, b2: %next
  1 %turn = ieq %lane, %round
  if %turn {
    ${turn}
    break
  }
  block b2:
  32 %next = iadd %round, 1
}
${after}`);

describe('an index that only an if makes uniform', () => {
  it('is read in that if, and not before its loop', () => {
    const text = inTurns(
      '32 %word = @load_smem_amd (%table, %own)',
      '@store_ssbo (%word, 0, %own)',
    );
    const { result } = compileFaithfully(text, { target });
    assert.ok(result.details.decisions.some(({ reason }) => reason === 'guarded'));
  });

  it('is not served by an equal read that more lanes ran', () => {
    const text = compute(`32 %early = @load_smem_amd (%table, %own)
      1 %first = ieq %lane, 0
      if %first {
        @store_ssbo (%early, 0, 0)
      }
      1 %third = ieq %lane, 2
      if %third {
        32 %late = @load_smem_amd (%table, %own)
        @store_ssbo (%late, 0, 4)
      }`);
    compileFaithfully(text, { target });
    const uniform = text.replaceAll('%table, %own', '%table, 8');
    assert.equal(compileFaithfully(uniform, { target }).listing.match(/s_load_dword /g).length, 1);
  });

  it('is not remade after its loop by a fix, as arithmetic is', () => {
    const remake = (operation) => {
      const text = inTurns(
        `32 %word = ${operation}\n@store_ssbo (%word, 1, %own)`,
        '@store_ssbo (%word, 0, %own)',
      );
      const line = text.split('\n').findIndex((each) => each.includes('%word ='));
      return proposeRemake(parseDocument(text).shaders[0], line);
    };
    assert.equal(remake('@load_ubo (%lane, 0)'), null);
    assert.match(remake('iadd %lane, 1').action, /^Remake %word/);
  });
});

describe('a constant that is added to an offset on navi21', () => {
  const input = { push: [-4 >>> 0], ssbo: { 0: [1, 2, 3, 4, 5, 6, 7, 8], 1: [0] } };
  const listingOf = (index, add, load) =>
    compileFaithfully(
      compute(`32 %minus = @load_push_constant (0)
        32 %perLane = ior %minus, %own
        32 %at = ${add} ${index}, 16
        32 %word = ${load}
        @store_ssbo (%word, 1, 0)`),
      { target },
      input,
    ).listing;

  it("stays an addition where the hardware's sum would not wrap", () => {
    assert.doesNotMatch(listingOf('%minus', 'iadd', '@load_ssbo (0, %at)'), /offset:16/);
    assert.doesNotMatch(listingOf('%perLane', 'iadd', '@load_scratch (%at)'), /offset:16/);
  });

  it('is folded where the sum wraps alike, or the text promises that it does not wrap', () => {
    assert.match(listingOf('%perLane', 'iadd', '@load_ssbo (0, %at)'), /offset:16/);
    assert.match(listingOf('%minus', 'iadd', '@load_shared (%at)'), /offset:16/);
    assert.match(listingOf('%own', 'iadd.nuw', '@load_scratch (%at)'), /offset:16/);
  });

  it('is added when it is a negative base', () => {
    const text = compute(`32 %at = @load_push_constant (0)
      @store_scratch (7, 8)
      32 %word = @load_scratch (%at) (base=-4)
      @store_ssbo (%word, 1, 0)`);
    compileFaithfully(
      text.replace('block', 'scratch: 16\nblock'),
      { target },
      { ...input, push: [12] },
    );
  });
});
