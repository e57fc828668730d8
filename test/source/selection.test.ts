/** What the driver does in one instruction, or none, takes no more here. */
import assert from 'node:assert/strict';
import { selected } from './support';

describe('a bit field', () => {
  const fieldOf = (value, count) =>
    selected(/^v_(bfe|not|ashr)/, `outs[i] = uint(bitfieldExtract(${value}, int(i), ${count}));`);

  it('of a computed length is one extract', () => {
    assert.deepEqual(fieldOf('ins[i]', 'int(i) * 9'), ['v_bfe_u32']);
  });

  it('with a sign is one extract', () => {
    assert.deepEqual(fieldOf('int(ins[i])', '5'), ['v_bfe_i32']);
  });

  it('of a whole word is no extract, whose count would wrap', () => {
    assert.deepEqual(fieldOf('int(ins[i])', '32'), ['v_ashrrev_i32']);
  });
});

describe('the else arm of a divergent if', () => {
  const skipsIn = (body) => selected(/^s_cbranch_execz/, body).length;

  it('is not skipped by a branch when it is empty', () => {
    assert.equal(skipsIn('if (i > 1u) outs[i] = 1;'), 1);
  });

  it('is skipped when it stores', () => {
    assert.equal(skipsIn('if (i > 1u) outs[i] = 1; else outs[8 + i] = 2;'), 2);
  });

  it('is skipped when it gives many phis their values', () => {
    const each = (statement) => `[[unroll]] for (uint k = 0; k < 20; k++) ${statement};`;
    const body = `uint a[20]; ${each('a[k] = i')} if (i > 1u) { ${each('a[k] = outs[i + 4 * k]')} }
      ${each('outs[i + 4 * k] = a[k] + 1u')}`;
    assert.equal(skipsIn(body), 2);
  });
});

describe('a constant in an index from an address', () => {
  const pointer = `layout(buffer_reference) buffer Words { uint words[]; };
    layout(push_constant) uniform Push { Words pointer; };`;
  const codeFor = (words) =>
    selected(/add/, `outs[i] = pointer.words[i + ${words}];`, pointer).join(' ');

  it("goes into the instruction's offset if it fits", () => assert.equal(codeFor(511), ''));
  it('stays in the 32-bit index otherwise', () => assert.equal(codeFor(512), 'v_add_nc_u32'));
});
