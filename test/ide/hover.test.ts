import assert from 'node:assert/strict';
import { compileShader } from '../../server/src/compile/compile';
import type { Details } from '../../server/src/compile/result';
import { linksIn, markdown } from '../../server/src/ide/explain/markdown';
import { code, paragraph, plainText, table } from '../../server/src/ide/explain/prose';
import { explainShader } from '../../server/src/ide/explain/shader';
import { hoverAt } from '../../server/src/ide/hover';
import { combiner } from '../figures/shaders';
import { nirls } from '../support/command';
import { example } from '../support/compile';
import { at, compiled, positionOf } from './fixture';
import { branching, crowded, input, lookup, output, plainLookup } from './shaders';

function hover(marked: string, settings = {}, recorded: Partial<Details> = {}) {
  const { syntax, result, line, character } = compiled(marked, settings);
  const found = hoverAt(
    {
      syntax,
      result: { ...result, details: result.details && { ...result.details, ...recorded } },
    },
    line,
    character,
  );
  return found ? plainText(found.passages, syntax.firstLine) : '';
}

function explained(text: string, settings = {}, extras = {}) {
  const { syntax, result } = compiled(text, settings);
  return { result, text: explainShader(syntax, result, extras) };
}

const lineOf = (text: string, piece: string) => `line ${positionOf(text, piece).line + 1}`;

describe('hovers', () => {
  it("gives a value's definition, register, live range and uses", () => {
    const text = hover(branching.replace('fcos %gain', 'fcos ‸%gain'));
    assert.match(
      text,
      /^32 %gain = fmul %in.x, 2.0\n {2}- In R\d+, live from line 9 to line 1\d\./,
    );
    assert.match(text, /3 uses, at line 11, line 14 and line 17\./);
  });

  it('keeps a value that the next round of a loop reads live to the end of the loop', () => {
    const text = `${input}
32 %‸limit = fsin %in.x
loop {
32 %now = @load_ssbo (0, 0)
1 %done = flt %now, %limit
if %done {
break
}
32 %more = fadd %now, 1.0
@store_ssbo (%more, 0, 0)
}`;
    assert.match(hover(text), /live from line 3 to line 1[12]\./);
  });

  it('calls a peak over the budget only where it is', () => {
    const { peak } = compiled(crowded(20)).result.pressure!;
    const relation = (maxRegisters) =>
      /(\w+) the budget/.exec(
        explained(crowded(20), { maxRegisters }).text.split('Peak demand')[1],
      )![1];
    assert.deepEqual([relation(peak), relation(peak - 1)], ['within', 'over']);
  });

  it('gives components their own live ranges', () => {
    const text = example('texture-forms');
    const until = (piece) => `live from ${lineOf(text, '%a =')} to ${lineOf(text, piece)}.`;
    const facts = hover(at(text, '%a =')).split('\n');
    assert.ok(facts.find((fact) => fact.includes('.x: In R')).endsWith(until('%red =')));
    assert.ok(facts.find((fact) => fact.includes('.w: In R')).endsWith(until('%c =')));
  });

  it("gives a spill's slot, sites and reason", () => {
    const { result } = compiled(crowded(24), { maxRegisters: 16 });
    const { line, slot, reloads } = result.spills.find((spill) => spill.line > 1)!;
    const text = hover(at(crowded(24), `%v${line - 1} =`), { maxRegisters: 16 });
    assert.ok(text.includes(`local memory (offset 0x${slot.toString(16)})`), text);
    assert.ok(text.includes(`Stored at line ${line + 1}.`), text);
    assert.ok(text.includes(`Reloaded at line ${reloads[0].line + 1}.`), text);
    assert.match(text, /weight over degree.*runner-up, %/);
  });

  it("gives a lookup's form, operands and mask, or the rule that refused it", () => {
    const scalar = hover(at(lookup(plainLookup), 'tex %uv'));
    assert.match(
      scalar,
      /TEXS\.2D, a scalar form\n.*Reads s in R\d+ and t in R\d+\.\n.*Writes xy \(write mask 0x3\)/,
    );
    assert.match(
      hover(at(lookup(plainLookup, 'yz'), 'tex %uv')),
      /Not a scalar form: components yz/,
    );
  });

  it("splits a lookup's word into fields", () => {
    assert.match(
      hover(at(lookup(plainLookup), 'tex %uv')),
      /Encoded as 0xd[89][\da-f]{14}: Rd \(0-7\) R\d+ · Ra \(8-15\) /,
    );
  });

  it('says where code motion put a value', () => {
    const text = example('code-motion');
    assert.ok(
      hover(at(text, '%scale =')).includes(`hoisted out of the loop at ${lineOf(text, 'loop {')}`),
    );
    assert.ok(
      hover(at(text, '%tint =')).includes(`moved into the if at ${lineOf(text, 'if %dark')}`),
    );
  });

  it('words folding, limits and ties', () => {
    const marked = at(crowded(2), '%v1 =');
    const vec = { origin: 2, partner: 5, register: 'r3' };
    const recorded = (extra: Partial<Details>) => hover(marked, {}, extra);
    assert.match(
      recorded({ decisions: [{ kind: 'vec-folded', mask: 3, ...vec }] }),
      /folded into r3\.xy/,
    );
    const refusal = { reason: 'register-read', obstacle: 3 } as const;
    assert.match(
      recorded({ decisions: [{ kind: 'vec-not-folded', ...refusal, ...vec }] }),
      /not folded: line 4 reads r3/,
    );
    const limit = {
      line: 2,
      component: 0,
      lastRegister: 'R63',
      reason: 'immediate',
      causeLine: 5,
    } as const;
    assert.match(recorded({ limits: [limit] }), /up to R63: it meets an immediate at line 6/);
    assert.match(
      recorded({ ties: [{ line: 2, extra: 1 }] }),
      /tied operand that stays live.*adds 1 register/,
    );
  });

  it('helps with operations and names while the shader has errors', () => {
    const broken = branching.replace('%in.y', '%missing');
    assert.match(hover(at(broken, 'fsin')), /^fsin a: float -> float: /);
    assert.match(hover(at(broken, '%missing')), /^%missing is not defined\./);
    assert.match(hover('...\n32 %b = fadd ‸%a, 1.0\n'), /defined outside this fragment/);
  });
});

describe('explanations', () => {
  it('lists what is live at the peak, furthest next use first', () => {
    const rows = explained(crowded(6)).text.match(/^ {2}%.*/gm)!;
    assert.equal(rows.length, 7);
    assert.match(rows[0], /%v6 +1 +line 8 +line 15 /);
  });

  it('sets apart the values that only pass through a loop', () => {
    const { text } = explained(`block b0:
${input}
32 %later = fsin %in.y
loop {
  block b1:
  32 %x = phi b0: %in.x, b2: %next
  1 %done = flt 8.0, %x
  if %done {
    break
  }
  block b2:
  32 %a = fsin %x
  32 %b = fcos %x
  32 %c = fexp2 %x
  32 %d = flog2 %x
  32 %e = ffma %a, %b, %c
  32 %next = fmax %e, %d
}
32 %sum = fadd %x, %later
${output('%sum')}`);
    assert.match(text, /Only passing through the loop.*\(1 register\):\n.*\n {2}%later /);
  });

  it('itemises the gap so that it adds up', () => {
    for (const [shader, target] of [
      [example('spill'), 'gk104'],
      [example('texture-forms'), 'gv100'],
    ]) {
      const { result, text } = explained(shader.replace('target=gm107', ''), { target });
      const items = text.match(/^ {2}[+-]?\d+(?= {2})/gm)!.map(Number);
      assert.ok(items.length > 1, text);
      assert.equal(
        items.reduce((sum, item) => sum + item),
        result.stats!.gpr,
      );
    }
  });

  it('claims of a failure only what was tried, since a lower budget may work', () => {
    const overrides = { target: 'gk104', disable: ['gcm', 'soft-spill', 'retry'] };
    const { syntax, result } = compiled(combiner(64), overrides);
    assert.equal(result.failure.cause, 'out-of-rounds');
    const { explanation } = nirls(
      [
        'compile',
        '-',
        '--explain',
        '--json',
        '--target',
        'gk104',
        '--disable',
        overrides.disable.join(),
      ],
      { input: combiner(64) },
    ).records()[0];
    assert.doesNotMatch(explanation, /cannot spill|No budget/);
    assert.match(explanation, /left without a register in the last round/);
    const [, budget] = /The lower budget of (\d+) works/.exec(explanation);
    const lowered = compileShader(syntax, {
      overrides: { ...overrides, maxRegisters: Number(budget) },
    });
    assert.equal(lowered.status, 'ok');
  });

  it('blames the demand or the allocator for a failure, and gives the smallest budget', () => {
    const { text } = explained(
      example('last-resort'),
      { disable: ['soft-spill'] },
      { budgets: { tried: [9, 10, 11], working: 11 } },
    );
    assert.match(text, /The demand of \d+ (exceeds|fits) the budget of \d+ \(set by max-regs\)/);
    assert.match(
      text,
      /Tried 3 other budgets \(from 9 to 11\)\. Of those, the smallest budget that works is 11\./,
    );
  });
});

describe('Markdown', () => {
  const place = { uri: 'file:///a (1).nir', firstLine: 10 };

  it("keeps the user's text as text", () => {
    const text = '[x](command:run) <b>*a*</b> $(bug) https://a.example';
    assert.equal(
      markdown([paragraph([text])], linksIn(place)),
      String.raw`\[x\](command:run) \<b\>\*a\*\</b\> \$(bug) https\://a.example`,
    );
    assert.equal(
      markdown([paragraph([code('a` [x](y) ``b')])], linksIn(place)),
      '``` a` [x](y) ``b ```',
    );
  });

  it('pads the cells of a table by what is shown of them', () => {
    const rows = [
      [[code('%luma', 2)], ['4']],
      [['%a'], ['16']],
    ];
    assert.deepEqual(
      markdown([table(['A', 'B'], rows)], linksIn({ uri: 'u', firstLine: 0 })).split('\n'),
      [
        '| A&emsp;&emsp;   | B&emsp;&emsp; |',
        '| :---- | :-- |',
        '| [`%luma`](u#L3) | 4   |',
        '| %a    | 16  |',
      ],
    );
  });

  it('links a name to its line in the file', () => {
    assert.equal(
      markdown([paragraph([code('%a', 2)])], linksIn(place)),
      '[`%a`](file:///a%20%281%29.nir#L13)',
    );
  });
});
