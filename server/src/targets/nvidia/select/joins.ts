/**
 * Phis. A block's are made when its first predecessor ends, and gain a source as each one does;
 * predecessors are in layout order, so the sources fall into place. A geometry shader's vertex handle,
 * which NIR does not have, gets a phi of its own wherever paths meet.
 */
import type { MachineBlock, ValueId } from '../../../machine/program';
import { phisOf } from '../../../nir/control-flow';
import type { Block, PhiInstruction } from '../../../nir/shader';
import { GPR, PREDICATE } from '../register-files';
import type { Selection } from './selection';

export class Joins {
  /** By block: the vertex handle on entry. */
  private readonly handles: ValueId[] = [];

  /** `mirrors` is by NIR block index. */
  constructor(
    private readonly selection: Selection,
    private readonly mirrors: readonly (MachineBlock | null)[],
  ) {}

  arrive(block: Block, mirror: MachineBlock): void {
    const { selection } = this;
    phisOf(block).forEach((phi, position) => {
      selection.begin(phi);
      selection.define(phi, mirror.phis[position].result);
    });
    selection.vertexHandle = this.handles[mirror.id] ?? selection.vertexHandle;
  }

  leave(block: Block): void {
    for (const successor of block.successors) {
      this.follow(block, phisOf(successor), this.mirrors[successor.index]!);
    }
  }

  private follow(from: Block, phis: readonly PhiInstruction[], to: MachineBlock): void {
    const { selection } = this;
    const { origin, vertexHandle } = selection;
    // NIR's sources are usually in layout order too, which spares a search.
    let edge = to.phis[0]?.sources.length ?? 0;
    // Predicates that only feed registers end before those that feed predicates begin.
    for (const file of [GPR, PREDICATE]) {
      phis.forEach((phi, position) => {
        if (selection.fileFor(phi) !== file) return;
        selection.origin = phi.origin;
        if (phi.detail[edge] !== from) edge = phi.detail.indexOf(from);
        const word = selection.word(phi.sources[edge]);
        const value = file === GPR ? selection.inRegister(word, true) : selection.inPredicate(word);
        this.addSource(to, position, file, value);
      });
    }
    selection.origin = origin;
    if (vertexHandle === null) return;
    const meets = to.logical.predecessors.length > 1;
    this.handles[to.id] = meets ? this.addSource(to, phis.length, GPR, vertexHandle) : vertexHandle;
  }

  /** Gives the phi's result. */
  private addSource(block: MachineBlock, position: number, file: number, source: ValueId): ValueId {
    const { selection } = this;
    block.phis[position] ??= {
      result: selection.newValue(file),
      sources: [],
      origin: selection.origin,
    };
    block.phis[position].sources.push(source);
    return block.phis[position].result;
  }
}
