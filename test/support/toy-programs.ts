/** Writes small machine programs over the toy target. */
import { addBlock, addEdge, createProgram } from '../../server/src/machine/create';
import { immediateOperand, tupleOperand } from '../../server/src/machine/operands';
import { toy, toyFile } from './toy-target';

export class ToyProgram {
  program = createProgram([toyFile('registers', 255), toyFile('predicates', 2)]);
  block = addBlock(this.program, 0, 0);
  line = 0;

  /** A source is a value, or an array for a tuple. Returns the members of its one result. */
  emit(operation, sources, { members = 1, file = 0 } = {}) {
    const { program } = this;
    const values = Array.from({ length: members }, () => program.values.add(file, 1, this.line));
    const results = members > 0 ? [tupleOperand(program, values)] : [];
    const operands = sources.map((source) => tupleOperand(program, [source].flat()));
    this.block.instructions.push(
      program.table.add(operation, results, operands, this.line++, 0, null),
    );
    return values;
  }

  get latest() {
    return this.block.instructions.at(-1);
  }

  /** Hands an instruction to `change` as objects, and stores what becomes of it. */
  edit(id, change) {
    const instruction = this.program.table.unpack(id);
    change(instruction);
    this.program.table.replace(instruction);
  }

  compute(...sources) {
    return this.emit(toy.compute, sources)[0];
  }

  load(...sources) {
    return this.emit(toy.load, sources)[0];
  }

  loads(count) {
    return Array.from({ length: count }, () => this.load());
  }

  store(...sources) {
    this.emit(toy.store, sources, { members: 0 });
  }

  constant() {
    const [value] = this.emit(toy.constant, []);
    this.edit(this.latest, ({ sources }) => sources.push(immediateOperand(value)));
    return value;
  }

  follow(predecessors, loopDepth) {
    this.block = addBlock(this.program, loopDepth, this.line);
    for (const from of predecessors) addEdge(from, this.block);
    return this.block;
  }

  /** An if with an empty else. Returns the block of its arm. */
  when(body) {
    const fork = this.block;
    const arm = this.follow([fork], fork.loopDepth);
    body();
    const ends = [this.block, this.follow([fork], fork.loopDepth)];
    this.follow(ends, fork.loopDepth);
    return arm;
  }

  /** `body` gets the phis' results and returns their next values. Returns the results too. */
  loop(initial, body) {
    const depth = this.block.loopDepth;
    const header = this.follow([this.block], depth + 1);
    const results = initial.map(() => this.program.values.add(0, 1, this.line));
    const exit = this.follow([header], depth + 1);
    this.follow([header], depth + 1);
    const next = body(results);
    header.phis = results.map((result, index) => ({
      result,
      sources: [initial[index], next[index]],
      origin: this.line,
    }));
    addEdge(this.block, header);
    this.follow([exit], depth);
    return results;
  }

  /** How many instructions have this name, in the blocks that `test` accepts. */
  count(name, test = (_block) => true) {
    return this.program.blocks
      .filter(test)
      .flatMap(({ instructions }) => instructions)
      .filter((id) => this.program.table.operation(id).name === name).length;
  }
}
