import assert from 'node:assert/strict';
import { plainText } from '../../server/src/ide/explain/prose';
import { hoverAt } from '../../server/src/ide/hover';
import { inlaysOf } from '../../server/src/ide/inlays';
import { at, compiled, positionOf } from './fixture';

/** The first call runs with a vector live around it, and the second with nothing. */
const calledTwice = `decl_function wave (1 params)
decl_function main (0 params) (entrypoint)
impl wave {
  32 %angle = @load_param (param_idx=0)
  32 %sine = fsin %angle
  @store_shared (%sine, 0) (wrmask=x)
}
impl main {
  32x4 %in = @load_shared (16)
  32 %first = @load_shared (32)
  call wave %first
  @store_shared (%in, 48) (wrmask=xyzw)
  32 %second = @load_shared (64)
  call wave %second
}`;

function labelsAt(text, piece) {
  const { line } = positionOf(text, piece);
  const kinds = { registers: true, fates: true, demand: true, textures: true };
  return inlaysOf(compiled(text), { first: line, last: line }, kinds).map(({ label }) => label);
}

function hover(text, piece) {
  const { syntax, result, line, character } = compiled(at(text, piece));
  return plainText(hoverAt({ syntax, result }, line, character).passages, syntax.firstLine);
}

describe('inlined code', () => {
  it('shows the register of each copy of a value, in the order of the calls', () => {
    assert.equal(labelsAt(calledTwice, '%sine =')[0], 'R4 | R0');
  });

  it('shows a register once when the copies agree', () => {
    const alike = calledTwice.replace(/.*%in\b.*\n/g, '');
    assert.equal(labelsAt(alike, '%sine =')[0], 'R0');
  });

  it('gives each call the demand of its own copy', () => {
    assert.deepEqual(
      ['call wave %first', 'call wave %second'].map((call) => labelsAt(calledTwice, call)),
      [['demand 5'], ['demand 1']],
    );
  });

  it('names the call that each copy came through', () => {
    const text = hover(calledTwice, '%sine =');
    assert.match(text, /Through the call at line 11.*R4/);
    assert.match(text, /Through the call at line 14.*R0/);
  });
});
