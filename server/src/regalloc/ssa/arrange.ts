/**
 * Finds registers for all the operands of one instruction together, moving other values aside.
 *
 * An instruction reads its sources before it writes its results, so a result may reuse the register
 * of a source that dies. Each unit is therefore booked twice, for reading and for writing, and a
 * value that stays live needs both. The most constrained request is placed first, where it costs
 * least. A value that it displaces becomes a request in turn.
 */
import type { InstructionTable } from '../../machine/instruction-table';
import { NONE, PADDING, type ValueId } from '../../machine/program';
import type { Homes } from './homes';
import { FREE, type Registers } from './registers';
import { floater, type Lifetime, rankOfValue, type Request } from './requests';
import type { Steps } from './steps';

export interface Problem {
  /** The results, and the sources that are tuples, fixed or tied. */
  readonly claims: readonly Request[];
  /** Values that need a register and have none. */
  readonly arrivals: readonly ValueId[];
  readonly lifetime: (value: ValueId) => Lifetime;
  readonly time: number;
}

export interface Arrangement {
  readonly kind: 'arranged';
  /** By unit: the value that must be brought there before the instruction, or `FREE`. */
  readonly reads: readonly ValueId[];
  /** The values that give up their present register. */
  readonly vacated: readonly ValueId[];
  readonly placed: readonly { readonly request: Request; readonly start: number }[];
}

export interface Deadlock {
  readonly kind: 'stuck';
  /** The ceiling of the request that found no place. */
  readonly ceiling: number;
}

/**
 * When registers are scarce, saving copies can leave no room for the values that stay live. A
 * strategy weighs the two aims: `copy` is the cost of one copy, and `waste` the cost of taking a
 * unit that such a value could have used.
 */
interface Strategy {
  readonly waste: number;
  readonly copy: number;
}

/**
 * Tried in turn: save copies; then pack results onto dying sources; then ignore copies and pack
 * from unit 0 up.
 */
const strategies: readonly Strategy[] = [
  { waste: 0, copy: 1 },
  { waste: 64, copy: 1 },
  { waste: 64, copy: 0 },
];

/**
 * The cost of moving another value out of the way. It is a little over one copy, so that in a tie
 * the request moves instead.
 */
const displacing = 1.1;

const WRITTEN = -2 as ValueId;

export class Arranger {
  /** By unit: what has been granted for reading and for writing, and what has yet to move. */
  private reads: ValueId[] = [];
  private writes: ValueId[] = [];
  private sitting: ValueId[] = [];
  private pending: Request[] = [];
  private vacated: ValueId[] = [];
  private strategy = strategies[0];
  private problem!: Problem;
  private bound = 0;

  constructor(
    private readonly steps: Steps,
    private readonly homes: Homes,
    private readonly registers: Registers,
  ) {}

  /** Changes nothing in the registers. */
  arrange(problem: Problem, bound: number): Arrangement | Deadlock {
    [this.problem, this.bound] = [problem, bound];
    let outcome = this.attempt(strategies[0]);
    for (let next = 1; outcome.kind === 'stuck' && next < strategies.length; next++) {
      outcome = this.attempt(strategies[next]);
    }
    return outcome;
  }

  private attempt(strategy: Strategy): Arrangement | Deadlock {
    this.begin(strategy);
    const placed = [];
    while (this.pending.length > 0) {
      const request = this.takeHardest();
      const start = this.cheapestStart(request);
      if (start === NONE) return { kind: 'stuck', ceiling: request.ceiling };
      this.grant(request, start);
      placed.push({ request, start });
    }
    return { kind: 'arranged', reads: this.reads, vacated: this.vacated, placed };
  }

  private begin(strategy: Strategy): void {
    const { claims, arrivals, lifetime } = this.problem;
    const { content } = this.registers;
    this.strategy = strategy;
    this.reads = new Array<ValueId>(this.bound).fill(FREE);
    this.writes = this.reads.slice();
    this.sitting = this.bound <= content.length ? content.slice() : content.concat(this.reads);
    this.pending = claims.slice();
    this.vacated = [];
    for (const { read } of claims) {
      for (const value of read) {
        if (value === PADDING || this.sitting[this.registers.of[value]] !== value) continue;
        // A member that dies here needs no register besides the tuple's. When room is short, one
        // that stays live is placed again too, so that it can stay in the tuple.
        if (lifetime(value) === 'dying') this.vacate(value);
        else if (strategy.waste > 0) this.displace(value);
      }
    }
    for (const value of arrivals) {
      const inClaim = claims.some(({ read }) => read.includes(value));
      if (!inClaim || lifetime(value) !== 'dying') this.enqueue(value);
    }
  }

  private takeHardest(): Request {
    const { pending } = this;
    let hardest = 0;
    for (let index = 1; index < pending.length; index++) {
      if (pending[index].rank > pending[hardest].rank) hardest = index;
    }
    return pending.splice(hardest, 1)[0];
  }

  private cheapestStart(request: Request): number {
    const { fixed, size, alignment } = request;
    const last = Math.min(this.bound, request.ceiling) - size;
    if (fixed !== NONE) {
      return fixed <= last && this.costAt(request, fixed) < Infinity ? fixed : NONE;
    }
    let best = NONE;
    let least = Infinity;
    for (let start = 0; start <= last && least > 0; start += alignment) {
      const cost = this.costAt(request, start);
      if (cost >= least) continue;
      best = start;
      least = cost;
    }
    return best;
  }

  private costAt(request: Request, start: number): number {
    const { reads, writes, sitting } = this;
    let copies = 0;
    let waste = 0;
    for (let offset = 0; offset < request.size; offset++) {
      const unit = start + offset;
      const read = readAt(request, offset);
      const write = writeAt(request, read);
      if (read !== FREE && reads[unit] !== FREE && reads[unit] !== read) return Infinity;
      if (
        write !== FREE &&
        writes[unit] !== FREE &&
        (write === WRITTEN || writes[unit] !== write)
      ) {
        return Infinity;
      }
      const sitter = sitting[unit];
      if (this.isInTheWay(sitter, read, write)) {
        const rank = rankOfValue(this.steps, sitter, this.problem.lifetime(sitter));
        if (rank >= request.rank) return Infinity;
        copies += displacing / this.steps.size[sitter];
      }
      if (read !== FREE && reads[unit] !== read && this.registers.held[unit] !== read) {
        copies += 1 / this.steps.size[read];
      }
      if (this.strategy.waste > 0 && this.wastes(unit, read, write)) waste++;
    }
    const { strategy } = this;
    return waste * strategy.waste + (copies + this.misfit(request, start)) * strategy.copy;
  }

  /** Whether this booking takes a unit that a value which stays live could otherwise have used. */
  private wastes(unit: number, read: ValueId, write: ValueId): boolean {
    if ((read === FREE && write === FREE) || this.writes[unit] !== FREE) return false;
    const granted = this.reads[unit];
    if (granted === FREE) return true;
    return write === WRITTEN && this.problem.lifetime(granted) !== 'dying';
  }

  private misfit({ settles, size }: Request, start: number): number {
    let cost = 0;
    for (let member = 0; member < settles.length; member++) {
      if (settles[member] === PADDING) continue;
      const unit = start + (member * size) / settles.length;
      cost += this.homes.misfit(settles[member], unit, this.problem.time);
    }
    return cost;
  }

  private isInTheWay(sitter: ValueId, read: ValueId, write: ValueId): boolean {
    if (sitter === FREE) return false;
    if (read !== FREE && read !== sitter) return true;
    return write !== FREE && write !== sitter && this.problem.lifetime(sitter) !== 'dying';
  }

  private grant(request: Request, start: number): void {
    for (let offset = 0; offset < request.size; offset++) {
      const unit = start + offset;
      const read = readAt(request, offset);
      const write = writeAt(request, read);
      if (this.isInTheWay(this.sitting[unit], read, write)) this.displace(this.sitting[unit]);
      if (read !== FREE) this.reads[unit] = read;
      if (write !== FREE) this.writes[unit] = write;
    }
  }

  private vacate(value: ValueId): void {
    const register = this.registers.of[value];
    this.sitting.fill(FREE, register, register + this.steps.size[value]);
    this.vacated.push(value);
  }

  private displace(value: ValueId): void {
    this.vacate(value);
    this.enqueue(value);
  }

  private enqueue(value: ValueId): void {
    this.pending.push(floater(this.steps, value, this.problem.lifetime(value)));
  }
}

/** Moves the values that have a new register there, and tells each operand its own. */
export function adopt(
  { vacated, placed }: Arrangement,
  registers: Registers,
  table: InstructionTable,
): void {
  for (const value of vacated) registers.release(value);
  for (const { request, start } of placed) {
    if (request.operands.length === 0) registers.occupy(request.read[0], start);
    for (const operand of request.operands) table.setRegister(operand, start);
    registers.touch(start + request.size);
  }
}

/** Padding in a source reads whatever is there, so it counts as `FREE`. */
function readAt({ read, size }: Request, offset: number): ValueId {
  if (read.length === 0) return FREE;
  return read[read.length === size ? offset : offset >> 1];
}

function writeAt({ writes, keeps }: Request, read: ValueId): ValueId {
  // No result may overlap a source that is killed late, not even its padding.
  if (writes || (keeps && read === PADDING)) return WRITTEN;
  return keeps ? read : FREE;
}
