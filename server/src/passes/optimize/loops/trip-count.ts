/** Finds out how often a loop runs, by working through its counters trip by trip. */
import { isLocalArrayAccess, arrayOf } from '../../../nir/arrays';
import { firstBlock, holds, jumpOf, lastBlock, phisOf } from '../../../nir/control-flow';
import { numericIndex } from '../../../nir/operands';
import { constantBits, constantNumber, isAlu } from '../../../nir/queries';
import type {
  AluInstruction,
  Block,
  ControlNode,
  If,
  Instruction,
  IntrinsicInstruction,
  Loop,
  PhiInstruction,
  ShaderInfo,
  Source,
} from '../../../nir/shader';
import { upperBound } from '../../../nir/upper-bound';
import { operandWidth, aluOperation } from '../../../ops/alu';
import { ALL_ONES } from '../../../ops/bits';
import type { Bits } from '../../../ops/operation';

/** An if directly in a loop's body, one of whose arms ends in a break. */
export interface LoopExit {
  readonly branch: If;
  /** The value of the condition that takes that arm. */
  readonly leavesOn: boolean;
}

export interface LoopInShader {
  readonly loop: Loop;
  readonly blocks: readonly Block[];
  readonly info: ShaderInfo;
}

export interface Trips {
  /** The most trips that reach the end of the body. The next leaves at `limit` at the latest. */
  readonly count: number;
  /** Null when the body itself ends in a break, and when the count is only a guess. */
  readonly limit: LoopExit | null;
  /** After a guess, the loop goes on. These accesses can then only be outside their arrays. */
  readonly beyondGuess?: ReadonlySet<Instruction>;
  /** The exits that no trip before the last takes, nor the last unless it is the limit. */
  readonly neverTaken: ReadonlySet<If>;
  /** What is a constant in each trip. */
  readonly known: ReadonlySet<Instruction>;
}

export function exitsOf({ body }: Loop): LoopExit[] {
  const leaves = (arm: readonly ControlNode[]): boolean => jumpOf(lastBlock(arm)) === 'break';
  return body
    .filter((node) => node.kind === 'if')
    .filter(({ thenArm, elseArm }) => leaves(thenArm) !== leaves(elseArm))
    .map((branch) => ({ branch, leavesOn: leaves(branch.thenArm) }));
}

/** Null when the loop may run more than `most` trips. */
export function countTrips(subject: LoopInShader, most: number): Trips | null {
  const { loop } = subject;
  if (jumpOf(lastBlock(loop.body)) === 'break') {
    return { count: 0, limit: null, neverTaken: new Set(), known: new Set() };
  }
  const exits = exitsOf(loop);
  const counters = new Counters(subject);
  if (!exits.some(({ branch }) => counters.maySettle(branch.condition, most))) return null;
  const neverTaken = new Set(exits.map(({ branch }) => branch));
  for (let count = 0; count <= most; count++) {
    for (const exit of exits) {
      const outcome = counters.hasRisenPast(exit) ? 'leaves' : counters.outcomeOf(exit);
      if (outcome === 'leaves') return { count, limit: exit, neverTaken, known: counters.known };
      if (outcome === 'unknown') neverTaken.delete(exit.branch);
    }
    counters.advance();
  }
  return null;
}

/** For a loop whose bound is not known: the trips that its counter takes to cross the shortest array that it indexes. */
export function guessTrips(subject: LoopInShader): Trips | null {
  const exits = exitsOf(subject.loop);
  if (exits.length !== 1) return null;
  const candidates: IntrinsicInstruction[] = [];
  for (const { instructions } of subject.blocks) {
    for (const each of instructions) if (isIndexedAccess(each)) candidates.push(each);
  }
  if (candidates.length === 0) return null;
  const offsetOf = ({ sources }: IntrinsicInstruction): Source => sources.at(-1)!;
  const counters = new Counters(subject, candidates.map(offsetOf));
  const accesses = candidates.filter(
    (access) =>
      counters.known.has(offsetOf(access).value) && counters.risesEvenly(offsetOf(access)),
  );
  if (!counters.bearsOn(exits[0].branch.condition)) return null;
  const offsets = (): number[] =>
    accesses.map((access) => Number(counters.bitsOf(offsetOf(access))));
  const first = offsets();
  counters.advance();
  const counts = offsets().map((second, at) =>
    tripsAcross(accesses[at], first[at], second - first[at]),
  );
  const count = counts.reduce((least, each) => Math.min(least, each), Infinity);
  const beyondGuess = new Set(
    accesses.filter((access, at) => isLocalArrayAccess(access) && counts[at] === count),
  );
  return count > 0 && count < Infinity
    ? { count, limit: null, neverTaken: new Set(), known: counters.known, beyondGuess }
    : null;
}

function isIndexedAccess(access: Instruction): access is IntrinsicInstruction {
  return (
    access.kind === 'intrinsic' &&
    (isLocalArrayAccess(access) || access.detail.elements !== undefined)
  );
}

function tripsAcross(access: IntrinsicInstruction, firstOffset: number, step: number): number {
  if (!isLocalArrayAccess(access)) return numericIndex(access.detail, 'elements', Infinity);
  return step > 0 ? Math.ceil((arrayOf(access).bytes - firstOffset) / step) : Infinity;
}

/** The values in a loop that follow from constants and from its counters, in the current trip. */
class Counters {
  readonly known = new Set<Instruction>();
  private readonly info: ShaderInfo;
  private readonly values = new Map<Instruction, Bits>();
  /** For an unsigned counter that starts at an unknown value and only rises: the least that it is. */
  private readonly leastValues = new Map<Instruction, number>();
  private readonly bounds = new Map<Instruction, number>();
  private readonly phis: PhiInstruction[];
  /** The part of `known` that the counters and the exits need, in order. */
  private readonly steps: AluInstruction[];

  /** `wanted` are further values to work out. */
  constructor({ loop, blocks, info }: LoopInShader, wanted: readonly Source[] = []) {
    this.info = info;
    this.phis = phisOf(firstBlock(loop.body)).filter(
      (phi) => phi.components === 1 && phi.sources.length === 2,
    );
    for (const phi of this.phis) {
      const start = constantBits(this.sourceOf(phi, 0));
      if (start !== undefined) this.values.set(phi, start);
      else if (this.stepOf(phi)) this.leastValues.set(phi, 0);
    }
    this.findKnown(blocks);
    // A phi that is a counter only while another is must go when that one does.
    for (let before = -1; before !== this.values.size;) {
      before = this.values.size;
      for (const phi of this.phis) {
        if (!this.isKnown(this.sourceOf(phi, 1))) this.values.delete(phi);
      }
      for (const each of this.known) if (!this.isFollowed(each)) this.known.delete(each);
    }
    this.steps = this.neededBy(
      [
        ...wanted,
        ...exitsOf(loop).map(({ branch }) => branch.condition),
        ...this.phis.map((phi) => this.sourceOf(phi, 1)),
      ],
      loop,
    );
    this.compute();
  }

  /** Whether a counter bears on a condition at all. */
  bearsOn({ value }: Source, depth = 0): boolean {
    if (this.known.has(value) || this.leastValues.has(value)) return true;
    return (
      depth < deepestCondition &&
      value.kind === 'alu' &&
      value.sources.some((source) => this.bearsOn(source, depth + 1))
    );
  }

  /** Whether a condition can be known in one of so many trips, so that it pays to work through them. */
  maySettle({ value }: Source, trips: number, depth = 0): boolean {
    if (this.known.has(value)) return true;
    if (value.kind !== 'alu' || depth === deepestCondition) return false;
    const { operation, sources } = value;
    if (isLogic(operation.name)) {
      return sources.some((source) => this.maySettle(source, trips, depth + 1));
    }
    const counter = sources[0].value;
    if (
      !isOrdering(operation.name) ||
      !(this.known.has(counter) || this.leastValues.has(counter))
    ) {
      return false;
    }
    const limit = this.limitOf(value) ?? ALL_ONES;
    return (
      limit !== ALL_ONES && (operation.name[0] !== 'u' || this.mostAfter(counter, trips) >= limit)
    );
  }

  outcomeOf({ branch, leavesOn }: LoopExit): 'leaves' | 'stays' | 'unknown' {
    const truth = this.truthOf(branch.condition, 0);
    return truth === null ? 'unknown' : truth === leavesOn ? 'leaves' : 'stays';
  }

  /**
   * For `i < n` on an unsigned counter that starts anywhere. Each trip so far passed this test, so the
   * counter has not wrapped.
   */
  hasRisenPast({
    branch: {
      condition: { value },
    },
    leavesOn,
  }: LoopExit): boolean {
    if (!isAlu(value, leavesOn ? 'uge' : 'ult')) return false;
    const least = this.leastValues.get(value.sources[0].value);
    return least !== undefined && least >= this.highest(value.sources[1]) && least < 2 ** 31;
  }

  advance(): void {
    const counters = this.phis.filter((phi) => this.known.has(phi));
    const next = counters.map((phi) => this.bitsOf(this.sourceOf(phi, 1))!);
    counters.forEach((phi, at) => this.values.set(phi, next[at]));
    for (const [phi, least] of this.leastValues) {
      this.leastValues.set(phi, least + this.stepOf(phi as PhiInstruction));
    }
    this.compute();
  }

  /** Whether it is a constant plus a multiple of a counter that has a constant step. */
  risesEvenly({ value }: Source): boolean {
    if (value.kind === 'phi') return this.stepOf(value) > 0;
    const varying = value.sources.filter((source) => source.value.kind !== 'constant');
    const isLinear =
      isAlu(value, 'iadd') ||
      isAlu(value, 'imul') ||
      (isAlu(value, 'ishl') && varying[0] === value.sources[0]);
    return isLinear && varying.length === 1 && this.risesEvenly(varying[0]);
  }

  /** How far a counter that rises evenly is known to get, as an unsigned number. */
  private mostAfter(counter: Instruction, trips: number): number {
    const step = counter.kind === 'phi' ? this.stepOf(counter) : 0;
    return step > 0 ? Number(this.values.get(counter) ?? 0) + trips * step : Infinity;
  }

  /** Edge 0 enters the loop, and edge 1 repeats it. */
  private sourceOf({ sources, detail, block }: PhiInstruction, edge: 0 | 1): Source {
    return sources[detail.indexOf(block!.predecessors[edge])];
  }

  /** 0 unless each trip adds a small constant to it. */
  private stepOf(phi: PhiInstruction): number {
    const { value } = this.sourceOf(phi, 1);
    if (!isAlu(value, 'iadd') || phi.bitSize !== 32) return 0;
    const side = value.sources.findIndex((source) => source.value === phi);
    const step = side < 0 ? 0 : (constantNumber(value.sources[1 - side]) ?? 0);
    return step < 2 ** 31 ? step : 0;
  }

  private isKnown({ value }: Source): boolean {
    return value.kind === 'constant' || this.known.has(value);
  }

  private findKnown(blocks: readonly Block[]): void {
    for (const { instructions } of blocks) {
      for (const each of instructions) if (this.isFollowed(each)) this.known.add(each);
    }
  }

  /** Whether it is a counter, or is computed from what is known. */
  private isFollowed(value: Instruction): boolean {
    if (value.kind === 'phi') return this.values.has(value);
    if (value.kind !== 'alu' || value.components > 1) return false;
    for (const source of value.sources) {
      if (source.swizzle.length > 1 || !this.isKnown(source)) return false;
    }
    return true;
  }

  private neededBy(roots: readonly Source[], loop: Loop): AluInstruction[] {
    const needed = new Set(roots.map(({ value }) => value));
    for (const { kind, sources, block } of needed) {
      if (kind === 'alu' && holds(loop, block!)) for (const { value } of sources) needed.add(value);
    }
    return [...this.known].filter((each) => each.kind === 'alu').filter((alu) => needed.has(alu));
  }

  private compute(): void {
    for (const alu of this.steps) {
      const { operation, sources } = alu;
      this.values.set(
        alu,
        operation.evaluate(
          sources.map((source) => this.bitsOf(source)!),
          operandWidth(operation, sources),
          0,
        ),
      );
    }
  }

  bitsOf(source: Source): Bits | undefined {
    return constantBits(source) ?? this.values.get(source.value);
  }

  private highest(bound: Source): number {
    const highest = this.bounds.get(bound.value) ?? upperBound(bound, this.info);
    if (bound.value.components === 1) this.bounds.set(bound.value, highest);
    return highest;
  }

  /** Null when it is not known. One side of `&&` or `||` may settle it. */
  private truthOf(condition: Source, depth: number): boolean | null {
    const bits = this.bitsOf(condition);
    const { value } = condition;
    if (bits !== undefined) return Boolean(bits);
    if (value.kind !== 'alu' || value.components > 1 || depth === deepestCondition) return null;
    const { name } = value.operation;
    if (isOrdering(name)) return this.hasPassedBound(value) ? name.endsWith('ge') : null;
    if (!isLogic(name)) return null;
    const truths = value.sources.map((source) => this.truthOf(source, depth + 1));
    if (name === 'inot') return truths[0] === null ? null : !truths[0];
    const settling = name === 'ior';
    return truths.includes(settling) ? settling : null;
  }

  /** The most that the bound of `counter < bound` can be, as when it is `min(n, 4)`. */
  private limitOf({ operation: { name }, sources: [, bound] }: AluInstruction): Bits | undefined {
    const { value } = bound;
    const limited = isAlu(value, name[0] === 'u' ? 'umin' : 'imin')
      ? value.sources.map(constantBits).find((bits) => bits !== undefined)
      : constantBits(bound);
    return limited ?? (name[0] === 'u' && value.bitSize === 32 ? this.highest(bound) : undefined);
  }

  /** Whether the counter of `counter < bound` has passed it for certain. */
  private hasPassedBound(comparison: AluInstruction): boolean {
    const {
      operation,
      sources: [counter],
    } = comparison;
    const [bits, limit] = [this.bitsOf(counter), this.limitOf(comparison)];
    if (bits === undefined || limit === undefined) return false;
    return Boolean(
      aluOperation(operation.name[0] === 'u' ? 'uge' : 'ige').evaluate(
        [bits, limit],
        counter.value.bitSize,
        0,
      ),
    );
  }
}

const deepestCondition = 4;

const isLogic = (name: string): boolean => name === 'inot' || name === 'iand' || name === 'ior';
const orderings = new Set(['ilt', 'ige', 'ult', 'uge']);
const isOrdering = (name: string): boolean => orderings.has(name);
