/** Each subgroup operation, against what its specification says, on each target that has subgroups. */
import assert from 'node:assert/strict';
import { machineRunner, nirRunner } from '../../server/src/run/runners';
import { compileText } from '../support/compile';
import { shaderFrom } from '../support/nir';

/** The last wave is only partly filled. */
const invocations = 104;

const valueIn = (invocation: number) => Math.imul(invocation + 3, 0x9e3779b1) >>> 24;

/** Whole quads are off, and in some of the others single lanes. */
const isActive = (invocation: number) => invocation % 24 >= 4 && invocation % 13 !== 5;

interface Lane {
  own: number;
  size: number;
  /** The active lanes of its subgroup. */
  active: number[];
  /** Undefined for a lane that is not active. */
  at: (lane: number) => number | undefined;
  subgroup: number;
}

const total = (lanes: number[], { at }: Lane) => lanes.reduce((sum, lane) => sum + at(lane)!, 0);
const cluster = ({ own, active }: Lane, size: number) =>
  active.filter((lane) => (lane ^ own) < size);
const odd = ({ active, at }: Lane) => active.filter((lane) => at(lane)! % 2 === 1);
const isOdd =
  ({ at }: Lane) =>
  (lane: number) =>
    at(lane)! % 2 === 1;

/** `%x` is a byte, `%odd` its lowest bit, and `%mask` the ballot of that. */
const cases: Record<string, (lane: Lane) => number | boolean | undefined> = {
  '32 @load_subgroup_id': ({ subgroup }) => subgroup,
  '32 @load_num_subgroups': ({ size }) => Math.ceil(invocations / size),
  '1 @elect': ({ own, active }) => own === active[0],
  '32 @last_invocation': ({ active }) => active.at(-1),
  '32 @read_first_invocation (%x)': ({ at, active }) => at(active[0]),
  '1 @vote_ieq (%x)': ({ at, own, active }) => active.every((lane) => at(lane) === at(own)),
  '1 @vote_feq (0x3fc00000)': () => true,
  '1 @quad_vote_any (%odd)': (lane) => cluster(lane, 4).some(isOdd(lane)),
  '1 @quad_vote_all (%odd)': (lane) => cluster(lane, 4).every(isOdd(lane)),
  '1 @inverse_ballot (%mask)': (lane) => isOdd(lane)(lane.own),
  '1 @ballot_bitfield_extract (%mask, 7)': (lane) => odd(lane).includes(7),
  '32 @ballot_bit_count_reduce (%mask)': (lane) => odd(lane).length,
  '32 @ballot_bit_count_inclusive (%mask)': (lane) =>
    odd(lane).filter((other) => other <= lane.own).length,
  '32 @ballot_bit_count_exclusive (%mask)': (lane) =>
    odd(lane).filter((other) => other < lane.own).length,
  '32 @ballot_find_lsb (%mask)': (lane) => odd(lane)[0],
  '32 @ballot_find_msb (%mask)': (lane) => odd(lane).at(-1),
  '32 @shuffle (%x, %somewhere)': ({ at, own, size }) => at(at(own)! % size),
  ...Object.fromEntries(
    [1, 6, 16, 21].map((bits) => [
      `32 @shuffle_xor (%x, ${bits})`,
      ({ at, own }) => at(own ^ bits),
    ]),
  ),
  '32 @shuffle_xor (%x, %half)': ({ at, own, size }) => at(own ^ (size / 2)),
  '32 @shuffle_up (%x, 3)': ({ at, own }) => at(own - 3),
  '32 @shuffle_down (%x, 3)': ({ at, own }) => at(own + 3),
  '32 @rotate (%x, 3) (cluster_size=8)': ({ at, own }) => at(own - (own % 8) + ((own + 3) % 8)),
  '32 @quad_broadcast (%x, 2)': ({ at, own }) => at(own - (own % 4) + 2),
  '32 @quad_swap_horizontal (%x)': ({ at, own }) => at(own ^ 1),
  '32 @quad_swap_vertical (%x)': ({ at, own }) => at(own ^ 2),
  '32 @quad_swap_diagonal (%x)': ({ at, own }) => at(own ^ 3),
  ...Object.fromEntries(
    [2, 4, 8, 16, 32, 0].map((size) => [
      `32 @reduce (%x) (reduction_op=iadd, cluster_size=${size})`,
      (lane) => total(cluster(lane, size || 64), lane),
    ]),
  ),
  '32 @reduce (%x) (reduction_op=umin)': ({ at, active }) =>
    Math.min(...active.map((lane) => at(lane)!)),
  '8 @reduce (%byte) (reduction_op=imax)': ({ at, active }) =>
    Math.max(...active.map((lane) => (at(lane)! << 24) >> 24)) & 0xff,
  '1 @reduce (%odd) (reduction_op=ixor)': (lane) => odd(lane).length % 2,
  '32 @inclusive_scan (%x) (reduction_op=iadd)': (lane) =>
    total(
      lane.active.filter((other) => other <= lane.own),
      lane,
    ),
  '32 @exclusive_scan (%x) (reduction_op=iadd)': (lane) =>
    total(
      lane.active.filter((other) => other < lane.own),
      lane,
    ),
};

const wordsEach = Object.keys(cases).length;

const statements = Object.keys(cases).map((text, index) => {
  const conversion = text.startsWith('1 ') ? 'b2i32' : 'u2u32';
  return `${text.replace(' ', ` %result${index} = `)}
    32 %word${index} = ${conversion} %result${index}
    32 %at${index} = iadd %at, ${4 * index}
    @store_ssbo (%word${index}, 0, %at${index})`;
});

const text = `shader: MESA_SHADER_COMPUTE
  workgroup_size: ${invocations}, 1, 1
  32 %id = @load_local_invocation_index
  32 %offset = ishl %id, 3
  32x2 %given = @load_ssbo (1, %offset)
  32 %x = mov %given.x
  1 %active = ine %given.y, 0
  if %active {
    32 %at = imul %id, ${4 * wordsEach}
    32 %bit = iand %x, 1
    1 %odd = ine %bit, 0
    8 %byte = u2u8 %x
    32x4 %mask = @ballot (%odd)
    32 %size = @load_subgroup_size
    32 %half = ushr %size, 1
    32 %somewhere = umod %x, %size
    ${statements.join('\n')}
  }`;

const everyInvocation = Array.from({ length: invocations }, (_, invocation) => invocation);
const input = {
  ssbo: {
    0: new Array(invocations * wordsEach).fill(0),
    1: everyInvocation.flatMap((invocation) => [valueIn(invocation), Number(isActive(invocation))]),
  },
};

function laneOf(invocation: number, size: number): Lane {
  const subgroup = Math.floor(invocation / size);
  const first = subgroup * size;
  const active = everyInvocation
    .slice(first, first + size)
    .filter(isActive)
    .map((other) => other - first);
  const at = (lane: number) => (active.includes(lane) ? valueIn(first + lane) : undefined);
  return { own: invocation - first, size, active, at, subgroup };
}

/** The operations that give some lane a word other than the one that is defined for it. */
function wrongIn(words: readonly number[], size: number) {
  const lanes = everyInvocation
    .filter(isActive)
    .map((invocation) => ({ invocation, lane: laneOf(invocation, size) }));
  return Object.entries(cases)
    .filter(([, meaning], index) =>
      lanes.some(({ invocation, lane }) => {
        const expected = meaning(lane);
        return expected !== undefined && words[invocation * wordsEach + index] !== Number(expected);
      }),
    )
    .map(([name]) => name);
}

describe('subgroup operations', () => {
  const written = shaderFrom(text);
  for (const size of [32, 64]) {
    it(`have their meaning in NIR, with ${size} lanes`, () => {
      assert.deepEqual(wrongIn(nirRunner(written, written, size)(input, 1).ssbo[0], size), []);
    });
  }

  for (const [size, settings] of [
    [64, { target: 'navi21' }],
    [32, { target: 'navi21', enable: ['wave32'], allocator: 'gcra' }],
    [32, { target: 'gk104' }],
    [32, { target: 'gm107', maxRegisters: 16 }],
    [32, { target: 'gv100', allocator: 'ssa' }],
  ] as const) {
    it(`keep it on ${settings.target}, with ${size} lanes`, () => {
      const { compilation } = compileText(text, settings);
      assert.deepEqual(wrongIn(machineRunner(written, compilation)(input, 1).ssbo[0], size), []);
    });
  }
});
