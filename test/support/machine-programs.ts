/** Random machine programs over the toy target, valid by construction, for allocators and schedulers. */
import fc from 'fast-check';
import { addBlock, addEdge, createProgram } from '../../server/src/machine/create';
import { immediateOperand, tupleOperand } from '../../server/src/machine/operands';
import { PADDING } from '../../server/src/machine/program';
import { toy, toyFile } from './toy-target';

/** With everything off, a program has only values of one unit that may lie anywhere. */
export const programShapes = fc.record({
  seed: fc.integer({ min: 1, max: 2 ** 31 - 1 }),
  length: fc.integer({ min: 1, max: 70 }),
  /** How far back an instruction looks for its sources, which sets the demand. */
  reach: fc.integer({ min: 2, max: 40 }),
  depth: fc.integer({ min: 0, max: 3 }),
  /** In units; 1 for no tuples. */
  widestTuple: fc.constantFrom(1, 2, 4, 4, 8, 16),
  aligned: fc.boolean(),
  wideValues: fc.boolean(),
  ties: fc.boolean(),
  lateKills: fc.boolean(),
  fixed: fc.boolean(),
  limits: fc.boolean(),
  /** Makes the second file follow linear edges, through blocks that no lane enters. */
  linear: fc.boolean(),
});

export function generateProgram(shape) {
  return new Generator(shape).generate();
}

class Generator {
  constructor(shape) {
    this.shape = shape;
    this.state = shape.seed;
    this.left = shape.length;
    this.program = createProgram([
      toyFile('registers', 255, { aligned: shape.aligned }),
      toyFile('predicates', 4, { edges: shape.linear ? 'linear' : 'logical' }),
    ]);
    /** The values that dominate the current point. */
    this.scope = [];
    this.loopDepth = 0;
    /** The ways out of the innermost loop so far. */
    this.breaks = null;
    this.block = this.newBlock();
  }

  below(limit) {
    this.state = (this.state * 48271) % 0x7fffffff;
    return Math.floor((this.state / 0x7fffffff) * 4096 * limit) % limit;
  }

  oneIn(odds) {
    return this.below(odds) === 0;
  }

  generate() {
    const entry = [0, 2].map((unit) => this.operand([this.newValue(0, 1)], unit));
    this.emit(toy.barrier, entry, []);
    this.emit(toy.compute, [this.operand([this.newValue(1, 1)])], []);
    if (this.shape.wideValues) this.emit(toy.load, [this.operand([this.newValue(0, 2)])], []);
    while (this.left > 0) this.sequence(this.shape.depth);
    for (let count = 0; count < this.shape.reach / 2; count++) {
      this.emit(toy.store, [], [this.operand([this.pick(0, 1)])]);
    }
    this.emit(
      toy.branch,
      [],
      [3, 1, 0].map((unit) => this.operand([this.pick(0, 1)], unit)),
    );
    return this.program;
  }

  sequence(depth) {
    for (let count = this.below(8); count >= 0 && this.left > 0; count--) {
      this.left--;
      if (depth > 0 && this.oneIn(7)) this.conditional(depth - 1);
      else if (depth > 0 && this.oneIn(10)) this.loop(depth - 1);
      else if (this.breaks && this.oneIn(12)) this.leaveLoop();
      else this.instruction();
    }
  }

  instruction() {
    const { ties, lateKills, fixed } = this.shape;
    if (this.oneIn(7)) {
      const result = this.operand([this.newValue(this.oneIn(8) ? 1 : 0, 1)]);
      return this.emit(toy.constant, [result], [immediateOperand(this.below(100))]);
    }
    const sources = Array.from({ length: this.below(4) }, () => this.someOperand(false));
    const results = Array.from({ length: [1, 1, 1, 1, 0, 2][this.below(6)] }, () =>
      this.someOperand(true),
    );
    sources.forEach((source, index) => {
      if (lateKills && this.oneIn(6)) source.lateKill = true;
      else if (fixed && index === 0 && source.size === 1 && this.oneIn(8)) source.fixed = 1;
      else if (ties && index < results.length && this.oneIn(3)) {
        const size = source.size / source.values.length;
        results[index] = this.operand(this.members(source.values.length, source.file, size, true));
        results[index].tiedTo = index;
      }
    });
    const operations = [toy.compute, toy.compute, toy.compute, toy.load, toy.store, toy.shuffle];
    const operation = this.oneIn(40) ? toy.barrier : operations[this.below(operations.length)];
    return this.emit(results.length === 0 ? toy.store : operation, results, sources);
  }

  someOperand(isResult) {
    const { widestTuple } = this.shape;
    const { file, size } = this.someKind();
    const most = file === 0 && this.oneIn(3) ? Math.max(1, Math.floor(widestTuple / size)) : 1;
    return this.operand(this.members(1 + this.below(most), file, size, isResult));
  }

  someKind() {
    if (this.oneIn(6)) return { file: 1, size: 1 };
    return { file: 0, size: this.shape.wideValues && this.oneIn(3) ? 2 : 1 };
  }

  members(count, file, size, isResult) {
    const certain = this.below(count);
    return Array.from({ length: count }, (_, index) => {
      if (index !== certain && this.oneIn(8)) return PADDING;
      return isResult ? this.newValue(file, size, count === 1) : this.pick(file, size);
    });
  }

  operand(values, fixedUnit = null) {
    const operand = tupleOperand(this.program, values);
    if (fixedUnit !== null && this.shape.fixed) operand.fixed = fixedUnit;
    return operand;
  }

  newValue(file, size, mayLimit = false) {
    const value = this.program.values.add(file, size, 0);
    if (mayLimit && file === 0 && this.shape.limits && this.oneIn(3)) {
      const units = 4 + 4 * Math.max(2, this.shape.widestTuple);
      this.program.values.limits.set(value, { units, reason: 'immediate', origin: 0 });
    }
    return value;
  }

  pick(file, size, scope = this.scope) {
    let skip = this.below(this.shape.reach);
    let found;
    const { values } = this.program;
    for (let index = scope.length - 1; index >= 0 && skip >= 0; index--) {
      if (values.file(scope[index]) !== file || values.size(scope[index]) !== size) continue;
      found = scope[index];
      skip--;
    }
    return found;
  }

  emit(operation, results, sources) {
    const origin = this.shape.length - this.left;
    this.block.instructions.push(
      this.program.table.add(operation, results, sources, origin, 0, null),
    );
    for (const { values } of results) this.scope.push(...values.filter((id) => id !== PADDING));
  }

  newBlock() {
    return addBlock(this.program, this.loopDepth, 0);
  }

  connect(from, to) {
    addEdge(from, to);
    if (this.shape.linear) addEdge(from, to, 'linear');
  }

  follow(from) {
    this.block = this.newBlock();
    this.connect(from, this.block);
  }

  jump() {
    if (this.oneIn(2)) this.emit(toy.branch, [], []);
    return { block: this.block, scope: this.scope.slice() };
  }

  fork() {
    this.emit(toy.branch, [], [this.operand([this.pick(1, 1)])]);
    return { block: this.block, scope: this.scope.slice() };
  }

  enterArm({ block, scope }) {
    this.follow(block);
    this.scope = scope.slice();
    if (this.oneIn(6)) this.addPhis([scope], [scope]);
  }

  conditional(depth) {
    const fork = this.fork();
    const arms = [0, 1].map(() => {
      this.enterArm(fork);
      this.sequence(depth);
      return this.jump();
    });
    const bypass = this.shape.linear && this.oneIn(2) ? this.newBlock() : null;
    this.join(arms, fork.scope);
    const scopes = arms.map(({ scope }) => scope);
    if (bypass) {
      addEdge(fork.block, bypass, 'linear');
      addEdge(bypass, this.block, 'linear');
    }
    this.addPhis(scopes, bypass ? [...scopes, fork.scope] : scopes);
  }

  join(ends, scope) {
    this.block = this.newBlock();
    for (const { block } of ends) this.connect(block, this.block);
    this.scope = scope.slice();
  }

  /** Takes the scope at the end of each predecessor, by file. */
  addPhis(...scopesByFile) {
    const count = this.below(this.oneIn(4) ? this.shape.reach : 4);
    const phis = Array.from({ length: count }, () => {
      const { file, size } = this.someKind();
      const sources = scopesByFile[file].map((scope) => this.pick(file, size, scope));
      return { result: this.newValue(file, size, true), sources, origin: 0 };
    });
    this.block.phis = phis;
    this.scope.push(...phis.map(({ result }) => result));
  }

  leaveLoop() {
    const fork = this.fork();
    this.enterArm(fork);
    this.breaks.push(this.jump());
    this.enterArm(fork);
  }

  loop(depth) {
    const outerBreaks = this.breaks;
    const before = this.jump();
    this.loopDepth++;
    this.breaks = [];
    this.follow(before.block);
    this.addPhis([before.scope], [before.scope]);
    const header = this.block;
    const headerScope = this.scope.slice();
    this.sequence(depth);
    this.leaveLoop();
    this.sequence(depth);
    this.connect(this.jump().block, header);
    for (const { result, sources } of header.phis) {
      sources.push(this.pick(this.program.values.file(result), this.program.values.size(result)));
    }
    this.loopDepth--;
    const scopes = this.breaks.map(({ scope }) => scope);
    this.join(this.breaks, scopes.length === 1 ? scopes[0] : headerScope);
    this.addPhis(scopes, scopes);
    this.breaks = outerBreaks;
  }
}
