/** Uses what an if tells about its own condition. */
import { lastBlock, phisOf } from '../../nir/control-flow';
import { Builder } from '../../nir/edit/builder';
import { applyReplacements, insertAtStart, replaceValue } from '../../nir/edit/rewrite';
import { constantBits } from '../../nir/queries';
import type { Block, ControlNode, If, Instruction, Shader, Source } from '../../nir/shader';
import type { Pass } from '../pass';

export const propagateConditions: Pass = {
  name: 'conditions',
  switch: {
    name: 'conditions',
    help: 'Treat a condition as known in the arms of its if, and replace phis that only repeat it',
    onByDefault: true,
  },
  run: (shader) => shader.entry.blocks.length > 1 && new Conditions(shader).run(),
};

class Conditions {
  /** What the ifs around the current block have tested. */
  private readonly truths = new Map<Instruction, boolean>();
  private readonly builder: Builder;
  private readonly constants: Instruction[] = [];
  private changed = false;

  constructor(private readonly shader: Shader) {
    this.builder = new Builder(shader);
  }

  run(): boolean {
    const { entry } = this.shader;
    this.walk(entry.body);
    insertAtStart(entry.blocks[0], this.constants);
    if (this.changed) applyReplacements(entry);
    return this.changed;
  }

  private walk(nodes: readonly ControlNode[]): void {
    nodes.forEach((node, position) => {
      if (node.kind === 'block') this.walkBlock(node);
      else if (node.kind === 'loop') this.walk(node.body);
      else this.walkIf(node, nodes[position + 1] as Block);
    });
  }

  /** A phi's sources are read on its edges, where less may be known. */
  private walkBlock({ instructions }: Block): void {
    if (this.truths.size === 0) return;
    for (const { kind, sources } of instructions) {
      for (let at = 0; kind === 'alu' && at < sources.length; at++) {
        sources[at] = this.known(sources[at]);
      }
    }
  }

  private walkIf(branch: If, after: Block): void {
    branch.condition = this.known(branch.condition);
    const { value } = branch.condition;
    const isNew = value.components === 1 && value.kind !== 'constant';
    for (const [arm, truth] of [
      [branch.thenArm, true],
      [branch.elseArm, false],
    ] as const) {
      if (isNew) this.truths.set(value, truth);
      this.walk(arm);
    }
    if (isNew) this.truths.delete(value);
    if (after.predecessors.length === 2) this.replaceRepeatingPhis(branch, after);
  }

  private known(source: Source): Source {
    const truth = source.value.bitSize === 1 ? this.truths.get(source.value) : undefined;
    if (truth === undefined) return source;
    this.builder.origin = source.value.origin;
    const { value } = this.builder.integer(Number(truth), 1);
    this.constants.push(...this.builder.take());
    this.changed = true;
    return { value, swizzle: source.swizzle };
  }

  /** Such phis are what lowering a `return` or a `continue` leaves. */
  private replaceRepeatingPhis({ condition, thenArm }: If, after: Block): void {
    const { builder } = this;
    const added: Instruction[] = [];
    for (const phi of phisOf(after).filter(
      ({ bitSize, components }) => bitSize === 1 && components === 1,
    )) {
      const fromThen = phi.detail.indexOf(lastBlock(thenArm));
      const [ifTrue, ifFalse] = [fromThen, 1 - fromThen].map((edge) =>
        constantBits(phi.sources[edge]),
      );
      if (ifTrue === undefined || ifFalse === undefined) continue;
      builder.origin = phi.origin;
      const same = ifTrue === ifFalse && builder.integer(ifTrue, 1);
      replaceValue(phi, same || (ifTrue ? condition : builder.alu('inot', condition)));
      added.push(...builder.take());
      this.changed = true;
    }
    insertAtStart(after, added);
  }
}
