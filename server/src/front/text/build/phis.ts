/** Gives each phi its sources, once all of the function's values and edges are known. */
import { jumpOf } from '../../../nir/control-flow';
import { wholeOf } from '../../../nir/create';
import type { Block, PhiInstruction, Source } from '../../../nir/shader';
import { quote } from '../line/scanner';
import type { InstructionStatement, WrittenOperand } from '../statement';
import type { BuildContext } from './context';
import { readSource } from './sources';

export class Labels {
  readonly blocks = new Map<string, Block>();
  readonly names = new Map<Block, string>();

  add(name: string, block: Block): void {
    this.blocks.set(name, block);
    if (!this.names.has(block)) this.names.set(block, name);
  }

  /** An arm that is left out, or empty and unlabelled, goes by the label of the block before its if. */
  standIn(block: Block): Block {
    const omitted =
      !this.names.has(block) && block.parent?.kind === 'if' && block.predecessors.length === 1;
    const made = ({ origin }: { origin: number }): boolean => origin > block.origin;
    return omitted &&
      block.predecessors[0].successors.length === 2 &&
      block.instructions.every((each) => each.kind === 'constant' && made(each))
      ? block.predecessors[0]
      : block;
  }

  describe(block: Block): string {
    return this.names.get(this.standIn(block)) ?? 'an unlabelled block';
  }
}

const mostListed = 8;

export function completePhi(
  context: BuildContext,
  phi: PhiInstruction,
  statement: InstructionStatement,
  labels: Labels,
): void {
  const { predecessors } = phi.block!;
  const complain = (
    span: WrittenOperand | InstructionStatement['opcode'],
    message: string,
  ): void => {
    if (context.outer.doubtfulFlow) return context.mute();
    const listed = predecessors.slice(0, mostListed).map((block) => labels.describe(block));
    context.error(span, `${message}; the block's predecessors are ${listed.join(', ') || 'none'}`);
  };
  const waiting = new Map(predecessors.map((block) => [labels.standIn(block), block]));
  const seen = new Set<Block>();
  for (const operand of statement.operands) {
    const label = operand.label!;
    const named = labels.blocks.get(label.text);
    const predecessor = named && waiting.get(named);
    if (!predecessor) {
      if (!named) {
        return complain(
          label,
          `no block is labelled ${quote(label.text)} (by a line ${quote(`block ${label.text}:`)})`,
        );
      }
      return complain(
        label,
        `${label.text} ${seen.has(named) ? 'is named twice' : 'does not lead here'}`,
      );
    }
    waiting.delete(named);
    seen.add(named);
    phi.detail.push(predecessor);
    phi.sources.push(sourceAtEnd(context, operand, phi, predecessor));
  }
  const [missing] = waiting.values();
  if (missing) complain(statement.opcode, `the phi has no source for ${labels.describe(missing)}`);
}

/** Whatever the operand needs, such as a literal's constant, goes at the end of the predecessor. */
function sourceAtEnd(
  context: BuildContext,
  operand: WrittenOperand,
  phi: PhiInstruction,
  predecessor: Block,
): Source {
  const plain = operand.kind === 'value' && !operand.suffix && !operand.modifiers;
  const value = plain ? context.scope.get(operand.text) : undefined;
  if (value && value.components > 0) return wholeOf(value);
  const jump = jumpOf(predecessor) ? predecessor.instructions.pop() : undefined;
  context.block = predecessor;
  const source = readSource(context, operand, {
    base: null,
    bitSize: phi.bitSize,
    components: phi.components,
  });
  if (jump) predecessor.instructions.push(jump);
  return source;
}
