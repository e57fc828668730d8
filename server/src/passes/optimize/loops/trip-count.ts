/** Finds out how often a loop runs, by working through its counters trip by trip. */
import { firstBlock, jumpOf, lastBlock, phisOf } from '../../../nir/control-flow';
import { constantBits, constantNumber, isAlu } from '../../../nir/queries';
import type {
  AluInstruction,
  Block,
  If,
  Instruction,
  Loop,
  PhiInstruction,
  Source,
} from '../../../nir/shader';
import { operandWidth, aluOperation } from '../../../ops/alu';
import type { Bits } from '../../../ops/operation';

/** An if directly in a loop's body, one of whose arms ends in a break. */
export interface LoopExit {
  readonly branch: If;
  /** The value of the condition that takes that arm. */
  readonly leavesOn: boolean;
}

export interface Trips {
  /** The most trips that reach the end of the body. The next leaves at `limit` at the latest. */
  readonly count: number;
  /** Null when the body itself ends in a break. */
  readonly limit: LoopExit | null;
  /** The exits that no trip before the last takes, nor the last unless it is the limit. */
  readonly neverTaken: ReadonlySet<If>;
  /** What is a constant in each trip. */
  readonly known: ReadonlySet<Instruction>;
}

export function exitsOf({ body }: Loop): LoopExit[] {
  return body.flatMap((branch) => {
    if (branch.kind !== 'if') return [];
    const [inThen, inElse] = [branch.thenArm, branch.elseArm].map(
      (arm) => jumpOf(lastBlock(arm)) === 'break',
    );
    return inThen === inElse ? [] : { branch, leavesOn: inThen };
  });
}

/** Null when the loop may run more than `most` trips. */
export function countTrips(loop: Loop, blocks: readonly Block[], most: number): Trips | null {
  if (jumpOf(lastBlock(loop.body)) === 'break')
    return { count: 0, limit: null, neverTaken: new Set(), known: new Set() };
  const exits = exitsOf(loop);
  const counters = new Counters(loop, blocks);
  if (!exits.some(({ branch }) => counters.mayDecide(branch.condition))) return null;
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

/** The values in a loop that follow from constants and from its counters, in the current trip. */
class Counters {
  readonly known = new Set<Instruction>();
  private readonly values = new Map<Instruction, Bits>();
  /** For an unsigned counter that starts at an unknown value and only rises: the least that it is. */
  private readonly leastValues = new Map<Instruction, number>();
  private readonly phis: PhiInstruction[];
  /** The part of `known` that the counters and the exits need, in order. */
  private readonly steps: AluInstruction[];

  constructor(loop: Loop, blocks: readonly Block[]) {
    this.phis = phisOf(firstBlock(loop.body)).filter(
      (phi) => phi.components === 1 && phi.sources.length === 2,
    );
    const inLoop = blocks.flatMap(({ instructions }) => instructions);
    for (const phi of this.phis) {
      const start = constantBits(this.sourceOf(phi, 0));
      if (start !== undefined) this.values.set(phi, start);
      else if (this.stepOf(phi)) this.leastValues.set(phi, 0);
    }
    // A phi that is a counter only while another is must go when that one does.
    for (let before = -1; before !== this.values.size;) {
      before = this.values.size;
      this.findKnown(inLoop);
      for (const phi of this.phis)
        if (!this.isKnown(this.sourceOf(phi, 1))) this.values.delete(phi);
    }
    this.steps = this.neededBy(
      [
        ...exitsOf(loop).map(({ branch }) => branch.condition),
        ...this.phis.map((phi) => this.sourceOf(phi, 1)),
      ],
      inLoop,
    );
    this.compute();
  }

  /** Whether a counter bears on a condition at all. */
  mayDecide({ value }: Source, depth = 0): boolean {
    if (this.known.has(value) || this.leastValues.has(value)) return true;
    return (
      depth < deepestCondition &&
      value.kind === 'alu' &&
      value.sources.some((source) => this.mayDecide(source, depth + 1))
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
    const [least, bound] = [
      this.leastValues.get(value.sources[0].value),
      constantNumber(value.sources[1]),
    ];
    return least !== undefined && bound !== undefined && bound <= 2 ** 31 && least >= bound;
  }

  advance(): void {
    const next = this.phis
      .filter((phi) => this.known.has(phi))
      .map((phi) => [phi, this.bitsOf(this.sourceOf(phi, 1))!] as const);
    for (const [phi, bits] of next) this.values.set(phi, bits);
    for (const [phi, least] of this.leastValues)
      this.leastValues.set(phi, least + this.stepOf(phi as PhiInstruction));
    this.compute();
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

  private findKnown(inLoop: readonly Instruction[]): void {
    this.known.clear();
    for (const each of inLoop) {
      const isComputed =
        each.kind === 'alu' &&
        each.components === 1 &&
        each.sources.every((source) => source.swizzle.length === 1 && this.isKnown(source));
      if (isComputed || (each.kind === 'phi' && this.values.has(each))) this.known.add(each);
    }
  }

  private neededBy(roots: readonly Source[], inLoop: readonly Instruction[]): AluInstruction[] {
    const needed = new Set(roots.map(({ value }) => value));
    const operations = inLoop.filter((each) => each.kind === 'alu');
    for (const alu of operations.toReversed()) {
      if (needed.has(alu)) for (const { value } of alu.sources) needed.add(value);
    }
    return operations.filter((alu) => needed.has(alu) && this.known.has(alu));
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

  private bitsOf(source: Source): Bits | undefined {
    return constantBits(source) ?? this.values.get(source.value);
  }

  /** Null when it is not known. One side of `&&` or `||` may settle it. */
  private truthOf(condition: Source, depth: number): boolean | null {
    const bits = this.bitsOf(condition);
    const { value } = condition;
    if (bits !== undefined) return Boolean(bits);
    if (value.kind !== 'alu' || value.components > 1 || depth === deepestCondition) return null;
    const { name } = value.operation;
    if (/^[iu](lt|ge)$/.test(name)) return this.hasPassedBound(value) ? name.endsWith('ge') : null;
    if (name !== 'inot' && name !== 'iand' && name !== 'ior') return null;
    const truths = value.sources.map((source) => this.truthOf(source, depth + 1));
    if (name === 'inot') return truths[0] === null ? null : !truths[0];
    const settling = name === 'ior';
    return truths.includes(settling) ? settling : null;
  }

  /** Whether the counter of `counter < bound` has passed it for certain, as when the bound is `min(n, 4)`. */
  private hasPassedBound({
    operation: { name },
    sources: [counter, bound],
  }: AluInstruction): boolean {
    const { value } = bound;
    const highest = isAlu(value, `${name[0]}min`)
      ? value.sources.map(constantBits).find((bits) => bits !== undefined)
      : constantBits(bound);
    if (highest === undefined) return false;
    const bits = this.bitsOf(counter);
    return (
      bits !== undefined &&
      Boolean(aluOperation(`${name[0]}ge`).evaluate([bits, highest], value.bitSize, 0))
    );
  }
}

const deepestCondition = 4;
