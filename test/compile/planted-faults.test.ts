// The comparison of the two interpreters is evidence only if wrong code makes it fail.
import assert from 'node:assert/strict';
import { parseDocument } from '../../server/src/front/text/document';
import { compareInterpreters } from '../support/compare-interpreters';
import { compileAndCompare, example } from '../support/compile';

function verdictAfter(text, plant) {
  const { compilation } = compileAndCompare(text);
  const { instructions } = compilation.code!;
  plant(instructions, (name) => {
    const index = instructions.findIndex(({ operation }) => operation.name === name);
    assert.ok(index >= 0, `the code has no ${name}`);
    return index;
  });
  return compareInterpreters(parseDocument(text).shaders[0], compilation).kind;
}

/** Each round hands the older value on, so the copies at the loop's end must keep their order. */
const delayLine = `// nirls: stage=vertex
  block entry:
  32x4 %in = @load_input (0) (base=0)
  loop {
    block head:
    32 %round = phi entry: 0, latch: %next
    32 %newer = phi entry: %in.x, latch: %next
    32 %older = phi entry: %in.y, latch: %newer
    32 %oldest = phi entry: %in.z, latch: %older
    1 %done = uge %round, 3
    if %done {
      break
    }
    block latch:
    32 %next = iadd %round, 1
  }
  32x3 %all = vec3 %newer, %older, %oldest
  32x3 %out = u2f32 %all
  @store_output (%out, 0) (wrmask=xyz, io location=VARYING_SLOT_POS)`;

describe('the interpreters disagree on', () => {
  it('a swapped texture operand', () => {
    assert.equal(
      verdictAfter(example('spill'), (code, find) => code[find('TEXS')].sources.reverse()),
      'different',
    );
  });

  it('a lost fill', () => {
    assert.equal(
      verdictAfter(example('spill'), (code, find) => {
        // Taking it out would shift the targets of branches, which is another fault.
        const fill = code[find('LDL')];
        fill.operation = { ...fill.operation, execute() {} };
      }),
      'different',
    );
  });

  it('phi copies in the wrong order', () => {
    const verdict = verdictAfter(delayLine, (code, find) => {
      const copies = code
        .slice(find('BRK'), find('BRA'))
        .filter(({ operation }) => operation.name === 'MOV');
      assert.ok(copies.length >= 2);
      const first = code.indexOf(copies[0]);
      copies.toReversed().forEach((copy, at) => (code[first + at] = copy));
    });
    assert.equal(verdict, 'different');
  });
});
