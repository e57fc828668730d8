import assert from 'node:assert/strict';
import { compileShader } from '../../server/src/compile/compile';
import { diagnosticsOf } from '../../server/src/ide/diagnostics';
import { summarizeFailure } from '../../server/src/ide/explain/failure';
import { inlaysOf } from '../../server/src/ide/inlays';
import { lensesOf, peakChanges } from '../../server/src/ide/lenses';
import { outlineOf } from '../../server/src/ide/outline';
import { emitTokens, tokenModifiers, tokenTypes } from '../../server/src/ide/semantic-tokens';
import { rangeOf } from '../../server/src/ide/text';
import { shaders } from '../figures/shaders';
import { example, tryCompile } from '../support/compile';
import { compiled, fixture, positionOf, textIn } from './fixture';
import { branching, crowded, lookup, plainLookup, unstatedLookup, withHeader } from './shaders';

const everyLine = { first: 0, last: Infinity };
const allKinds = { registers: true, fates: true, demand: true, textures: true };

function diagnosed(text: string, settings = {}) {
  const { syntax, result } = compiled(text, settings);
  const found = diagnosticsOf(syntax, result).map((diagnostic) => ({
    ...diagnostic,
    on: textIn(text, rangeOf(syntax, diagnostic.span)),
  }));
  return {
    result,
    withCode: (code: string) => found.filter((diagnostic) => diagnostic.code === code),
  };
}

/** The text as the editor shows it. */
function shown(text: string, settings = {}, kinds = allKinds) {
  const lines = text.split('\n');
  for (const { position, label } of inlaysOf(
    compiled(text, settings),
    everyLine,
    kinds,
  ).reverse()) {
    const line = lines[position.line];
    lines[position.line] =
      `${line.slice(0, position.character)}«${label}»${line.slice(position.character)}`;
  }
  return lines.join('\n');
}

describe('diagnostics', () => {
  it('marks each spilled value, with its store and reloads', () => {
    const { result, withCode } = diagnosed(crowded(24), { maxRegisters: 16 });
    assert.equal(withCode('spill').length, new Set(result.spills.map(({ line }) => line)).size);
    assert.ok(withCode('spill').length >= 8);
    for (const { on, message, related } of withCode('spill')) {
      assert.match(message, new RegExp(`^${on}\\S* is spilled to local memory`));
      assert.deepEqual(
        [...new Set(related!.map((note) => note.message.split(' ')[0]))],
        ['store', 'reload'],
      );
    }
  });

  it('says how many registers to shed, only where there is a step to gain', () => {
    const { result, withCode } = diagnosed(crowded(34));
    const [{ severity, message }] = withCode('pressure');
    const { gpr, warps } = result.stats!;
    assert.equal(severity, 'information');
    assert.ok(
      message.includes(`Shed ${gpr - 32} registers (${gpr} -> 32) to go from ${warps} to 64 warps`),
      message,
    );
    assert.deepEqual(diagnosed(crowded(8)).withCode('pressure'), []);
  });

  it('says first what ends the spills', () => {
    const pressure = (text, settings) => diagnosed(text, settings).withCode('pressure')[0].message;
    assert.match(
      pressure(crowded(69), { target: 'gk104' }),
      /^Demand peaks here at 70\. To end the spills, shed about 7 registers \(demand 70 -> 63\).* Then shed \d+ registers/,
    );
    assert.match(
      pressure(crowded(24), { target: 'gv100', maxRegisters: 16 }),
      /\(demand 25 -> 14\)/,
    );
    assert.match(pressure(example('last-resort'), {}), /spills/);
  });

  it('names the phi that takes a spilled value over in its slot', () => {
    for (const allocator of ['gcra', 'ssa']) {
      const { withCode } = diagnosed(shaders.get('combiner-26'), { maxRegisters: 16, allocator });
      const messages = withCode('spill').map(({ message }) => message);
      assert.ok(
        messages.some((text) =>
          /^%first(\d+) .* shares its slot with the phi %old\1\.$/.test(text),
        ),
        allocator,
      );
      assert.doesNotMatch(messages.join(), /0 places|never reloaded/);
    }
  });

  it('hints at the rule that refused a scalar form, on a target that has them', () => {
    const text = lookup(plainLookup, 'xz');
    const [{ severity, message, on }] = diagnosed(text).withCode('tex-form');
    assert.deepEqual([severity, on], ['hint', 'tex']);
    assert.match(message, /components xz are used \(mask 5\)/);
    assert.deepEqual(diagnosed(text, { target: 'gk104' }).withCode('tex-form'), []);
    assert.deepEqual(diagnosed(lookup(plainLookup)).withCode('tex-form'), []);
  });

  it('names the readings of an ambiguous texture', () => {
    const [{ message }] = diagnosed(lookup(unstatedLookup)).withCode('ambiguous-texture');
    for (const reading of ['Cube (TEXS.CUBE.LL)', '3D (', '2D array (']) {
      assert.ok(message.includes(reading), message);
    }
  });

  it('tells a lack of candidates from one instruction that is too wide', () => {
    const [stuck] = diagnosed(example('last-resort'), { disable: ['soft-spill'] }).withCode(
      'alloc-failed',
    );
    assert.match(stuck.message, /no viable spill candidates left.* cannot spill: /);
    assert.ok(stuck.related!.length > 0);
    const gradients =
      '(float32)txd %uv (coord), %in.zw (ddx), %in.wz (ddy), 0 (texture), 0 (sampler), 2D';
    const [wide] = diagnosed(lookup(gradients), { maxRegisters: 4 }).withCode('alloc-failed');
    assert.match(wide.message, /one instruction needs \d+ registers, more than the budget of 4/);
    assert.match(wide.on, /txd/);
  });

  it('blames neither an instruction nor the allocator for what the driver sets aside', () => {
    const output =
      '32x4 %in = @load_input (0) (base=0)\n@store_output (%in, 0) (wrmask=xyzw, io location=FRAG_RESULT_DATA0)';
    const message = (settings) => diagnosed(output, settings).withCode('alloc-failed')[0].message;
    assert.match(message({ maxRegisters: 3 }), /driver counts at least 4 registers for any shader/);
    assert.match(
      message({ target: 'gv100', maxRegisters: 5 }),
      /needs 6 registers \(with 2 set aside\), more than the budget of 5/,
    );

    const { result } = tryCompile(output, { target: 'gv100', maxRegisters: 5 });
    assert.match(
      summarizeFailure(result, { ...result.failure!, cause: 'no-candidates' }),
      /demand of 4, with 2 more set aside, exceeds the budget of 5/,
    );
  });

  it('warns that the driver has no last resort', () => {
    assert.match(
      diagnosed(example('last-resort')).withCode('driver-may-fail')[0].message,
      /last resort/,
    );
  });
});

describe('inlays', () => {
  it("gives registers after a name, a lookup's form after its operation, and demand last", () => {
    assert.match(
      shown(lookup(plainLookup)),
      /%texel«R\d\.\.R\d _ _» = \(float32\)tex«TEXS\.2D» .*2D«demand \d+.*»\n/,
    );
  });

  it('says what became of values without a register', () => {
    assert.match(shown(branching), /%unused«dead» = fadd %in.y, 1.0\n.*%dark«P\d»/);
    assert.match(
      shown(crowded(24), { maxRegisters: 16 }),
      /«spilled»[^]*«demand 2\d > 16 \(peak\)»/,
    );
  });

  it('marks demand as over the budget only where it is', () => {
    const page = shown(crowded(24), { maxRegisters: 16 });
    assert.match(page, /«demand 16»\n.*«demand 17 > 16»/);
  });

  it('names the spilled lanes of a vector that keeps others', () => {
    const text = crowded(24)
      .replace('32 %v1 =', '32x2 %pair = @load_ssbo (0, 0)\n32 %v0 = fmul %pair.x, %in.x\n$&')
      .replace('%in.x, 1.5', '%v0, 1.5')
      .replace('%s23, %v24', '%s23, %v24\n32 %sum = fmin %s24, %pair.y')
      .replace('(%s24', '(%sum');
    assert.match(shown(text, { maxRegisters: 16, allocator: 'ssa' }), /%pair«R\d+, y spilled»/);
  });

  it('lets each kind be switched off', () => {
    const text = lookup(plainLookup).replace('32 %sum', '32 %unused = fneg %in.x\n$&');
    const marks = { registers: /«R\d/, fates: /«dead»/, demand: /«demand/, textures: /«TEXS/ };
    for (const off of Object.keys(marks)) {
      const page = shown(text, {}, { ...allKinds, [off]: false });
      for (const [kind, mark] of Object.entries(marks)) {
        assert.equal(mark.test(page), kind !== off, `${kind} without ${off}`);
      }
    }
  });

  it('makes no claim about a fragment', () => {
    assert.doesNotMatch(shown('...\n32 %b = fadd %a, 1.0\n'), /«/);
  });
});

describe('lenses', () => {
  const titles = (text: string, saved?: string) => {
    const before = saved ? compiled(saved).result : null;
    return lensesOf(
      compiled(text).result,
      before ? { target: before.target, stats: before.stats! } : undefined,
    ).map(({ title }) => title);
  };

  it('labels bounds and approximations', () => {
    assert.match(
      titles(crowded(8))[0],
      /^gm107 · \d+ registers · demand \d+ · up to 64 warps · \d+ instructions$/,
    );
    assert.doesNotMatch(titles(example('last-resort'))[0], /up to/);
    assert.match(titles(crowded(8).replace('fmul', 'fmul_acme'))[0], /approximate$/);
  });

  it('shows what changed since the last save', () => {
    assert.match(
      titles(crowded(20), crowded(36))[1],
      /^since saved: 3\d -> 2\d registers, 48 -> 64 warps/,
    );
    assert.equal(titles(crowded(20), crowded(20)).length, 1);
    assert.equal(titles(`// nirls: target=gk104\n${crowded(20)}`, crowded(36)).length, 1);
  });
});

describe('the outline', () => {
  function outline(text: string) {
    const { document } = fixture(text);
    const changes = peakChanges(document, (syntax) => compileShader(syntax));
    return document.shaders.map((syntax) =>
      outlineOf(syntax, compileShader(syntax), changes.get(syntax)),
    );
  }

  it('nests functions and ifs under their shader', () => {
    const [
      {
        name,
        detail,
        children: [main],
      },
    ] = outline(branching);
    assert.deepEqual(
      [name, main.name, main.children[0].name],
      ['branching (fragment)', 'main', 'if %dark'],
    );
    assert.match(detail, /registers/);
  });

  it('names each dump of a log by its pass, and shows where the peak changed', () => {
    const dump = (pass: string, count: number) => `${pass}\n${withHeader('a', crowded(count))}`;
    const entries = outline(
      dump('nir_copy_prop', 12) + dump('nir_opt_cse', 12) + dump('nir_opt_dce', 9),
    );
    assert.deepEqual(
      entries.map(({ name }) => name.split(':')[0]),
      ['nir_copy_prop', 'nir_opt_cse', 'nir_opt_dce'],
    );
    assert.deepEqual(
      entries.map(({ detail }) => /^peak \d+ -> \d+/.exec(detail)?.[0]),
      [undefined, undefined, 'peak 13 -> 10'],
    );
  });

  it('does not compare the peaks of two programs that share a name', () => {
    const dump = (hash: string, count: number) =>
      `nir_opt_cse\n${withHeader('a', crowded(count)).replace('\n', `\nsource_blake3: {${hash}}\n`)}`;
    assert.deepEqual(
      outline(dump('0x1', 12) + dump('0x2', 6) + dump('0x1', 9)).map(
        ({ detail }) => /^peak \d+ -> \d+/.exec(detail)?.[0],
      ),
      [undefined, undefined, 'peak 13 -> 10'],
    );
  });
});

describe('semantic tokens', () => {
  it('marks the keyword after a divergence mark', () => {
    const { syntax } = fixture('con block b0:\ndiv loop {\n  break\n}');
    const keywords = [];
    emitTokens(syntax, undefined, everyLine, (line, start, length, type) => {
      if (tokenTypes[type] === 'keyword') {
        keywords.push(syntax.lineText(line).slice(start, start + length));
      }
    });
    assert.deepEqual(keywords, ['block', 'loop', 'break']);
  });

  it('marks spilled values wherever they occur, and dead ones', () => {
    const text = crowded(24).replace('32 %s0', '32 %unused = fneg %in.x\n$&');
    const { syntax, result } = compiled(text, { maxRegisters: 16 });
    const marked = { spilled: [] as number[], dead: [] as number[] };
    emitTokens(syntax, result, everyLine, (line, _start, _length, _type, modifiers) => {
      for (const mark of ['spilled', 'dead'] as const) {
        if (modifiers & (1 << tokenModifiers.indexOf(mark))) marked[mark].push(line);
      }
    });
    assert.deepEqual(marked.dead, [positionOf(text, '%unused').line]);
    for (const { line, reloads } of result.spills) {
      assert.ok(marked.spilled.includes(line) && marked.spilled.includes(reloads[0].line));
    }
  });
});
