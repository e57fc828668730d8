/** Whether an invariant may leave a loop: Mesa's rule, and then ours about register pressure. */
import { lastBlock, preheaderOf } from '../../../nir/control-flow';
import { countUses, isOperandLike } from '../../../nir/queries';
import type { Instruction, Loop, Shader } from '../../../nir/shader';
import type { PassContext } from '../../pass';
import { estimatePeaks, registersFor } from './estimate-demand';

export type HoistRefusal = 'guarded' | 'long-loop' | 'pressure';

/** From a loop of this many instructions, only constants and lookups leave. */
const longLoop = 100;

/** The registers that allocation may need beyond the estimate, for temporaries and tuples. */
const estimateError = 4;

/** Booleans live in a small file of their own, which the estimate does not follow. */
const booleansPerNest = 3;

/** What an outermost loop can still take, since all that leaves it is live throughout it. */
interface Headroom {
  registers: number;
  booleans: number;
}

export class HoistPolicy {
  /** By block index: how many instructions come before the block. */
  private readonly starts = [0];
  /** By block index, for the blocks in loops. Estimated when it is first needed. */
  private headrooms: Headroom[] | null = null;
  private usesLeft: Int32Array | null = null;

  constructor(
    private readonly shader: Shader,
    private readonly context: PassContext,
  ) {
    for (const { instructions, index } of shader.entry.blocks) {
      this.starts.push(this.starts[index] + instructions.length);
    }
  }

  /** Null lets it leave. `paid` says that it has already left a loop inside this one. */
  refusal(invariant: Instruction, loop: Loop, paid: boolean): HoistRefusal | null {
    const first = preheaderOf(loop).index + 1;
    const length = this.starts[lastBlock(loop.body).index + 1] - this.starts[first];
    const { kind } = invariant;
    if (length >= longLoop && kind !== 'constant' && kind !== 'texture') return 'long-loop';
    if (!this.context.mayHoist) return 'pressure';
    if (paid) return null;
    this.headrooms ??= this.estimateHeadrooms();
    return this.pay(invariant, this.headrooms[first]) ? null : 'pressure';
  }

  private pay(invariant: Instruction, headroom: Headroom): boolean {
    const { vectors } = this.context.capabilities;
    const usesLeft = (this.usesLeft ??= countUses(this.shader));
    let registers = registersFor(invariant, vectors);
    let booleans = Number(invariant.bitSize === 1);
    for (const { value } of invariant.sources) {
      if (usesLeft[value.id] > 1 || isOperandLike(value)) continue;
      registers -= registersFor(value, vectors);
      booleans -= Number(value.bitSize === 1);
    }
    if (registers > headroom.registers || booleans > headroom.booleans) return false;
    headroom.registers -= registers;
    headroom.booleans -= booleans;
    for (const { value } of invariant.sources) usesLeft[value.id]--;
    return true;
  }

  private estimateHeadrooms(): Headroom[] {
    const peaks = estimatePeaks(this.shader, this.context.capabilities.vectors);
    const peak = peaks.reduce((most, each) => Math.max(most, each));
    const limit = Math.max(peak, this.context.roomAround(peak) - estimateError);
    let nest: Headroom = { registers: limit, booleans: booleansPerNest };
    return this.shader.entry.blocks.map(({ loop, index }) => {
      if (loop) nest.registers = Math.min(nest.registers, limit - peaks[index]);
      else nest = { registers: limit, booleans: booleansPerNest };
      return nest;
    });
  }
}
