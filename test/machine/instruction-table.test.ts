import assert from 'node:assert/strict';
import { createInstruction, createProgram } from '../../server/src/machine/create';
import {
  constantOperand,
  immediateOperand,
  physicalOperand,
  tupleOperand,
  valueOperand,
} from '../../server/src/machine/operands';
import { PADDING } from '../../server/src/machine/program';
import { toy, toyFile } from '../support/toy-target';

function setUp() {
  // Room for one instruction, so that every test makes the arrays grow.
  const program = createProgram([toyFile('registers', 255), toyFile('predicates', 2)], 1);
  const [first, second, third] = [0, 0, 0].map((file) => program.values.add(file, 1, 0));
  const predicate = program.values.add(1, 1, 0);
  const add = (results, sources) =>
    program.table.pack(createInstruction(toy.compute, results, sources, 0));
  return { program, table: program.table, add, first, second, third, predicate };
}

describe('the instruction table', () => {
  it('gives back every kind of operand as it was handed in', () => {
    const { program, table, add, first, second, third, predicate } = setUp();
    const results = [{ ...tupleOperand(program, [third, PADDING]), tiedTo: 1 }];
    const sources = [
      immediateOperand(0xffffffff, 3),
      { ...tupleOperand(program, [first, second]), fixed: 4 },
      constantOperand(2, 0x40),
      { ...valueOperand(program, predicate, 1), lateKill: true },
      physicalOperand(0, 255, 2),
    ];
    const unpacked = table.unpack(add(results, sources));
    assert.deepEqual([unpacked.results, unpacked.sources], [results, sources]);
  });

  it('takes a value for the operand that holds just that value', () => {
    const { program, table, add, first, predicate } = setUp();
    const { results, sources } = table.unpack(add([predicate], [first]));
    assert.deepEqual(
      [...results, ...sources],
      [predicate, first].map((value) => valueOperand(program, value)),
    );
  });

  it("leaves its neighbour's operands alone when an instruction grows", () => {
    const { program, table, add, first, second, third } = setUp();
    const [growing, neighbour] = [add([second], [first]), add([third], [second])];
    const edited = table.unpack(growing);
    edited.sources.push(immediateOperand(7));
    table.replace(edited);
    assert.equal(table.bits(table.source(growing, 1)), 7);
    assert.deepEqual(table.unpack(neighbour).results, [valueOperand(program, third)]);
  });

  it('keeps its summary of an instruction true through a change', () => {
    const { program, table, add, first, second, third, predicate } = setUp();
    const id = add([predicate], [tupleOperand(program, [first, second])]);
    const summary = () => [table.hasConstraints(id), table.hasValuesOf(id, 1)];
    assert.deepEqual(summary(), [true, true]);
    const [results, sources] = [third, first].map((value) => [valueOperand(program, value)]);
    table.replace(Object.assign(table.unpack(id), { results, sources }));
    assert.deepEqual(summary(), [false, false]);
  });

  it('marks the source that a result overwrites, behind a tuple too', () => {
    const { program, table, add, first, second, third } = setUp();
    const id = add(
      [{ ...valueOperand(program, third), tiedTo: 1 }],
      [tupleOperand(program, [first, second]), first],
    );
    assert.deepEqual(
      [0, 1].map((position) => table.isTied(table.source(id, position))),
      [false, true],
    );
  });
});
