import assert from 'node:assert/strict';
import {
  bitsOf,
  constant,
  isConstant,
  ONES,
  ZERO,
} from '../../server/src/targets/amd/select/words';
import { compileText } from '../support/compile';
import { compute, keep } from './samples';

describe("a constant's word on navi21", () => {
  const edges = [0, 2 ** 28, 2 ** 29, 2 ** 31, -(2 ** 29), -(2 ** 28)];
  const patterns = edges.flatMap((edge) => [edge - 1, edge, edge + 1].map((bits) => bits >>> 0));

  it('gives its bits back, and is a negative integer of 32 bits', () => {
    const words = patterns.map(constant);
    assert.deepEqual(words.map(bitsOf), patterns);
    assert.ok(words.every((word) => isConstant(word) && word === (word | 0)));
  });

  it('is the same for the same bits, signed or not', () => {
    assert.deepEqual(
      patterns.map((bits) => constant(bits | 0)),
      patterns.map(constant),
    );
    assert.deepEqual([constant(0), constant(0xffffffff)], [ZERO, ONES]);
  });

  it('is not kept from one compile to the next', () => {
    const firstWordAfterCompile = (bits: number) => {
      compileText(compute(keep('%id')), { target: 'navi21' });
      return constant(bits);
    };
    assert.equal(firstWordAfterCompile(0x40000001), firstWordAfterCompile(0x40000002));
  });
});
