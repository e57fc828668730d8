/** Writes nested ifs and loops. Every loop ends, after a number of rounds that depends on the lane. */
import { instructionKinds, readThroughBinding } from './instructions';
import { type Edge, types, widthOf, type Writer } from './writer';

export interface Statement {
  kind: 'instruction' | 'if' | 'loop' | 'in-turns';
  choices: number[];
  first?: Statement[];
  second?: Statement[];
}

export function writeStatements(writer: Writer, statements: Statement[] = []) {
  for (const statement of statements) {
    writer.decideBy(statement.choices);
    if (statement.kind === 'if') writeIf(writer, statement);
    else if (statement.kind === 'loop') writeLoop(writer, statement);
    else if (statement.kind === 'in-turns') writeInTurns(writer);
    else writer.among(instructionKinds)(writer);
  }
}

function writeJump(writer: Writer, jump: string) {
  const loop = writer.loops.at(-1);
  if (jump === 'break') loop.breaks.push(writer.edge());
  else if (jump === 'continue') loop.repeats.push(writer.edge());
  else writer.mayHaveEnded = true;
  writer.line(jump);
}

/** Gives the ends of the arms that reach the block after the if. */
function writeArms(writer: Writer, condition: string, arms: (() => string | void)[]) {
  const before = writer.edge();
  const ends = arms.flatMap((arm, index) => {
    writer.line(index === 0 ? `if ${condition} {` : '} else {');
    writer.depth++;
    writer.scope = structuredClone(before.scope);
    writer.startBlock();
    const jump = arm();
    if (jump) writeJump(writer, jump);
    writer.depth--;
    return jump ? [] : [writer.edge()];
  });
  writer.line('}');
  writer.scope = ends.length === 1 ? structuredClone(ends[0].scope) : before.scope;
  writer.startBlock();
  return ends;
}

function writePhis(writer: Writer, edges: Edge[]) {
  for (let count = 1 + writer.below(4); count > 0; count--) {
    const type = writer.among(types);
    const sources = edges.map(({ block, scope }) => `${block}: ${writer.pick(type, scope)}`);
    writer.add(type, `phi ${sources.join(', ')}`);
  }
}

function writeIf(writer: Writer, { choices, first, second }: Statement) {
  const jumps = writer.loops.length > 0 ? ['', 'break', 'continue'] : ['', '', '', ''];
  const jump = writer.oneIn(16) ? 'return' : writer.among(jumps);
  const jumpingArm = writer.below(2);
  const arms = [first, second].map((statements, arm) => () => {
    writeStatements(writer, statements);
    return arm === jumpingArm ? jump : '';
  });
  const ends = writeArms(writer, writer.pick('bool'), arms);
  writer.decideBy(choices);
  writePhis(writer, ends);
}

function writeLoop(writer: Writer, { choices, first }: Statement) {
  const [zero, one] = [writer.constant(0), writer.constant(1)];
  const rounds = writer.oneIn(3) ? writer.constant(2) : writer.masked(3);
  const carried = Array.from({ length: 1 + writer.below(6) }, () => writer.among(types));
  const entry = writer.edge();
  writer.line('loop {');
  writer.depth++;
  writer.startBlock();
  const counter = writer.add('int', `phi ${entry.block}: ${zero}`);
  const counterLine = writer.lines.length - 1;
  const phis = carried.map((type) => {
    const name = writer.name();
    const line = writer.line(
      `${widthOf(type)} ${name} = phi ${entry.block}: ${writer.pick(type, entry.scope)}`,
    );
    writer.scope[type].push(name);
    return { type, name, line };
  });
  const next = writer.add('int', `iadd ${counter}, ${one}`);
  const loop = { breaks: [], repeats: [] };
  writer.loops.push(loop);
  writeArms(writer, writer.define('1', `uge ${counter}, ${rounds}`), [() => 'break', () => {}]);
  writeStatements(writer, first);
  writer.decideBy(choices.toReversed());
  for (const { block, scope } of [...loop.repeats, writer.edge()]) {
    writer.lines[counterLine] += `, ${block}: ${next}`;
    for (const { type, name, line } of phis) {
      const peers = phis.filter((phi) => phi.type === type).map((phi) => phi.name);
      const swapped = peers[(peers.indexOf(name) + 1) % peers.length];
      writer.lines[line] += `, ${block}: ${writer.oneIn(3) ? swapped : writer.pick(type, scope)}`;
    }
  }
  writer.loops.pop();
  writer.depth--;
  writer.line('}');
  writer.scope = structuredClone(loop.breaks[0].scope);
  writer.startBlock();
  writePhis(writer, loop.breaks);
}

/**
 * Each lane waits for the round that its index names, and reads through it then. The index does not
 * change in the loop, yet it is uniform only inside the if.
 */
function writeInTurns(writer: Writer) {
  const index = writer.masked(3);
  const [zero, one] = [writer.constant(0), writer.constant(1)];
  const [entry, round] = [writer.block, writer.name()];
  writer.line('loop {');
  writer.depth++;
  writer.startBlock();
  const roundLine = writer.line(`32 ${round} = phi ${entry}: ${zero}`);
  const next = writer.define('32', `iadd ${round}, ${one}`);
  const loop = { breaks: [], repeats: [] };
  writer.loops.push(loop);
  const takeTurn = () => {
    readThroughBinding(writer, index);
    return 'break';
  };
  writeArms(writer, writer.define('1', `ieq ${index}, ${round}`), [takeTurn, () => {}]);
  writer.lines[roundLine] += `, ${writer.block}: ${next}`;
  writer.loops.pop();
  writer.depth--;
  writer.line('}');
  writer.scope = loop.breaks[0].scope;
  writer.startBlock();
}
