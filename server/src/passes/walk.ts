/**
 * Passes that look at one instruction at a time. Reaching an instruction in memory costs more than
 * most of them spend on it, so several can share one walk.
 */
import { type Outcome, rewriteInstructions, type Rewriter } from '../nir/edit/rewrite';
import type { Block, Shader } from '../nir/shader';
import { isOn, type Pass, type PassContext } from './pass';

/** One pass's part in one walk. It is also offered what it and the others emit. */
export interface Visitor {
  readonly rewrite: Rewriter;
  readonly enterBlock?: (block: Block) => void;
  /** Runs after the walk, and returns whether it changed the shader. */
  readonly finish?: () => boolean;
}

export interface LocalPass extends Pass {
  readonly visitorFor: (shader: Shader, context: PassContext) => Visitor;
}

export function localPass(pass: Omit<LocalPass, 'run'>): LocalPass {
  return { ...pass, run: (shader, context) => walk(shader, [pass.visitorFor(shader, context)]) };
}

/** Each instruction goes to the parts that are switched on, in this order, until one replaces it. */
export function inOneWalk(...parts: LocalPass[]): Pass {
  return {
    name: parts.map(({ name }) => name).join(', '),
    parts,
    run: (shader, context) =>
      walk(
        shader,
        parts.filter((part) => isOn(part, context)).map((part) => part.visitorFor(shader, context)),
      ),
  };
}

export function walk(shader: Shader, visitors: readonly Visitor[]): boolean {
  const rewriter = visitors.length === 1 ? visitors[0].rewrite : inTurn(visitors);
  const enterBlock = (block: Block): void => {
    for (const visitor of visitors) visitor.enterBlock?.(block);
  };
  const changed = rewriteInstructions(shader, rewriter, { revisit: true, enterBlock });
  return visitors.map(({ finish }) => finish?.()).includes(true) || changed;
}

function inTurn(visitors: readonly Visitor[]): Rewriter {
  const rewriters = visitors.map(({ rewrite }) => rewrite);
  return (instruction, builder) => {
    let edited: Outcome;
    for (const rewrite of rewriters) {
      const outcome = rewrite(instruction, builder);
      if (outcome === 'changed') edited = outcome;
      else if (outcome) return outcome;
    }
    return edited;
  };
}
