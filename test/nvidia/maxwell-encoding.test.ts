import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import {
  constantOperand,
  immediateOperand,
  physicalOperand,
} from '../../server/src/machine/operands';
import { ABSOLUTE, NEGATE } from '../../server/src/machine/select/folding';
import { ISETP } from '../../server/src/targets/nvidia/isa/compare';
import { BRA, EXIT } from '../../server/src/targets/nvidia/isa/control';
import { FADD, FFMA, MUFU } from '../../server/src/targets/nvidia/isa/float';
import {
  addGuard,
  create,
  NOT,
  truePredicate,
} from '../../server/src/targets/nvidia/isa/instruction';
import { IADD, MOV } from '../../server/src/targets/nvidia/isa/integer';
import { STL } from '../../server/src/targets/nvidia/isa/memory';
import { checkControls } from '../../server/src/targets/nvidia/maxwell/check-controls';
import { assignControls, NO_BARRIER } from '../../server/src/targets/nvidia/maxwell/controls';
import { encodeInstruction, encodeProgram } from '../../server/src/targets/nvidia/maxwell/encode';
import { compileText, example } from '../support/compile';

const r = (number, modifiers = 0) => physicalOperand(0, number, 1, modifiers);
const p = (number, modifiers = 0) => physicalOperand(1, number, 1, modifiers);
const make = (operation, results, sources, fields = {}) =>
  create(operation, fields, results, sources, 0);
const wordOf = (instruction, index = 0) => encodeInstruction(instruction, index).hex();

describe('Maxwell encoding', () => {
  // Each of these words was decoded by nvdisasm 12.9 as its title.
  const words = {
    'FADD R9, -R7, |R12|': [
      '5c5b000000c70709',
      make(FADD, [r(9)], [r(7, NEGATE), r(12, ABSOLUTE)]),
    ],
    'FADD32I R0, R1, 0.30000001192092895508': [
      '0803e99999a70100',
      make(FADD, [r(0)], [r(1), immediateOperand(0x3e99999a)]),
    ],
    'FFMA R5, R6, R7, -c[0x3][0x24]': [
      '5182038c00970605',
      make(FFMA, [r(5)], [r(6), r(7), constantOperand(3, 0x24, NEGATE)]),
    ],
    '@!P3 IADD R4, R4, -0x10': [
      '3910007fff0b0404',
      addGuard(make(IADD, [r(4)], [r(4), immediateOperand(-16 >>> 0)]), p(3, NOT)),
    ],
    'STL [0x20], R11': [
      'ef5400000207ff0b',
      make(STL, [], [immediateOperand(0), r(11)], { bytes: 4, offset: 0x20 }),
    ],
  };
  for (const [text, [word, instruction]] of Object.entries(words)) {
    it(text, () => assert.equal(wordOf(instruction), word));
  }

  it('counts control words in the distance of a branch', () => {
    assert.equal(wordOf({ ...make(BRA, [], []), target: 0 }, 3), 'e2400ffffd87000f');
  });

  it('refuses what a word cannot hold', () => {
    assert.throws(
      () => wordOf(make(FFMA, [r(0)], [r(1), immediateOperand(0x3e99999a), r(2)])),
      /does not fit/,
    );
    assert.throws(() => wordOf(make(FFMA, [r(0)], [r(1, ABSOLUTE), r(1), r(2)])), /magnitude/);
  });

  it('pads the binary to whole bundles with NOP', () => {
    const binary = Buffer.from(encodeProgram([make(EXIT, [], [])]));
    assert.deepEqual(
      [1, 2, 3].map((at) => binary.readBigUInt64LE(8 * at).toString(16)),
      ['e30000000007000f', '50b0000000070f00', '50b0000000070f00'],
    );
    assert.equal(binary.readBigUInt64LE(0) & 0x1fffffn, 0x7efn);
  });

  it("splits a lookup's word into fields", () => {
    const [{ encoding, operands }] = compileText(example('spill')).result.details.lookups;
    const meaning = (wanted) => encoding?.fields.find(({ name }) => name === wanted)?.meaning;
    assert.deepEqual(['Ra', 'Rb', 'mask', 'opcode'].map(meaning), [
      operands[0].register,
      operands[1].register,
      'RGBA',
      'TEXS',
    ]);
  });

  it('encodes atomics, images, doubles and queries', () => {
    for (const text of readFileSync('test/nvidia/rare-instructions.nir', 'utf8').split(
      /^(?=shader:)/m,
    )) {
      assert.ok(compileText(text).stats.inst > 20);
    }
  });
});

describe('Maxwell control words', () => {
  const code = [
    make(MOV, [r(0)], [immediateOperand(1)]),
    make(MUFU, [r(1)], [r(0)], { mode: 'RCP' }),
    make(MOV, [r(0)], [immediateOperand(2)]),
    make(ISETP, [p(0)], [r(1), r(0), truePredicate()], { compare: 'LT' }),
    addGuard(make(MUFU, [r(2)], [r(2)], { mode: 'RCP' }), p(0)),
    { ...addGuard(make(BRA, [], []), p(0)), target: 4 },
    make(EXIT, [], []),
  ];
  const faultsWith = (index, change) =>
    checkControls(
      code,
      assignControls(code).with(index, { ...assignControls(code)[index], ...change }),
    )
      .map(({ message }) => message)
      .join();

  it('waits out each latency, and no longer', () => {
    assert.deepEqual(
      assignControls(code).map(({ stall }) => stall),
      [6, 2, 6, 13, 2, 13, 15],
    );
    assert.deepEqual(checkControls(code, assignControls(code)), []);
  });
  it('catches a short stall', () =>
    assert.match(faultsWith(0, { stall: 5 }), /reads R0 1 cycles too early/));
  it('catches an early predicate', () => assert.match(faultsWith(3, { stall: 6 }), /reads P0/));
  it('catches a missing wait', () =>
    assert.match(faultsWith(3, { waits: 0 }), /reads R1 without waiting/));
  it('catches a missing barrier', () =>
    assert.match(faultsWith(1, { writeBarrier: NO_BARRIER }), /reads R1/));
  it('catches an overwritten source', () =>
    assert.match(faultsWith(2, { waits: 0 }), /overwrites R0/));
  it('catches a barrier awaited at once', () =>
    assert.match(faultsWith(1, { stall: 1 }), /stalls for 1/));
  it('follows a back edge', () => assert.match(faultsWith(5, { waits: 0 }), /reads R2/));
});
