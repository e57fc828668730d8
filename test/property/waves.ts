/** Instructions that read other lanes, pack halves, or reach memory as RADV does. */
import type { Writer } from './writer';

const reductions = ['iadd', 'imul', 'imin', 'umax', 'iand', 'ixor'];

function reduction(writer: Writer) {
  const name = writer.among(['reduce', 'reduce', 'inclusive_scan', 'exclusive_scan']);
  const cluster = name === 'reduce' ? `, cluster_size=${writer.among([0, 2, 4, 16])}` : '';
  writer.add(
    'int',
    `@${name} (${writer.pick('int')}) (reduction_op=${writer.among(reductions)}${cluster})`,
  );
}

function vote(writer: Writer) {
  const name = writer.among(['vote_any', 'vote_all', 'quad_vote_any', 'vote_ieq', 'elect']);
  const source = name === 'elect' ? '' : writer.pick(name === 'vote_ieq' ? 'int' : 'bool');
  writer.add('bool', `@${name} (${source})`);
}

function ballot(writer: Writer) {
  const mask = writer.define('32x4', `@ballot (${writer.pick('bool')})`);
  const name = writer.among(['reduce', 'inclusive', 'exclusive']);
  writer.add('int', `@ballot_bit_count_${name} (${mask})`);
}

/** A lane that is not active has no value, so patterns wait for whole quads. */
function shuffle(writer: Writer) {
  const type = writer.among(['int', 'float', 'bool'] as const);
  const value = writer.pick(type);
  if (writer.isConverged && writer.oneIn(2)) {
    const distance = writer.oneIn(2) ? writer.constant(1 + writer.below(3)) : writer.masked(3);
    return void writer.add(type, `@shuffle_xor (${value}, ${distance})`);
  }
  const [first, last] = ['first', 'last'].map((end) => writer.define('32', `@${end}_invocation`));
  const lane = writer.define('32', `bcsel ${writer.pick('bool')}, ${first}, ${last}`);
  writer.add(type, `@shuffle (${value}, ${lane})`);
}

export function acrossSubgroup(writer: Writer) {
  if (writer.stage !== 'compute' || !writer.features.subgroups) return;
  writer.among([reduction, vote, ballot, shuffle])(writer);
}

export function pairOfHalves(writer: Writer) {
  const isFloat = writer.oneIn(2) && !writer.features.exact;
  const pair = () => {
    const halves = isFloat
      ? writer.define('16x2', `f2f16 ${writer.vector('float', 2)}`)
      : writer.define('16x2', `unpack_32_2x16 ${writer.pick('int')}`);
    return `${halves}.${writer.among(['xy', 'yx', 'yy'])}`;
  };
  const name = writer.among(
    isFloat ? ['fadd', 'fmul', 'fmin', 'fsub'] : ['iadd', 'isub', 'imul', 'umin', 'imax'],
  );
  const result = writer.define('16x2', `${name} ${pair()}, ${pair()}`);
  if (isFloat) writer.addLanes('float', 2, `f2f32 ${result}`);
  else writer.add('int', `pack_32_2x16 ${result}.${writer.among(['xy', 'yx'])}`);
}

/** Loads and stores of a lane's own words, which a scheduler must keep in order. */
export function ownWords(writer: Writer) {
  if (writer.stage !== 'compute') return;
  const start = writer.define('32', `ishl ${writer.lane}, ${writer.constant(4)}`);
  const base = 4 * writer.below(3);
  const value = writer.vector('int', 2);
  const stores = writer.oneIn(2);
  if (writer.features.amdIntrinsics && writer.oneIn(2)) {
    const table = writer.define(
      '64',
      `pack_64_2x32_split ${writer.constant(0)}, ${writer.constant(7)}`,
    );
    const indices = `base=${base}, access=none, align_mul=4`;
    if (stores) {
      writer.line(`@store_global_amd (${value}, ${table}, ${start}) (${indices}, wrmask=xy)`);
    } else writer.addLanes('int', 2, `@load_global_amd (${table}, ${start}) (${indices})`);
    return;
  }
  const place = `${writer.constant(5)}, ${writer.define('32', `iadd ${start}, ${writer.constant(base)}`)}`;
  if (stores) writer.line(`@store_ssbo (${value}, ${place}) (wrmask=xy, align_mul=4)`);
  else writer.addLanes('int', 2, `@load_ssbo (${place}) (align_mul=4)`);
}
