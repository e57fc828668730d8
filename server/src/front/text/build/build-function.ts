/** Builds the control flow of one function. What lacks its `}` is closed at the end. */
import { closestName } from '../../../base/wording';
import { linkBlocks } from '../../../nir/control-flow';
import { createBlock, createIf, createLoop, wholeOf } from '../../../nir/create';
import type { ControlNode, If, Loop, NirFunction, PhiInstruction } from '../../../nir/shader';
import { withoutColour } from '../line/pasted-text';
import type { Construct } from '../shader-syntax';
import {
  type BlockStatement,
  type IfStatement,
  type InstructionStatement,
  isNumberedValue,
  type Statement,
} from '../statement';
import { BuildContext, originOfLine, type ShaderContext } from './context';
import { defineRegister } from './definitions';
import { buildInstruction } from './instructions';
import { booleanType } from './literals';
import { completePhi, Labels } from './phis';
import { readSource } from './sources';
import { createVariable } from './variables';

export function buildFunction(outer: ShaderContext, owner: NirFunction, extent: Construct): void {
  new FunctionBuilder(outer, owner, extent).run();
}

/** Each search for a near name reads every name. */
const mostSuggestions = 20;

class FunctionBuilder {
  private readonly context: BuildContext;
  private readonly labels = new Labels();
  private readonly phis: PhiInstruction[] = [];
  /** Each open if and loop, with the list that holds it. */
  private readonly open: { node: If | Loop; list: ControlNode[] }[] = [];
  private list: ControlNode[];
  private loopDepth = 0;

  constructor(
    private readonly outer: ShaderContext,
    private readonly owner: NirFunction,
    private readonly extent: Construct,
  ) {
    this.context = new BuildContext(
      outer,
      createBlock(originOfLine(extent.line)),
      extent.endLine - extent.line,
    );
    this.list = owner.body = [this.context.block];
  }

  run(): void {
    const { context, extent } = this;
    const { statements } = this.outer;
    for (let line = extent.line; line <= extent.endLine; line++) {
      context.line = line;
      this.visit(statements[line]);
    }
    while (this.open.length > 0) this.close();
    linkBlocks(this.owner);
    for (const phi of this.phis) {
      context.line = phi.origin;
      completePhi(context, phi, statements[phi.origin] as InstructionStatement, this.labels);
    }
    this.reportUnresolved();
  }

  private visit(statement: Statement): void {
    const { context } = this;
    switch (statement.kind) {
      case 'instruction':
        return this.addInstruction(statement);
      case 'block':
        return this.addLabel(statement);
      case 'if':
        return this.openIf(statement);
      case 'loop':
        return this.openLoop();
      case 'else':
      case 'continue-construct':
        return this.openSecondArm(statement);
      case 'close':
        return this.close();
      case 'register':
        return defineRegister(context, statement);
      case 'variable':
        if (statement.mode === null || statement.mode === 'function_temp') {
          const variable = createVariable(
            statement,
            context.outer.types,
            'function_temp',
            context.origin,
          );
          this.owner.locals.push(variable);
          context.locals.set(variable.name, variable);
        }
        return;
      case 'unreadable':
        this.outer.doubtfulFlow = true;
        return;
      default:
        return;
    }
  }

  private addInstruction(statement: InstructionStatement): void {
    const { form, opcode, fault } = statement;
    if (
      form === 'jump' &&
      !fault &&
      this.loopDepth === 0 &&
      /^(?:break|continue)$/.test(opcode.text)
    ) {
      this.outer.doubtfulFlow = true;
      return this.context.error(opcode, `${opcode.text} is outside any loop`);
    }
    const instruction = buildInstruction(this.context, statement);
    if (instruction?.kind === 'phi') this.phis.push(instruction);
  }

  /** A label in mid-block, such as that of Mesa's exit block, is one more name for the block. */
  private addLabel({ label, fault }: BlockStatement): void {
    const { context, labels } = this;
    if (fault) this.outer.doubtfulFlow = true;
    const earlier = labels.blocks.get(label.text);
    if (!earlier) {
      if (!labels.names.has(context.block) && context.block.instructions.length === 0) {
        context.block.origin = context.origin;
      }
      labels.add(label.text, context.block);
    } else if (!this.atExitBlock()) {
      this.outer.doubtfulFlow = true;
      context.errorAbout(
        label,
        `${label.text} already labels a block`,
        earlier.origin,
        'first used here',
      );
    }
  }

  /** Old releases did not number the exit block, and so called it `block_0` again. */
  private atExitBlock(): boolean {
    const { statements } = this.outer;
    let line = this.context.line + 1;
    while (line < this.extent.endLine && statements[line].end === 0) line++;
    return this.open.length === 0 && line >= this.extent.endLine;
  }

  private openIf({ condition: operand, fault }: IfStatement): void {
    const { context } = this;
    if (fault) context.mute();
    const condition = operand
      ? readSource(context, operand, booleanType)
      : wholeOf(context.placeholder(1, 1));
    if (!operand) this.outer.doubtfulFlow = true;
    const node = createIf(condition, [], [], context.origin, this.hintFor('flatten'));
    this.enter(node, node.thenArm);
  }

  /** From a comment such as `// flatten` or `// don't unroll`, which Mesa prints before the brace. */
  private hintFor<Wish extends string>(wish: Wish): Wish | `dont-${Wish}` | undefined {
    const [, negation, word] =
      /\/\/\s(don't\s)?(\w+)\s*(?:[^\w\s]|$)/.exec(
        withoutColour(this.outer.lineText(this.context.line)),
      ) ?? [];
    if (word !== wish) return undefined;
    return negation ? `dont-${wish}` : wish;
  }

  private openLoop(): void {
    const node = createLoop([], this.context.origin, this.hintFor('unroll'));
    this.loopDepth++;
    this.enter(node, node.body);
  }

  private enter(node: If | Loop, arm: ControlNode[]): void {
    this.list.push(node);
    this.open.push({ node, list: this.list });
    this.startBlock(arm);
  }

  private startBlock(list: ControlNode[]): void {
    this.list = list;
    list.push((this.context.block = createBlock(this.context.origin)));
  }

  private openSecondArm({ kind }: Statement): void {
    const node = this.open.at(-1)?.node;
    const arm = node?.kind === 'if' ? node.elseArm : node?.continueArm;
    if (arm?.length === 0 && (kind === 'else') === (node?.kind === 'if')) this.startBlock(arm);
    else this.outer.doubtfulFlow = true;
  }

  private close(): void {
    const closed = this.open.pop();
    if (!closed) return;
    const { node, list } = closed;
    if (node.kind === 'loop') this.loopDepth--;
    else if (node.elseArm.length === 0) this.startBlock(node.elseArm);
    this.startBlock(list);
  }

  private reportUnresolved(): void {
    const { context } = this;
    context.unresolved.forEach(({ line, name }, index) => {
      const { text } = name;
      context.line = line;
      this.outer.muted.delete(line);
      const later = context.scope.get(text);
      if (later) {
        context.errorAbout(
          name,
          `${text} is used before its definition`,
          later.origin,
          'defined here',
        );
      } else if (/^r\d/.test(text)) {
        context.error(name, `no decl_reg declares ${text}`, undefined, 'undefined-value');
      } else {
        const worthGuessing = index < mostSuggestions && !isNumberedValue(text);
        const meant = worthGuessing ? closestName(text, context.scope.names()) : undefined;
        context.error(name, `${text} is not defined`, meant, 'undefined-value');
      }
      context.mute();
    });
  }
}
