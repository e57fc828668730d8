/**
 * Puts NIR's registers back into SSA during selection: each write makes a machine value, and phis
 * join them. `nir/edit/construct-ssa.ts` cannot serve, since NIR has no masked write that is tied
 * to an old value. Control flow is structured, so a log of writes that can be undone is enough.
 */
import type { Origin } from '../../../base/locations';
import {
  type MachineBlock,
  type MachinePhi,
  type MachineProgram,
  MAIN_FILE,
  NONE,
  type ValueId,
} from '../../../machine/program';
import { firstBlock, lastBlock, outerLoop } from '../../../nir/control-flow';
import { type Accesses, findLiveAfterLoops, noteAccess } from '../../../nir/edit/live-after-loops';
import { forEachInstruction, isIntrinsic } from '../../../nir/queries';
import { widthOfRegister } from '../../../nir/registers';
import type { Block, IntrinsicInstruction, Loop, Shader } from '../../../nir/shader';

/** The registers that changed on the way to the end of a predecessor, with their values there. */
export type Arrival = ReadonlyMap<number, ValueId>;

export class RegisterVersions {
  /** By the id of a register's declaration. `NONE` while it holds nothing that is read. */
  readonly current: Int32Array;
  /** The blocks of its first and last access. One from the text may be read before it is written. */
  private readonly first: Int32Array;
  private readonly last: Int32Array;
  private readonly origins: Int32Array;
  /** What each loop writes that is also accessed outside it. */
  private readonly written = new Map<Loop, number[]>();
  /** Those of them that are live after it. */
  private readonly liveAfter = new Map<Loop, number[]>();
  /** Pairs of a register and the value that it had. */
  private readonly log: number[] = [];

  constructor(
    shader: Shader,
    private readonly program: MachineProgram,
  ) {
    const unset = (): Int32Array => new Int32Array(shader.valueCount).fill(NONE);
    [this.current, this.first, this.last, this.origins] = [unset(), unset(), unset(), unset()];
    const stores: [register: number, block: Block][] = [];
    const accesses: Accesses[] = [];
    const writtenIn = new Map<Loop, Set<Accesses>>();
    forEachInstruction(shader, (access, block) => {
      const isStore = isIntrinsic(access, 'store_reg');
      if (!isStore && !isIntrinsic(access, 'load_reg')) return;
      const declaration = access.sources[isStore ? 1 : 0].value as IntrinsicInstruction;
      const { id, origin } = declaration;
      accesses[id] ??= { ...widthOfRegister(declaration), readIn: [], replacedIn: [] };
      noteAccess(accesses[id], access as IntrinsicInstruction, writtenIn);
      if (this.last[id] === NONE && !isFromText(shader, id)) this.first[id] = block.index;
      this.last[id] = block.index;
      this.origins[id] = origin;
      if (isStore && block.loop) stores.push([id, block]);
    });
    const previousStore = unset();
    for (const [register, block] of stores) {
      for (let loop = block.loop; loop; loop = outerLoop(loop)) {
        const escapes =
          this.isCarried(register, loop) || this.last[register] > lastBlock(loop.body).index;
        if (!escapes || previousStore[register] >= firstBlock(loop.body).index) break;
        if (!this.written.get(loop)?.push(register)) this.written.set(loop, [register]);
      }
      previousStore[register] = block.index;
    }
    for (const [loop, live] of findLiveAfterLoops(shader.entry, writtenIn)) {
      this.liveAfter.set(
        loop,
        this.written.get(loop)?.filter((register) => live.has(accesses[register])) ?? [],
      );
    }
  }

  write(register: number, value: ValueId): void {
    this.log.push(register, this.current[register]);
    this.current[register] = value;
  }

  mark(): number {
    return this.log.length;
  }

  /** Undoes the writes since a mark, and returns them. */
  rewind(mark: number): Map<number, ValueId> {
    const changes = new Map<number, ValueId>();
    while (this.log.length > mark) {
      const earlier = this.log.pop() as number;
      const register = this.log.pop() as number;
      if (!changes.has(register)) changes.set(register, this.current[register] as ValueId);
      this.current[register] = earlier;
    }
    return changes;
  }

  /** The state at a break. */
  leaving(loop: Loop): Arrival {
    const registers = this.liveAfter.get(loop) ?? [];
    return new Map(registers.map((register) => [register, this.current[register] as ValueId]));
  }

  /** Arrivals are in the order of the block's predecessors. */
  join({ index, loop }: Block, block: MachineBlock, arrivals: readonly Arrival[]): void {
    for (const register of new Set(arrivals.flatMap((changes) => [...changes.keys()]))) {
      if (this.last[register] < index && !(loop && this.isCarried(register, loop))) continue;
      const sources = arrivals.map(
        (changes) => changes.get(register) ?? (this.current[register] as ValueId),
      );
      if (sources.includes(NONE as ValueId)) continue;
      const agree = sources.every((source) => source === sources[0]);
      this.write(register, agree ? sources[0] : this.addPhi(block, register, sources).result);
    }
  }

  /** Returns what to call at the loop's back edge. */
  enterLoop(loop: Loop, header: MachineBlock): () => void {
    const repeats = header.logical.predecessors.length > 1;
    const carried = (this.written.get(loop) ?? []).filter(
      (register) => repeats && this.current[register] !== NONE && this.isCarried(register, loop),
    );
    const phis = carried.map((register) =>
      this.addPhi(header, register, [this.current[register] as ValueId]),
    );
    carried.forEach((register, at) => this.write(register, phis[at].result));
    return () =>
      carried.forEach((register, at) => phis[at].sources.push(this.current[register] as ValueId));
  }

  private isCarried(register: number, loop: Loop): boolean {
    return this.first[register] < firstBlock(loop.body).index;
  }

  private addPhi(block: MachineBlock, register: number, sources: ValueId[]): MachinePhi {
    const origin = this.origins[register] as Origin;
    const phi = { result: this.program.values.add(MAIN_FILE, 1, origin), sources, origin };
    block.phis.push(phi);
    return phi;
  }
}

/** The registers that passes make are always written before they are read. */
export function isFromText(shader: Shader, register: number): boolean {
  return shader.names[register] !== undefined;
}
