/** Each function writes one kind of instruction, with whatever its operands need. */
import { floatToWord } from '../../server/src/ops/bits';
import { acrossSubgroup, ownWords, pairOfHalves } from './waves';
import type { Type, Writer } from './writer';

const letters: Record<string, Type> = { f: 'float', i: 'int', b: 'bool' };

/** By the types of the result and the sources. No float is read as bits, so no NaN's bits show. */
const operations = {
  'f ff': 'fadd fmul fadd fmul fsub fmin fmax slt sge',
  'f f': 'fneg fabs fsat ffloor fceil ftrunc fround_even ffract fsign frcp fexp2',
  'f i': 'i2f32 u2f32',
  'f b': 'b2f32',
  'f bff': 'bcsel',
  'i ii':
    'iadd iadd isub imul iand ior ixor ishl ishr ushr imin imax umin umax umul_high imul_high',
  'i i': 'ineg inot iabs isign bit_count ufind_msb ifind_msb find_lsb bitfield_reverse',
  'i f': 'f2i32 f2u32',
  'i b': 'b2i32',
  'i bii': 'bcsel',
  'b ff': 'flt fge feq fneu fltu',
  'b ii': 'ilt ige ult uge ieq ine',
  'b bb': 'iand ior ixor ieq ine',
  'b b': 'inot',
  'b bbb': 'bcsel',
};

const rarerOperations = {
  'i ii': 'udiv idiv umod irem imod uadd_sat isub_sat uadd_carry urol imul24 bfm uhadd',
  'i iii': 'ubfe ibfe bitfield_select iadd3',
  'f ff': 'fmulz',
};

const roundingOperations = {
  'f fff': 'ffma ffma flrp',
  'f ff': 'fdiv fmod',
  'f f': 'fsqrt frsq flog2 fsin fcos',
};

const floats = [1, 0.5, 2, -1, 0, 0.25, 3.14159, 255, -0.001];
const integers = [1, 0, 2, 3, 7, 31, 255, -1, -7, 0x12345, 0x80000000, 0x9e3779b1];

function constantOf(writer: Writer, type: Type) {
  if (type === 'bool') return writer.define('1', `load_const (${writer.oneIn(2)})`);
  return writer.constant(
    type === 'int' ? writer.among(integers) : floatToWord(writer.among(floats)),
  );
}

function chooseOperation(writer: Writer) {
  const tables = [
    operations,
    operations,
    operations,
    rarerOperations,
    writer.features.exact ? operations : roundingOperations,
  ];
  const [signature, names] = writer.among(Object.entries(writer.among(tables)));
  const [result, ...sources] = [...signature.replace(' ', '')].map((letter) => letters[letter]);
  const name = writer.among(names.split(' '));
  return {
    result,
    sources,
    name: writer.features.exact && signature.includes('f') ? `${name}!` : name,
  };
}

function scalar(writer: Writer) {
  const { result, sources, name } = chooseOperation(writer);
  const operands = sources.map((type) =>
    writer.oneIn(6) ? constantOf(writer, type) : writer.pick(type),
  );
  writer.add(result, `${name} ${operands.join(', ')}`);
}

function vector(writer: Writer) {
  const lanes = 2 + writer.below(3);
  const swizzled = (type: Type) => {
    const value = writer.vector(type, 4);
    return `${value}.${Array.from({ length: lanes }, () => writer.among([...'xyzw'])).join('')}`;
  };
  if (writer.oneIn(4)) {
    const [type, name] = writer.among([
      ['float', 'fdot'],
      ['bool', 'bany_fnequal'],
    ] as const);
    if (writer.features.exact && type === 'float') return;
    return void writer.add(type, `${name}${lanes} ${swizzled('float')}, ${swizzled('float')}`);
  }
  const { result, sources, name } = chooseOperation(writer);
  writer.addLanes(result, lanes, `${name} ${sources.map(swizzled).join(', ')}`);
}

function otherWidth(writer: Writer) {
  const width = writer.among(['64', '16', '8']);
  const widened = () =>
    writer.define(
      width,
      width === '64'
        ? `pack_64_2x32_split ${writer.pick('int')}, ${writer.pick('int')}`
        : `u2u${width} ${writer.pick('int')}`,
    );
  const name = writer.among(['iadd', 'imul', 'isub', 'imin', 'umax', 'ishl', 'ishr', 'ushr']);
  const result = writer.define(
    width,
    `${name} ${widened()}, ${name.includes('sh') ? writer.pick('int') : widened()}`,
  );
  writer.add(
    'int',
    `${writer.among(width === '64' ? ['unpack_64_2x32_split_y', 'u2u32'] : ['i2i32', 'u2u32'])} ${result}`,
  );
}

/** Enough at once to outnumber the predicates. */
function booleans(writer: Writer) {
  for (let count = 1 + writer.below(10); count > 0; count--) {
    writer.add('bool', `ine ${writer.masked(1 << count)}, ${writer.constant(0)}`);
  }
}

function uniform(writer: Writer) {
  const lanes = 1 + writer.below(4);
  const offset = writer.oneIn(2) ? writer.masked(0x70) : writer.constant(16 * writer.below(8));
  writer.addLanes(
    'float',
    lanes,
    `@load_ubo (${writer.constant(1)}, ${offset}) (align_mul=16, align_offset=0)`,
  );
}

/** The sum is in range only because it wraps, as `a[i + 4]` is for a negative `i`. */
function wrappingOffset(writer: Writer) {
  const small = writer.oneIn(2) ? writer.pick('int') : writer.scope.int[1];
  const aligned = writer.define('32', `iand ${small}, ${writer.constant(12)}`);
  const negative = writer.define('32', `ior ${aligned}, ${writer.constant(-16)}`);
  const offset = writer.define('32', `iadd ${negative}, ${writer.constant(16)}`);
  writer.add('int', `@load_ssbo (${writer.constant(4)}, ${offset}) (align_mul=4, align_offset=0)`);
}

/** `index` is below 4, and the same in every running lane. */
export function readThroughBinding(writer: Writer, index: string) {
  const zero = writer.constant(0);
  if (writer.features.basicLookups) {
    writer.add('int', `@load_ubo (${zero}, ${writer.define('32', `ishl ${index}, 2`)})`);
  } else if (writer.features.amdIntrinsics) {
    const table = writer.define('64', `pack_64_2x32_split ${zero}, ${writer.constant(1)}`);
    writer.add('int', `@load_smem_amd (${table}, ${writer.define('32', `ishl ${index}, 2`)})`);
  } else if (writer.oneIn(2)) {
    writer.add('int', `@load_ubo (${index}, ${zero})`);
  } else {
    const sources = `${writer.vector('float', 2)} (coord), ${zero} (lod), ${index} (texture_offset), ${index} (sampler_offset)`;
    writer.addLanes('float', 4, `(float32)txl ${sources}, 0 (texture), 0 (sampler), 2D`);
  }
}

function localArray(writer: Writer) {
  const [name, element, type, lanes] = writer.among([
    ['words', 'uint', 'int', 1],
    ['colours', 'vec4', 'float', 4],
  ] as const);
  const deref = () => {
    const index = writer.oneIn(3) ? writer.constant(writer.below(4)) : writer.masked(3);
    const array = writer.define('32', `deref_var &${name} (function_temp ${element}[4])`);
    return writer.define('32', `deref_array &(*${array})[${index}] (function_temp ${element})`);
  };
  const mask = lanes === 1 ? 'x' : writer.among(['xyzw', 'xz', 'y', 'zw']);
  writer.line(`@store_deref (${deref()}, ${writer.vector(type, lanes)}) (wrmask=${mask})`);
  writer.addLanes(type, lanes, `@load_deref (${deref()})`);
}

const shapes = [
  { dimension: '2D', axes: 2, names: 'tex txl txb txd txf tg4 txs' },
  { dimension: '2D', axes: 2, names: 'tex txl txf' },
  { dimension: '1D', axes: 1, names: 'tex txl txf txd' },
  { dimension: '3D', axes: 3, names: 'tex txl txb txf txs' },
  { dimension: 'Cube', axes: 3, names: 'tex txl txb tg4' },
  { dimension: '2D-MSAA', axes: 2, names: 'txf_ms' },
];

function lookup(writer: Writer) {
  const { dimension, axes, names } = writer.among(
    shapes.filter((shape) => !writer.features.exact || shape.dimension !== 'Cube'),
  );
  let name = writer.among(names.split(' '));
  if ((name === 'txb' || name === 'tex') && !(writer.stage === 'fragment' && writer.isConverged)) {
    name = 'txl';
  }
  // Some chips compute the level from the derivatives with arithmetic of their own.
  if (name === 'txd' && writer.features.exact) name = 'txl';
  if (name === 'tg4' && writer.features.basicLookups) name = 'txl';
  const texture = `${writer.below(3)} (texture)`;
  if (name === 'txs') {
    return writer.addLanes(
      'int',
      axes,
      `(int32)txs ${writer.masked(3)} (lod), ${texture} // nirls: dim=${dimension}`,
    );
  }
  const fetch = name.startsWith('txf');
  const mayBeArray = dimension !== '3D' && !(dimension === 'Cube' && writer.features.basicLookups);
  const array = mayBeArray && writer.oneIn(3);
  const shadow =
    !fetch && dimension !== '3D' && !(dimension === 'Cube' && array) && writer.oneIn(4);
  const sources = [`${writer.vector(fetch ? 'int' : 'float', axes + Number(array))} (coord)`];
  if (shadow) sources.push(`${writer.pick('float')} (comparator)`);
  if (name === 'txl' || name === 'txf') {
    sources.push(
      `${writer.oneIn(2) ? writer.constant(0) : writer.pick(fetch ? 'int' : 'float')} (lod)`,
    );
  }
  if (name === 'txb') sources.push(`${writer.pick('float')} (bias)`);
  if (name === 'txf_ms') sources.push(`${writer.masked(3)} (ms_index)`);
  if (name === 'txd') {
    sources.push(...['ddx', 'ddy'].map((role) => `${writer.vector('float', axes)} (${role})`));
  }
  if (dimension !== 'Cube' && name !== 'txf_ms' && writer.oneIn(4)) {
    const offsets = Array.from({ length: axes }, () =>
      writer.among(['0x00000001', '0xfffffffe', '0x00000007']),
    );
    sources.push(
      `${writer.define(axes > 1 ? `32x${axes}` : '32', `load_const (${offsets.join(', ')})`)} (offset)`,
    );
  }
  if (name === 'tg4') sources.push(`${shadow ? 0 : writer.below(4)} (gather_component)`);
  sources.push(texture, ...(fetch ? [] : [texture.replace('texture', 'sampler')]));
  const pin = `// nirls: dim=${dimension}${array ? ' array' : ''}`;
  writer.addLanes(
    'float',
    shadow && name !== 'tg4' ? 1 : 4,
    `(float32)${name} ${sources.join(', ')} ${pin}`,
  );
}

function acrossPixels(writer: Writer) {
  if (writer.oneIn(5)) {
    writer.line(
      `@demote_if (${writer.define('1', `ieq ${writer.masked(7)}, ${writer.constant(5)}`)})`,
    );
  } else if (writer.isConverged) {
    writer.add(
      'float',
      `@${writer.among(['ddx', 'ddy', 'ddx_fine', 'ddy_coarse'])} (${writer.pick('float')})`,
    );
  }
}

/** Free of races: a lane has words of its own, or adds to a total that no lane reads. */
function acrossWorkgroup(writer: Writer) {
  const offsetOf = (lane: string) => writer.define('32', `ishl ${lane}, ${writer.constant(2)}`);
  const barrier =
    '@barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL, mem_modes=shared)';
  const [own, data] = [offsetOf(writer.lane), writer.pick('int')];
  const operation = writer.among(['iadd', 'imin', 'umax', 'ixor', 'xchg']);
  const buffer = writer.constant(1);
  const kind = writer.below(writer.isConverged ? 6 : 4);
  if (kind === 0) {
    writer.add('int', `@ssbo_atomic (${buffer}, ${own}, ${data}) (atomic_op=${operation})`);
  }
  if (kind === 1) {
    writer.add('int', `@shared_atomic (${own}, ${data}) (base=0, atomic_op=${operation})`);
  }
  if (kind === 2) {
    writer.add(
      'int',
      `@ssbo_atomic_swap (${buffer}, ${own}, ${writer.masked(3)}, ${data}) (atomic_op=cmpxchg)`,
    );
  }
  if (kind === 3) {
    writer.define(
      '32',
      `@ssbo_atomic (${writer.constant(2)}, ${writer.masked(12)}, ${data}) (atomic_op=iadd)`,
    );
  }
  if (kind < 4) return;
  writer.line(`@store_shared (${data}, ${own}) (base=0, wrmask=x, align_mul=4, align_offset=0)`);
  writer.line(barrier);
  writer.add(
    'int',
    `@load_shared (${offsetOf(writer.masked(3))}) (base=0, align_mul=4, align_offset=0)`,
  );
  writer.line(barrier);
}

function ofStage(writer: Writer) {
  ({ fragment: acrossPixels, compute: acrossWorkgroup, vertex: vector })[writer.stage](writer);
}

/** The commoner kinds are listed more often. */
export const instructionKinds = [
  ...[scalar, scalar, scalar, scalar, scalar, scalar, vector, vector, uniform],
  ...[lookup, lookup, booleans, localArray, otherWidth, ofStage, ofStage, wrappingOffset],
  ...[acrossSubgroup, acrossSubgroup, pairOfHalves, ownWords, ownWords],
];
