/** A shader's text as steps that can change places: each instruction's lines, with what must stay before it. */
import type { Lines, ShaderSyntax } from '../../front/text/shader-syntax';
import { ifAfter } from '../../nir/control-flow';
import { someInstruction } from '../../nir/queries';
import type { Block, Instruction, NirFunction, Shader } from '../../nir/shader';
import { groupBy } from '../../base/grouping';
import { instructionAt, lastLineOf } from '../statements';
import { accessOf, EffectOrder } from './effects';

export interface Step {
  /** Its place among all steps, in the order of the text. */
  readonly index: number;
  /** Of its statement, which is also the origin of its instructions. */
  readonly line: number;
  /** With the comments just above it, and the rest of a wrapped statement. */
  readonly lines: Lines;
  readonly owner: NirFunction;
  readonly home: Block;
  /** The steps whose values it reads, and those of its block whose effects must come first. */
  readonly predecessors: Step[];
  readonly readers: Step[];
  /** The blocks at whose end a phi or a condition reads it. */
  readonly readAtEndOf: Block[];
  /** Whether it gives the same value in a later block, where fewer lanes may run. */
  readonly maySink: boolean;
}

/** Phis and jumps are no steps, since they stay at the ends of their blocks. */
export function findSteps(syntax: ShaderSyntax, shader: Shader): Step[] {
  const blocks = shader.functions.flatMap((owner) =>
    owner.blocks.map((block) => ({ owner, block })),
  );
  const writesMemory = someInstruction(shader, mayWriteMemory);
  const steps: Step[] = [];
  const byLine = new Map<number, Step>();
  for (const { owner, block } of blocks) {
    const statements = groupBy(block.instructions, ({ origin }) => origin).filter(([{ origin }]) =>
      isStep(syntax, origin),
    );
    if (statements.some(([{ origin }]) => sharesComment(syntax, origin))) continue;
    const effects = new EffectOrder<Step>();
    for (const instructions of statements) {
      const line = instructions[0].origin;
      const step: Step = {
        index: steps.length,
        line,
        lines: {
          first: steps.length === 0 ? line : firstCommentAbove(syntax, line),
          last: lastLineOf(syntax, line),
        },
        owner,
        home: block,
        predecessors: [],
        readers: [],
        readAtEndOf: [],
        maySink: instructions.every((instruction) => maySink(instruction, writesMemory)),
      };
      for (const instruction of instructions) effects.add(step, accessOf(instruction));
      steps.push(step);
      byLine.set(line, step);
    }
  }
  for (const { block } of blocks) linkReaders(block, byLine);
  return steps;
}

function linkReaders(block: Block, byLine: ReadonlyMap<number, Step>): void {
  for (const instruction of block.instructions) {
    const reader = byLine.get(instruction.origin);
    instruction.sources.forEach(({ value }, position) => {
      const source = byLine.get(value.origin);
      if (!source || source === reader) return;
      if (!reader) {
        return void source.readAtEndOf.push(
          instruction.kind === 'phi' ? instruction.detail[position] : block,
        );
      }
      source.readers.push(reader);
      reader.predecessors.push(source);
    });
  }
  const condition = ifAfter(block)?.condition.value;
  if (condition) byLine.get(condition.origin)?.readAtEndOf.push(block);
}

function isStep(syntax: ShaderSyntax, line: number): boolean {
  const form = instructionAt(syntax, line)?.form;
  return form !== undefined && form !== 'phi' && form !== 'jump';
}

/** A line that starts or ends a longer comment or a string would take others into it, so its block stays as it is. */
function sharesComment(syntax: ShaderSyntax, line: number): boolean {
  const { remarks, start } = syntax.statements[line];
  const before = syntax
    .lineText(line)
    .slice(0, start)
    .replace(/\/\*.*?\*\//g, '');
  return Boolean(remarks?.opensComment || remarks?.closesString) || /\*\/|"\w*\(/.test(before);
}

/** Settings and Mesa's notes on a block's edges belong to no instruction. */
function firstCommentAbove(syntax: ShaderSyntax, line: number): number {
  const isOwnComment = (above: number): boolean =>
    syntax.statements[above].kind === 'blank' &&
    !syntax.statements[above].remarks &&
    /^\s*\/\/(?!\s*(preds|succs):|.*\*\/)/.test(syntax.lineText(above));
  let first = line;
  while (first > 0 && isOwnComment(first - 1)) first--;
  return first;
}

/** A lookup with derivatives needs the lanes beside it to run too. */
function maySink(instruction: Instruction, writesMemory: boolean): boolean {
  if (instruction.kind === 'texture') {
    return !writesMemory && !instruction.operation.implicitDerivatives;
  }
  return accessOf(instruction) === null;
}

function mayWriteMemory(instruction: Instruction): boolean {
  const access = accessOf(instruction);
  return (
    access !== null && access.writes && (access.space === 'memory' || access.space === 'anything')
  );
}
