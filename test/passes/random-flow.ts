/** Random shaders that use every kind of jump, with variables, registers, arrays and a call. */
import fc from 'fast-check';

const slots = ['a', 'b', 'c'];
const slot = fc.constantFrom(...slots);
const small = fc.nat(7);

const { statements } = fc.letrec((tie) => ({
  statements: fc.array(tie('statement'), { maxLength: 4 }),
  statement: fc.oneof(
    { maxDepth: 3, depthSize: 'large' },
    fc.record({
      kind: fc.constantFrom(
        'mix',
        'mix',
        'register',
        'array',
        'boolean',
        'store',
        'output',
        'call',
      ),
      to: slot,
      from: slot,
      number: small,
    }),
    fc.record({
      kind: fc.constant('if'),
      from: slot,
      number: small,
      arms: fc.tuple(tie('arm'), tie('arm')),
    }),
    fc.record({ kind: fc.constant('loop'), body: tie('arm'), construct: fc.boolean(), to: slot }),
  ),
  arm: fc.record({
    statements: tie('statements'),
    jump: fc.constantFrom(
      null,
      null,
      null,
      null,
      'break',
      'continue',
      'continue',
      'return',
      'halt',
    ),
  }),
}));

export const randomFlow = fc.tuple(statements, statements).map(([main, helper]) => {
  const writer = new Writer();
  return [
    'shader: MESA_SHADER_VERTEX',
    ...slots.map((name) => `decl_var INTERP_MODE_NONE uint ${name}`),
    'decl_var INTERP_MODE_NONE uint[4] table',
    'decl_function helper (0 params)',
    'decl_function main (0 params) (entrypoint)',
    ...writer.body('helper', helper),
    ...writer.body('main', main),
    '',
  ].join('\n');
});

class Writer {
  lines = [];
  count = 0;
  owner = '';
  register = '';
  /** Values that dominate the current point, so that later code can read them across jumps. */
  scope = [];

  body(name, statements) {
    this.owner = name;
    this.lines = [`impl ${name} {`];
    const shape = 'num_components=2, num_array_elems=0, bit_size=32, divergent=1';
    this.register = this.define('32', `@decl_reg () (${shape})`);
    this.scope = [this.define('32', '@load_input (0) (base=0, component=0)')];
    const zeros = this.define('32x2', 'vec2 0, 0');
    this.lines.push(`@store_reg (${zeros}, ${this.register}) (base=0, wrmask=xy)`);
    for (const each of name === 'main' ? slots : []) this.write(each, this.recent(0));
    this.statements(statements, false);
    for (const each of slots) this.store(each, slots.indexOf(each));
    return [...this.lines, '}'];
  }

  define(type, text) {
    this.lines.push(`${type} %${this.count} = ${text}`);
    return `%${this.count++}`;
  }

  recent(number) {
    return this.scope.at(-1 - (number % this.scope.length));
  }

  deref(name) {
    return this.define('32', `deref_var &${name} (shader_temp uint)`);
  }

  read(name) {
    return this.define('32', `@load_deref (${this.deref(name)})`);
  }

  write(name, value) {
    this.lines.push(`@store_deref (${this.deref(name)}, ${value}) (wrmask=x)`);
  }

  store(name, place) {
    const offset = this.define('32', `ishl ${this.define('32', '@load_vertex_id')}, 6`);
    const at = this.define('32', `iadd ${offset}, ${4 * place}`);
    this.lines.push(`@store_ssbo (${this.read(name)}, 0, ${at}) (wrmask=x)`);
  }

  element(index) {
    const table = this.define('32', 'deref_var &table (shader_temp uint[4])');
    const inBounds = this.define('32', `iand ${index}, 3`);
    return this.define('32', `deref_array &(*${table})[${inBounds}] (shader_temp uint)`);
  }

  test(name, bit) {
    return this.define(
      '32',
      `ine32 ${this.define('32', `iand ${this.read(name)}, ${1 << bit}`)}, 0`,
    );
  }

  statements(statements, inLoop) {
    for (const each of statements) this[`${each.kind}Statement`](each, inLoop);
  }

  arm({ statements, jump }, inLoop) {
    const { length } = this.scope;
    this.statements(statements, inLoop);
    if (jump && (inLoop || jump === 'return' || jump === 'halt')) this.lines.push(jump);
    this.scope.length = length;
  }

  mixStatement({ to, from, number }) {
    const product = this.define('32', `imul ${this.read(from)}, ${2 * number + 77}`);
    this.scope.push(this.define('32', `iadd ${product}, ${this.recent(number)}`));
    this.write(to, this.recent(0));
  }

  registerStatement({ to, from, number }) {
    const pair = this.define('32x2', `vec2 ${this.read(from)}, ${this.recent(number)}`);
    const mask = ['x', 'y', 'xy'][number % 3];
    this.lines.push(`@store_reg (${pair}, ${this.register}) (base=0, wrmask=${mask})`);
    const whole = this.define('32x2', `@load_reg (${this.register}) (base=0)`);
    this.write(to, this.define('32', `iadd ${whole}.x, ${whole}.y`));
  }

  arrayStatement({ to, from, number }) {
    this.lines.push(
      `@store_deref (${this.element(this.read(from))}, ${this.recent(number)}) (wrmask=x)`,
    );
    this.write(to, this.define('32', `@load_deref (${this.element(this.read(to))})`));
  }

  /** Leaves a boolean in a variable, where it meets integers and other booleans in phis. */
  booleanStatement({ to, from, number }) {
    const operation = ['iand', 'ior', 'ixor'][number % 3];
    const other = number < 4 ? this.test(to, number) : this.read(to);
    this.write(to, this.define('32', `${operation} ${this.test(from, number)}, ${other}`));
  }

  storeStatement({ from, number }) {
    this.store(from, 3 + number);
  }

  outputStatement({ from, number }) {
    const indices = `base=0, wrmask=x, component=${number % 4}, io location=VARYING_SLOT_VAR0 slots=2`;
    const offset = number < 6 ? number % 2 : this.define('32', `iand ${this.recent(0)}, 1`);
    this.lines.push(`@store_output (${this.read(from)}, ${offset}) (${indices})`);
  }

  callStatement() {
    if (this.owner === 'main') this.lines.push('call helper');
  }

  ifStatement({ from, number, arms }, inLoop) {
    this.lines.push(`if ${number === 7 ? this.read(from) : this.test(from, number)} {`);
    this.arm(arms[0], inLoop);
    this.lines.push('} else {');
    this.arm(arms[1], inLoop);
    this.lines.push('}');
  }

  loopStatement({ body, construct, to }) {
    const shape = 'num_components=1, num_array_elems=0, bit_size=32, divergent=1';
    const trips = this.define('32', `@decl_reg () (${shape})`);
    this.lines.push(`@store_reg (0, ${trips}) (base=0, wrmask=x)`, 'loop {');
    const next = this.define('32', `iadd ${this.define('32', `@load_reg (${trips}) (base=0)`)}, 1`);
    this.lines.push(`@store_reg (${next}, ${trips}) (base=0, wrmask=x)`);
    this.lines.push(`if ${this.define('1', `ult 3, ${next}`)} {`, 'break', '}');
    this.scope.push(next);
    this.arm(body, true);
    if (construct) {
      this.lines.push('} continue {');
      this.write(to, this.define('32', `iadd ${this.read(to)}, ${next}`));
    }
    this.lines.push('}');
  }
}
