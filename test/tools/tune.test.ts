import assert from 'node:assert/strict';
import { compileShader } from '../../server/src/compile/compile';
import { parseDocument } from '../../server/src/front/text/document';
import { Arranger } from '../../server/src/ide/tune/arrange';
import { rewrite } from '../../server/src/ide/tune/rewrite';
import { findSteps } from '../../server/src/ide/tune/steps';
import { sharedClient } from '../lsp/client';
import { nirls } from '../support/command';
import { example } from '../support/compile';
import { shaderFrom } from '../support/nir';

const tuned = (input: string, ...flags: string[]) => nirls(['tune', '-', ...flags], { input });
const statsOf = (text: string, overrides = {}) =>
  compileShader(parseDocument(text).shaders[0], { overrides }).stats!;
const sorted = (text: string) => text.split('\n').sort();

/** All the lookups come first, and each is used once. */
function eager(count: number) {
  const each = (line: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => line(index));
  return [
    '32x4 %sum0 = @load_input (0) (base=0)',
    ...each(
      (index) =>
        `32x4 %texel${index} = (float32)txl %sum0.xy (coord), 0.0 (lod), ${index} (texture), 0 (sampler), 2D`,
    ),
    ...each((index) => `32x4 %sum${index + 1} = fmul %sum${index}, %texel${index}`),
    `@store_output (%sum${count}, 0) (wrmask=xyzw, io location=FRAG_RESULT_DATA0)`,
    '',
  ].join('\n');
}

describe('tune', () => {
  it('ends the spills by the one move that it takes, which carries its comments', () => {
    const input = example('spill').replace(/^.*%snow =.*$/m, '// The far layer.\n$& // white');
    const { stdout, stderr, status } = tuned(input);
    assert.deepEqual([status, sorted(stdout), statsOf(stdout).spills], [0, sorted(input), 0]);
    assert.match(stdout, /%lit = .*\n\/\/ The far layer\.\n.*%snow = .* \/\/ white\n/);
    assert.match(
      stderr,
      /reached no spills: move 1 instruction\n.*before: .* [1-9]\d* spills and fills\n.*after: .* 0 spills and fills\n$/,
    );
  });

  it('goes to the next step of occupancy, and no further', () => {
    const steps = compileShader(parseDocument(eager(12)).shaders[0]).pressure!.occupancySteps.map(
      ({ warps }) => warps,
    );
    const [before, after] = [eager(12), tuned(eager(12)).stdout].map((text) => statsOf(text).warps);
    assert.ok(steps.indexOf(before) > 1);
    assert.equal(steps.indexOf(after), steps.indexOf(before) - 1);
  });

  it('works under the flags, and keeps the line endings', () => {
    const { stdout } = tuned(
      eager(12).replaceAll('\n', '\r\n'),
      '--target',
      'navi21',
      '--max-regs',
      '24',
    );
    assert.equal(statsOf(stdout, { target: 'navi21', maxRegisters: 24 }).spills, 0);
    assert.doesNotMatch(stdout, /[^\r]\n/);
  });

  it('sinks a value into the arm that needs it, with its indentation', () => {
    const each = (line: (index: number) => string) =>
      Array.from({ length: 12 }, (_, index) => line(index)).join('\n');
    const input = `32 %sum0 = @load_input (0) (base=0)
${each((index) => `32 %wave${index} = fpow %sum0, ${index}.7`)}
1 %isLit = flt %sum0, 0.5
if %isLit {
${each((index) => `  32 %sum${index + 1} = ffma %sum${index}, %wave${index}, %sum0`)}
  @store_output (%sum12, 0) (wrmask=x, io location=FRAG_RESULT_DATA0)
}
`;
    const { stdout } = tuned(input, '--max-regs', '8');
    assert.match(stdout, /if %isLit \{\n[^]*^ {2}32 %wave/m);
    assert.deepEqual(
      [input, stdout].map((text) => statsOf(text, { maxRegisters: 8 }).spills > 0),
      [true, false],
    );
  });

  it('remakes a value where that pays, and not where the compiler would undo it', () => {
    const input = `
32x4 %far = @load_input (0) (base=1)
32x4 %a = fsin %far
32x4 %b = (float32)txl %a.xy (coord), %a.z (lod), 0 (texture), 0 (sampler), 2D
32x4 %c = (float32)txl %b.xy (coord), %a.w (lod), 1 (texture), 0 (sampler), 2D
32x4 %d = ffma %a, %b, %c
32x4 %e = fmul %d, %far
@store_output (%e, 0) (wrmask=xyzw, io location=FRAG_RESULT_DATA0)
`;
    const apart = tuned(input, '--max-regs', '14', '--disable', 'cse,machine-cse');
    assert.match(apart.stderr, /reached no spills: .*remake 1 value/);
    assert.match(apart.stdout, /%far_2 = @load_input.*\n.*fmul %d, %far_2/);
    assert.doesNotMatch(tuned(input, '--max-regs', '14').stdout, /%far_2/);
  });

  it('prints the input when there is nothing to gain', () => {
    for (const [input, flags, reason] of [
      [eager(1), [], /does not spill/],
      [example('spill'), ['--max-regs', '4'], /no order that was tried/],
    ] as const) {
      const once = tuned(tuned(input, ...flags).stdout, ...flags).stdout;
      const { stdout, stderr, status } = tuned(once, ...flags);
      assert.deepEqual([stdout, status], [once, 0]);
      assert.match(stderr, reason);
    }
  });

  it('tunes each shader of a log, and leaves the rest of it alone', () => {
    const shader = (name: string) =>
      `shader: MESA_SHADER_FRAGMENT\nname: ${name}\nimpl main {\n${eager(5)}}\n`;
    const input = `starting\n// nirls: max-regs=16\n${shader('one')}between\n${shader('two')}`;
    const spillsIn = (text: string) =>
      parseDocument(text).shaders.map((syntax) => compileShader(syntax).stats!.spills > 0);
    assert.deepEqual(
      [spillsIn(tuned(input).stdout), sorted(tuned(input).stdout)],
      [[false, false], sorted(input)],
    );
    assert.deepEqual(spillsIn(tuned(input, '--shader', '1').stdout), [true, false]);
  });

  it('refuses a shader with errors, and GLSL', () => {
    const broken = tuned('32 %a = fadd %b, 1.0\n');
    assert.deepEqual([broken.status, /undefined-value/.test(broken.stderr)], [1, true]);
    assert.match(nirls(['tune', 'examples/blur.frag']).stderr, /only NIR/);
  });

  it('is what --explain consults about the risk in the driver', () => {
    const explained = (input: string) =>
      nirls(['compile', '-', '--explain', '--target', 'gk104'], { input }).stdout;
    assert.match(
      explained(eager(20)),
      /Tuning removes this risk: nirls tune takes the demand from \d+ to \d+/,
    );
    const twice = eager(20).replace(
      /^@store_output \(%sum20/m,
      () =>
        `${Array.from({ length: 20 }, (_, at) => `32x4 %sum${at + 21} = fadd %sum${at + 20}, %texel${at}\n`).join('')}@store_output (%sum40`,
    );
    assert.match(
      explained(twice.replaceAll(/%sum0\.xy/g, (_, at) => `%sum0.${at % 2 ? 'xy' : 'zw'}`)),
      /Tuning does not remove this risk/,
    );
    assert.doesNotMatch(explained(eager(2)), /Tuning/);
  });

  describe('in the editor', () => {
    const holder = sharedClient();
    it('is a code action that gives the same text', async () => {
      const input = `// nirls: max-regs=16\n${eager(6)}`;
      const editor = holder.client.open(input);
      const { range } = (await editor.diagnostics()).find(({ code }) => code === 'pressure')!;
      const action = (await editor.fixes(range.start)).find(({ title }) =>
        title.startsWith('Tune'),
      )!;
      assert.match(
        action.title,
        /^Tune the order \(move \d+ instructions\): .*\d+ -> 0 spills and fills/,
      );
      editor.apply(action.edit!.changes![editor.uri]);
      assert.equal(editor.text, tuned(input).stdout);
    });
  });

  describe('never moves', () => {
    /** Asks for every instruction as late as it can go, and `%x` last of all. */
    function delayed(body: string) {
      const text = `32x4 %in = @load_input (0) (base=0)\n1 %c = flt %in.x, %in.y\n${body.replaceAll('; ', '\n')}`;
      const [syntax] = parseDocument(text).shaders;
      const steps = findSteps(syntax, shaderFrom(text));
      const arranger = new Arranger(steps, () => true);
      const blocks = arranger.chooseBlocks(() => true);
      const moved = steps.filter(({ line }) => syntax.lineText(line).includes('%x ='));
      const plan = new Map(
        moved.map((step) => [step, { sinks: true, block: blocks[step.index], order: 1e6 }]),
      );
      return rewrite(syntax, steps, arranger.arrange(plan)).lines.slice(2).join('; ');
    }
    const store = '@store_ssbo (%in.x, 0, 0) (wrmask=x)';
    const use = '@store_output (%x.x, 0) (wrmask=x, io location=FRAG_RESULT_DATA0)';
    const lookup = (name: string) =>
      `32x4 %x = (float32)${name} %in.xy (coord), ${name === 'txl' ? '0.0 (lod), ' : ''}0 (texture), 0 (sampler), 2D`;
    const cases = {
      'a load past a store': `32 %x = @load_ssbo (0, 0); ${store}; ${use}`,
      'a load into an if': `32 %x = @load_ssbo (0, 0); if %c {; ${use}; }`,
      'a derivative past a discard': `32 %x = @ddx (%in.x); @terminate_if (%c); ${use}`,
      'a lookup with derivatives into an if': `${lookup('tex')}; if %c {; ${use}; }`,
      'a lookup into an if, where the shader writes memory': `${lookup('txl')}; ${store}; if %c {; ${use}; }`,
      'a value into a loop': `32 %x = fsin %in.x; loop {; ${use}; break; }`,
      'a value out of its loop': `loop {; 32 %x = fsin %in.x; break; }; ${use}`,
      'a value into one arm when both need it': `32 %x = fsin %in.x; if %c {; ${use}; } else {; ${use}; }`,
      'a read of a register past its write': `32 %r = @decl_reg (num_components=1, bit_size=32); 32 %x = @load_reg (%r); @store_reg (%in.x, %r); ${use}`,
      'a line of a block that ends a string of C++': `32 %x = fsin %in.x; ${store}; ${use})"`,
    };
    for (const [name, body] of Object.entries(cases)) {
      it(name, () => assert.equal(delayed(body), body));
    }

    it('half of a comment that spans two lines', () => {
      const commented = '32 %x = fsin %in.x /* one; two */';
      assert.equal(delayed(`${commented}; ${store}; ${use}`), `${store}; ${commented}; ${use}`);
    });

    it('though it moves what is free to', () => {
      assert.equal(
        delayed(`32 %x = fsin %in.x; ${store}; ${use}`),
        `${store}; 32 %x = fsin %in.x; ${use}`,
      );
      assert.equal(
        delayed(`${lookup('txl')}; if %c {; ${use}; }`),
        `if %c {; ${lookup('txl')}; ${use}; }`,
      );
    });
  });
});
