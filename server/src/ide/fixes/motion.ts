/**
 * Fixes that shorten a value's life: moving its definition down, or making it again at a distant
 * use. The rules here keep the value the same. That every use is still dominated by its definition
 * is left to the compile that measures the fix.
 */
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import { type InstructionStatement, type Statement, usesOf } from '../../front/text/statement';
import { aluOperations, derivativeIntrinsics } from '../../ops/alu';
import { intrinsicOperations } from '../../ops/intrinsics';
import { textureOperations } from '../../ops/textures';
import { type Occurrence, occurrencesOf } from '../names';
import { instructionAt, lastLineOf } from '../statements';
import { armOf, constructAround, enclosing } from '../structure';
import { insertLine, replaceSpan } from '../text';
import type { Proposal } from './fix';

/** `free` has the same value anywhere; `local` only in its block and before the next write. */
function mobilityOf(statement: InstructionStatement): 'free' | 'local' | 'fixed' {
  const name = statement.opcode.text;
  if (statement.definition?.kind !== 'value') return 'fixed';
  if (usesOf(statement).some(({ kind }) => kind === 'register')) return 'fixed';
  switch (statement.form) {
    case 'constant':
      return 'free';
    case 'alu': {
      const operation = aluOperations.get(name);
      return !operation ? 'fixed' : derivativeIntrinsics.has(operation) ? 'local' : 'free';
    }
    case 'texture':
      return textureOperations.has(name) ? 'local' : 'fixed';
    case 'intrinsic': {
      const operation = intrinsicOperations.get(name);
      if (!operation || operation.vendors || operation.effect === 'write' || name === 'decl_reg') {
        return 'fixed';
      }
      return operation.effect === 'pure' ? 'free' : 'local';
    }
    default:
      return 'fixed';
  }
}

/** Whether a `local` instruction can pass this statement. */
function isHarmless(statement: Statement): boolean {
  if (statement.kind !== 'instruction') {
    return statement.kind === 'blank' || statement.kind === 'wrapped';
  }
  return (
    statement.form === 'deref' ||
    statement.form === 'undefined' ||
    mobilityOf(statement) !== 'fixed'
  );
}

interface Movable {
  readonly line: number;
  readonly statement: InstructionStatement;
  readonly name: string;
  /** Those below the definition, in order. */
  readonly uses: readonly Occurrence[];
}

function movableAt(syntax: ShaderSyntax, line: number): Movable | null {
  const statement = instructionAt(syntax, line);
  if (
    !statement?.definition ||
    mobilityOf(statement) === 'fixed' ||
    lastLineOf(syntax, line) > line
  ) {
    return null;
  }
  const name = statement.definition.text;
  const uses = occurrencesOf(syntax, { kind: 'value', name, line }).filter(
    (use) => use.line > line,
  );
  return uses.length > 0 ? { line, statement, name, uses } : null;
}

export function proposeMove(syntax: ShaderSyntax, line: number): Proposal | null {
  const value = movableAt(syntax, line);
  const destination = value && placeBefore(syntax, line, value.uses);
  if (!value || destination === null) return null;
  const passed = syntax.statements.slice(line + 1, destination);
  if (!passed.some(({ kind }) => kind === 'instruction')) return null;
  if (mobilityOf(value.statement) === 'local' && !passed.every(isHarmless)) return null;

  const start = { line: syntax.firstLine + line, character: 0 };
  const removal = { range: { start, end: { line: start.line + 1, character: 0 } }, newText: '' };
  const moved = indentedFor(syntax, value, syntax.lineText(line), destination);
  return {
    action: `Move ${value.name} down to its first use`,
    kind: 'optimisation',
    edits: [removal, insertLine(syntax, destination, moved)],
  };
}

/** Remakes it after the longest stretch in which nothing reads it. */
export function proposeRemake(syntax: ShaderSyntax, line: number): Proposal | null {
  const value = movableAt(syntax, line);
  if (!value || mobilityOf(value.statement) !== 'free' || value.uses.length < 2) return null;
  const gaps = value.uses.map((use, index) => use.line - (value.uses[index - 1] ?? use).line);
  const distant = gaps.indexOf(gaps.reduce((longest, gap) => Math.max(longest, gap)));
  const { line: destination } = value.uses[distant];
  const around = constructAround(syntax, destination);
  if (distant === 0 || !around || isPhi(syntax, destination)) return null;
  if (leavesItsGuard(syntax, value, destination)) return null;

  const { last } = armOf(around, destination);
  const served = value.uses.slice(distant).filter((use) => use.line <= last);
  const name = freshName(syntax, value);
  const { start, end } = value.statement.definition ?? value.statement;
  const text = syntax.lineText(line);
  const copy = indentedFor(
    syntax,
    value,
    text.slice(0, start) + name + text.slice(end),
    destination,
  );
  return {
    action: `Remake ${value.name} at its use on line ${syntax.firstLine + destination + 1}`,
    kind: 'optimisation',
    edits: [
      insertLine(syntax, destination, copy),
      ...served.map(({ span }) => replaceSpan(syntax, span, name)),
    ],
  };
}

/** After its loop or if, more lanes run together, and a load's index may differ between them. */
function leavesItsGuard(
  syntax: ShaderSyntax,
  { line, statement }: Movable,
  destination: number,
): boolean {
  const home = constructAround(syntax, line);
  const isIndexedLoad = statement.form === 'intrinsic' && usesOf(statement).length > 0;
  return isIndexedLoad && home !== null && destination > armOf(home, line).last;
}

function isPhi(syntax: ShaderSyntax, line: number): boolean {
  return instructionAt(syntax, line)?.form === 'phi';
}

/** The lowest line before which the definition reaches every use without entering a loop. */
function placeBefore(
  syntax: ShaderSyntax,
  line: number,
  uses: readonly Occurrence[],
): number | null {
  const home = constructAround(syntax, line);
  const [first, last] = [uses[0].line, uses[uses.length - 1].line];
  if (!home || first > armOf(home, line).last) return null;
  let destination = isPhi(syntax, first) ? null : first;
  for (let inner = constructAround(syntax, first); inner && inner !== home; inner = inner.parent) {
    if (inner.kind === 'loop' || last > armOf(inner, first).last) destination = inner.line;
  }
  return destination;
}

function freshName(syntax: ShaderSyntax, { name, line }: Movable): string {
  const stem = `%${name.replace(/^(%|ssa_)/, '')}`;
  for (let copy = 2; ; copy++) {
    const candidate = `${stem}_${copy}`;
    if (occurrencesOf(syntax, { kind: 'value', name: candidate, line }).length === 0) {
      return candidate;
    }
  }
}

/** The line keeps its log prefix, and gains a level for each construct that it enters. */
function indentedFor(
  syntax: ShaderSyntax,
  { line, statement }: Movable,
  text: string,
  destination: number,
): string {
  const depthAt = (at: number): number => enclosing(constructAround(syntax, at)).length;
  const deeper = Math.max(0, depthAt(destination) - depthAt(line));
  const lead = text.slice(0, statement.start);
  const margin = lead.endsWith('\t') ? lead + '\t'.repeat(deeper) : lead + ' '.repeat(4 * deeper);
  return margin + text.slice(statement.start);
}
