/** Vectors stay whole in memory and between lanes, where their alignment and size allow it. */
import assert from 'node:assert/strict';
import { selected } from './support';

describe('a vector in memory', () => {
  const total = 'outs[i] = uint(h.x) + 3u * uint(h.y);';

  it('is one load where its offset in a buffer is a multiple of four', () => {
    const buffer = 'layout(binding = 2) buffer Halves { u16vec2 halves[]; };';
    assert.deepEqual(selected(/^buffer_load/, `u16vec2 h = halves[i]; ${total}`, buffer), [
      'buffer_load_dword',
    ]);
  });

  it('is loaded by halves where it starts inside a word', () => {
    const shared = 'struct Odd { uint16_t a; u16vec2 h; uint16_t b; }; shared Odd odd[4];';
    const body = `odd[i].h = u16vec2(i, 7); barrier(); u16vec2 h = odd[3 - i].h; ${total}`;
    assert.deepEqual(selected(/^ds_read/, body, shared), ['ds_read_u16', 'ds_read_u16']);
  });

  it('is loaded by halves from an address, which may have any alignment', () => {
    const pointer = `layout(buffer_reference, buffer_reference_align = 2) buffer Halves { u16vec2 halves[]; };
      layout(push_constant) uniform Push { Halves pointer; };`;
    assert.deepEqual(selected(/^global_load/, `u16vec2 h = pointer.halves[i]; ${total}`, pointer), [
      'global_load_ushort',
      'global_load_ushort',
    ]);
  });

  const exchange =
    'tile[i] = uvec4(i, 1, 2, 3); barrier(); uvec4 v = tile[3 - i]; outs[i] += v.x + v.y * v.z * v.w;';

  it('is one load of sixteen bytes from shared memory that is aligned so', () => {
    assert.deepEqual(selected(/^ds_read/, exchange, 'shared uvec4 tile[4];'), ['ds_read_b128']);
  });

  it('is loaded by words from a shared array that starts after one word', () => {
    const body = `first = 5; barrier(); outs[i] = first; ${exchange}`;
    const reads = selected(/^ds_read/, body, 'shared uint first; shared uvec4 tile[4];');
    assert.deepEqual(reads, Array(5).fill('ds_read_b32'));
  });
});

describe('an array of vectors of halves', () => {
  const bodyWith = (afterwards) => `u16vec2 sums[8];
    for (int k = 0; k < 8; k++) sums[k] = unpackUint2x16(ins[8 * i + k]);
    for (uint n = ins[i] | 64u; n > 9u; n >>= 1) for (int k = 0; k < 8; k++) sums[k] *= sums[k];
    ${afterwards}`;
  const stored = 'for (int k = 0; k < 8; k++) outs[8 * i + k] = packUint2x16(sums[k]);';

  it('keeps each pair in one register around a loop', () => {
    assert.deepEqual(selected(/^v_perm_b32/, bodyWith(stored)), []);
  });

  it('chooses among pairs by halves where a value indexes it', () => {
    const indexed = 'sums[i] = u16vec2(3, 5); outs[i] = packUint2x16(sums[ins[i] & 7u]);';
    assert.ok(selected(/^v_cndmask/, bodyWith(indexed)).length > 0);
  });

  it('keeps its halves apart where one is stored alone', () => {
    assert.ok(selected(/^v_perm_b32/, bodyWith(`sums[2].y = 9us; ${stored}`)).length > 0);
  });
});

describe('a shuffle of halves', () => {
  const subgroupTypes = '#extension GL_EXT_shader_subgroup_extended_types_int16 : enable';
  const movesOf = (size) =>
    selected(
      /bpermute/,
      `u16vec${size} h = subgroupShuffle(u16vec${size}(uvec4(ins[i], ins[i + 4], i, 9u - i)), 3u - i);
       outs[i] = uint(h.x) + 3u * uint(h.y) + 7u * uint(h[${size - 1}]);`,
      subgroupTypes,
    ).length;

  it('moves two in each word', () => assert.deepEqual([2, 4].map(movesOf), [1, 2]));
  it('moves three one by one', () => assert.equal(movesOf(3), 3));
});

describe('two halves from different registers', () => {
  const pair = 'u16vec2 h = u16vec2(ins[i], ins[i + 4]);';
  const use = (slot) => `outs[${slot}] = packUint2x16(h * unpackUint2x16(ins[${slot}]));`;

  it('are packed once for all their readers in a block', () => {
    assert.equal(selected(/^v_perm_b32/, `${pair} ${use('i')} ${use('i + 8')}`).length, 1);
  });

  it('are packed again after an if that not all lanes take', () => {
    const body = `${pair} if (i > 1u) ${use('i')} ${use('i + 8')}`;
    assert.equal(selected(/^v_perm_b32/, body).length, 2);
  });
});
