import assert from 'node:assert/strict';
import { checkAllocation, snapshotProgram } from '../../server/src/machine/checker/check';
import { addBlock, addEdge, createProgram } from '../../server/src/machine/create';
import { immediateOperand, tupleOperand } from '../../server/src/machine/operands';
import { NO_INSTRUCTION, PADDING } from '../../server/src/machine/program';
import {
  createCopy,
  createFill,
  createRemake,
  createSpill,
  createSwap,
} from '../../server/src/machine/transfers';
import { toyFile } from '../support/toy-target';

/** A correctly allocated loop that swaps two phis, with a tuple, a tie, a spill and a remake. */
function allocatedLoop() {
  const program = createProgram([toyFile('Registers', 8)]);
  const blocks = [0, 1, 1, 0].map((depth) => ({ ...addBlock(program, depth, 0) }));
  const [entry, header, latch, exit] = blocks;
  for (const [from, to] of [
    [entry, header],
    [header, latch],
    [header, exit],
    [latch, header],
  ]) {
    addEdge(from, to);
  }
  const [a, b, kept, one, x, y, sum] = Array.from({ length: 7 }, () => program.values.add(0, 1, 0));
  const at = (register, ...values) => Object.assign(tupleOperand(program, values), { register });
  const { table } = program;
  const make = (name, results, sources) =>
    table.unpack(
      table.add(
        { name, effect: 'write', cheap: name === 'constant' },
        results,
        sources,
        0,
        0,
        null,
      ),
    );
  // The tests edit instructions as objects. An original keeps its id, and any other gets one.
  const store = (blocks) => {
    for (const [id, { instructions }] of blocks.entries()) {
      program.blocks[id].instructions = instructions.map((instruction) => {
        if (instruction.id === NO_INSTRUCTION) return table.pack(instruction);
        table.replace(instruction);
        return instruction.id;
      });
    }
  };

  const load = make('load', [at(0, a, b), at(2, kept)], []);
  const constant = make('constant', [at(3, one)], [immediateOperand(1)]);
  const sample = make('sample', [], [at(0, x, y, PADDING)]);
  const add = make('add', [at(2, sum)], [at(2, kept), at(3, one)]);
  const end = make('end', [], [at(0, sum), at(1, y)]);
  add.results[0].tiedTo = 0;
  add.sources[1].lateKill = true;
  end.sources[0].fixed = 0;
  program.values.limits.set(one, { units: 4, reason: 'immediate', origin: 0 });
  header.phis.push(
    { result: x, sources: [a, y], origin: 0 },
    { result: y, sources: [b, x], origin: 0 },
  );
  [entry.instructions, header.instructions, exit.instructions] = [
    [load, constant],
    [sample],
    [add, end],
  ];
  store(blocks);
  const snapshot = snapshotProgram(program);

  const [spill, fill, remake] = [
    createSpill(0, 0, 2, 1, [kept], 0),
    createFill(0, 2, 0, 1, [kept], 0),
    createRemake(table, constant.id, 3, 0),
  ];
  entry.instructions = [load, spill];
  latch.instructions = [createSwap(0, 0, 1, 1, 0), createCopy(0, 2, 0, 1, 0)];
  exit.instructions = [fill, remake, add, createCopy(0, 0, 2, 1, 0), end];
  const bounds = { budget: 6, units: 6, slots: 2 };
  const faults = () => {
    store(blocks);
    return checkAllocation(program, snapshot, [bounds])
      .map(({ message }) => message)
      .join('\n');
  };
  return { latch, exit, load, sample, add, end, spill, fill, remake, bounds, faults };
}

const mutations: [string, RegExp, (loop: ReturnType<typeof allocatedLoop>) => unknown][] = [
  ['a use of the wrong register', /R4 should hold/, ({ end }) => (end.sources[1].register = 4)],
  ['a lost reload', /R2 should hold \$2/, ({ exit }) => exit.instructions.shift()],
  [
    'a reload from the wrong slot',
    /R2 should hold \$2/,
    ({ fill }) => (fill.sources[0].register = 1),
  ],
  [
    'a slot overwritten in a loop',
    /R2 should hold \$2/,
    ({ latch }) => latch.instructions.push(createSpill(0, 0, 1, 1, [], 0)),
  ],
  ['a lost phi copy', /sample.*should hold/, ({ latch }) => latch.instructions.shift()],
  [
    'phi copies in the wrong order',
    /sample.*should hold/,
    ({ latch }) => (latch.instructions = [createCopy(0, 0, 1, 1, 0), createCopy(0, 1, 0, 1, 0)]),
  ],
  [
    'a tuple that is not contiguous',
    /sample.*should hold/,
    ({ latch }) => latch.instructions.push(createSwap(0, 1, 2, 1, 0)),
  ],
  ['a misaligned tuple', /not aligned/, ({ sample }) => (sample.sources[0].register = 2)],
  [
    'a fixed source elsewhere',
    /should be the fixed R0/,
    ({ end }) => (end.sources[0].register = 2),
  ],
  ['a register over the budget', /over the budget/, ({ bounds }) => (bounds.budget = 3)],
  [
    'too low a register count',
    /above the registers that are counted/,
    ({ bounds }) => (bounds.units = 3),
  ],
  ['too low a slot count', /outside the 0/, ({ bounds }) => (bounds.slots = 0)],
  ['a broken tie', /tied/, ({ add }) => (add.results[0].register = 4)],
  ['a result over a late source', /still needed/, ({ add }) => (add.sources[1].register = 2)],
  ['overlapping results', /two results overlap/, ({ load }) => (load.results[1].register = 1)],
  [
    'a value above its limit',
    /above the limit/,
    ({ remake, add }) => (remake.results[0].register = add.sources[1].register = 4),
  ],
  ['an operand without a register', /no register/, ({ end }) => (end.sources[1].register = -1)],
  ['a remake of another constant', /was changed/, ({ remake }) => (remake.sources[0].bits = 2)],
  ['a lost instruction', /was lost/, ({ exit }) => exit.instructions.pop()],
  ['reordered instructions', /is not the instruction/, ({ exit }) => exit.instructions.reverse()],
];

describe('the allocation checker', () => {
  it('accepts a correct allocation', () => assert.equal(allocatedLoop().faults(), ''));

  it('lets a constant be remade above its limit, where nothing that limits it reads it', () => {
    const { remake, exit, faults } = allocatedLoop();
    remake.results[0].register = 4;
    exit.instructions.splice(exit.instructions.indexOf(remake) + 1, 0, createCopy(0, 3, 4, 1, 0));
    assert.equal(faults(), '');
  });

  for (const [fault, message, mutate] of mutations) {
    it(`catches ${fault}`, () => {
      const loop = allocatedLoop();
      mutate(loop);
      assert.match(loop.faults(), message);
    });
  }
});
