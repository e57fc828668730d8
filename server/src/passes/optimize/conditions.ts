/** Uses what an if tells about its own condition. */
import { addToGroup } from '../../base/grouping';
import { firstBlock, ifBefore, lastBlock } from '../../nir/control-flow';
import { Builder } from '../../nir/edit/builder';
import { insertAtStart, type Outcome } from '../../nir/edit/rewrite';
import { constantBits } from '../../nir/queries';
import type { Block, Instruction, PhiInstruction, Shader, Source } from '../../nir/shader';
import { localPass, type Visitor } from '../walk';

export const propagateConditions = localPass({
  name: 'conditions',
  switch: {
    name: 'conditions',
    help: 'Treat a condition as known in the arms of its if, and replace phis that only repeat it',
    onByDefault: true,
  },
  visitorFor: (shader) => new Conditions(shader),
});

/** What a condition is in an arm, and the index of that arm's last block. */
interface Truth {
  readonly holds: boolean;
  readonly until: number;
}

class Conditions implements Visitor {
  private readonly truths = new Map<Instruction, Truth>();
  private readonly builder: Builder;
  /** What is placed at the start of a block once the walk is over. */
  private readonly added = new Map<Block, Instruction[]>();
  private block: Block;

  constructor(private readonly shader: Shader) {
    this.builder = new Builder(shader);
    this.block = shader.entry.blocks[0];
  }

  readonly enterBlock = (block: Block): void => {
    this.block = block;
    const branch = block.parent;
    if (branch?.kind !== 'if') return;
    const holds = block === firstBlock(branch.thenArm);
    if (!holds && block !== firstBlock(branch.elseArm)) return;
    branch.condition = this.known(branch.condition);
    const { value } = branch.condition;
    if (value.components > 1 || value.kind === 'constant') return;
    const until = lastBlock(holds ? branch.thenArm : branch.elseArm).index;
    this.truths.set(value, { holds, until });
  };

  /** A phi's sources are read on its edges, where less may be known. */
  readonly rewrite = (instruction: Instruction): Outcome => {
    if (instruction.kind === 'phi') return this.repeatedCondition(instruction);
    if (instruction.kind !== 'alu' || this.block.ifDepth === 0) return undefined;
    const { sources } = instruction;
    let outcome: Outcome;
    for (let at = 0; at < sources.length; at++) {
      const known = this.known(sources[at]);
      if (known === sources[at]) continue;
      sources[at] = known;
      outcome = 'changed';
    }
    return outcome;
  };

  readonly finish = (): boolean => {
    for (const [block, instructions] of this.added) insertAtStart(block, instructions);
    return this.added.size > 0;
  };

  private known(source: Source): Source {
    const truth = source.value.bitSize === 1 ? this.truths.get(source.value) : undefined;
    if (!truth || truth.until < this.block.index) return source;
    this.builder.origin = source.value.origin;
    const constant = this.builder.integer(Number(truth.holds), 1);
    return {
      value: this.placeIn(this.shader.entry.blocks[0], constant).value,
      swizzle: source.swizzle,
    };
  }

  /** Such phis are what lowering a `return` or a `continue` leaves. */
  private repeatedCondition(phi: PhiInstruction): Source | undefined {
    const { builder, block } = this;
    const isChoice = phi.bitSize === 1 && phi.components === 1 && phi.sources.length === 2;
    const branch = isChoice && ifBefore(block);
    if (!branch) return undefined;
    const fromThen = phi.detail.indexOf(lastBlock(branch.thenArm));
    const ifTrue = constantBits(phi.sources[fromThen]);
    const ifFalse = constantBits(phi.sources[1 - fromThen]);
    if (ifTrue === undefined || ifFalse === undefined) return undefined;
    builder.origin = phi.origin;
    if (ifTrue === ifFalse) return this.placeIn(block, builder.integer(ifTrue, 1));
    return ifTrue ? branch.condition : this.placeIn(block, builder.alu('inot', branch.condition));
  }

  private placeIn(block: Block, made: Source): Source {
    for (const instruction of this.builder.take()) {
      instruction.block = block;
      addToGroup(this.added, block, instruction);
    }
    return made;
  }
}
