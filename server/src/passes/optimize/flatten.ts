/** Runs both arms of a small if, and chooses between their results. */
import { firstBlock, linkMergedBlocks, phisOf } from '../../nir/control-flow';
import { Builder } from '../../nir/edit/builder';
import {
  applyReplacements,
  currentSource,
  insertAtEnd,
  replaceValue,
} from '../../nir/edit/rewrite';
import { isIntrinsic, isReorderable, isVector } from '../../nir/queries';
import type { Block, ControlNode, If, Instruction, Shader, Source } from '../../nir/shader';
import type { IfOutcome } from '../../nir/source-notes';
import { type Pass, thresholdsOf } from '../pass';

export const flattenIfs: Pass = {
  name: 'flatten',
  switch: {
    name: 'flatten',
    help: 'Turn small ifs into choices between values',
    onByDefault: true,
  },
  run: (shader, context) => new Flattening(shader, thresholdsOf(context).flattenedOperations).run(),
};

/** These end up as modifiers of other instructions. */
const freeOperations = new Set(['fneg', 'fabs', 'fsat', 'ineg', 'iabs']);

function isCopy(instruction: Instruction): boolean {
  const { kind } = instruction;
  return (
    kind === 'constant' ||
    kind === 'undefined' ||
    instruction.operation?.name === 'mov' ||
    isVector(instruction)
  );
}

/** Whether lanes may run it that would not have: a load must be of a place that is known to exist. */
function maySpeculate(instruction: Instruction): boolean {
  if (instruction.kind !== 'intrinsic') return instruction.kind === 'alu' || isCopy(instruction);
  if (isDiscard(instruction)) return true;
  const { operation, sources } = instruction;
  const isFixed = sources.every(
    ({ value }, at) => value.kind === 'constant' || /barycentric|mask/.test(operation.sources[at]),
  );
  return isReorderable(instruction) && isFixed && operation.memory?.space !== 'global';
}

function isDiscard(instruction: Instruction): boolean {
  return isIntrinsic(instruction, 'demote') || isIntrinsic(instruction, 'demote_if');
}

class Flattening {
  /** The block that has taken over the code of another, and with it its edges. */
  private readonly heirs = new Map<Block, Block>();
  private readonly builder: Builder;

  constructor(
    private readonly shader: Shader,
    private readonly mostOperations: number,
  ) {
    this.builder = new Builder(shader);
  }

  run(): boolean {
    const { entry } = this.shader;
    this.flattenList(entry.body);
    if (this.heirs.size === 0) return false;
    linkMergedBlocks(entry, this.heirs);
    applyReplacements(entry);
    return true;
  }

  /** Inner ifs go first, since that may leave an outer one small enough. */
  private flattenList(nodes: ControlNode[]): void {
    let kept = 0;
    for (let position = 0; position < nodes.length; position++) {
      const node = nodes[position];
      if (node.kind === 'loop') this.flattenList(node.body);
      if (node.kind === 'if') {
        this.flattenList(node.thenArm);
        this.flattenList(node.elseArm);
      }
      if (node.kind === 'if' && this.isSmall(node)) {
        this.flatten(node, nodes[kept - 1] as Block, nodes[++position] as Block);
      } else nodes[kept++] = node;
    }
    if (kept < nodes.length) nodes.length = kept;
  }

  private isSmall(branch: If): boolean {
    const outcome = this.judge(branch);
    this.shader.notes?.noteIf(branch.origin, outcome);
    return outcome.kind === 'flattened';
  }

  private judge({ thenArm, elseArm, hint }: If): IfOutcome {
    if (thenArm.length > 1 || elseArm.length > 1) return { kind: 'holds-control-flow' };
    let operations = 0;
    for (const { instructions } of [firstBlock(thenArm), firstBlock(elseArm)]) {
      for (const each of instructions) {
        if (isCopy(each)) continue;
        if (hint === 'dont-flatten') return { kind: 'hinted-to-stay' };
        if (each.kind === 'jump') return { kind: 'jumps' };
        if (!maySpeculate(each)) return { kind: 'holds-access', origin: each.origin };
        if (each.kind === 'alu' && !freeOperations.has(each.operation.name)) operations++;
      }
    }
    const most = this.mostOperations;
    return hint === 'flatten' || operations <= most
      ? { kind: 'flattened', operations, byHint: hint === 'flatten' }
      : { kind: 'large', operations, most };
  }

  private flatten({ condition: given, thenArm, elseArm }: If, before: Block, after: Block): void {
    const { builder } = this;
    const condition = currentSource(given);
    for (const [side, arm] of [thenArm, elseArm].entries()) {
      for (const instruction of firstBlock(arm).instructions) {
        builder.origin = instruction.origin;
        if (isDiscard(instruction)) {
          this.discardIf(side === 0 ? condition : builder.alu('inot', condition), instruction);
        } else builder.emitted.push(instruction);
      }
    }
    const phis = phisOf(after);
    for (const phi of phis) {
      const fromThen = phi.detail.findIndex(
        (from) => (this.heirs.get(from) ?? from) === firstBlock(thenArm),
      );
      builder.origin = phi.origin;
      replaceValue(
        phi,
        builder.alu('bcsel', condition, phi.sources[fromThen], phi.sources[1 - fromThen]),
      );
    }
    insertAtEnd(before, builder.take().concat(after.instructions.slice(phis.length)));
    this.heirs.set(after, before);
  }

  private discardIf(taken: Source, discard: Instruction): void {
    const { builder } = this;
    discard.block = null;
    builder.intrinsic('demote_if', [
      discard.sources.length > 0 ? builder.alu('iand', taken, discard.sources[0]) : taken,
    ]);
  }
}
