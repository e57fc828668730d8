/**
 * Decides which booleans live in registers, as 0 or all ones, because the predicates would run short.
 * It is a linear scan over the layout: when too many are live, the one that lives longest gives way.
 */
import { ifAfter, lastBlock, outerLoop } from '../../../nir/control-flow';
import type { Block, Instruction, Loop, PhiInstruction, Shader, Source } from '../../../nir/shader';
import { PREDICATE_COUNT } from '../register-files';
import { isRenaming } from './usage';

/** One predicate stays free for bounds checks, and for branching on a boolean in a register. */
const capacity = PREDICATE_COUNT - 1;

interface Intervals {
  /** In order of definition. */
  readonly booleans: Instruction[];
  readonly start: Int32Array;
  readonly end: Int32Array;
}

/** By instruction id: 1 for a boolean that lives in a register. */
export function findRegisterBooleans(shader: Shader): Uint8Array {
  const inRegister = new Uint8Array(shader.valueCount);
  const { booleans, start, end } = findIntervals(shader);
  let live: number[] = [];
  for (const { id, components } of booleans) {
    live = live.filter((other) => end[other] > start[id]);
    live.push(id);
    if (live.length <= capacity && components === 1) continue;
    const longest = components > 1 ? id : live.reduce((a, b) => (end[b] > end[a] ? b : a));
    inRegister[longest] = 1;
    live = live.filter((other) => other !== longest);
  }
  if (inRegister.includes(1)) avoidConversions(booleans, inRegister);
  return inRegister;
}

const combinesBooleans = (value: Instruction): boolean =>
  value.kind === 'phi' || /^i(and|or|xor|not)$/.test(value.operation?.name ?? '');

/** Logic on booleans that are all in registers is cheapest done, and left, there. */
function avoidConversions(booleans: readonly Instruction[], inRegister: Uint8Array): void {
  const needsNoPredicate = ({ value }: Source): boolean =>
    inRegister[value.id] === 1 || value.kind === 'constant' || value.kind === 'undefined';
  for (const boolean of booleans) {
    const { id, sources } = boolean;
    const readsRegister = sources.some(({ value }) => inRegister[value.id] === 1);
    if (readsRegister && combinesBooleans(boolean) && sources.every(needsNoPredicate)) {
      inRegister[id] = 1;
    }
  }
}

function findIntervals(shader: Shader): Intervals {
  const { blocks } = shader.entry;
  const start = new Int32Array(shader.valueCount);
  const end = new Int32Array(shader.valueCount);
  const blockStarts = new Int32Array(blocks.length + 1);
  for (const { index, instructions } of blocks) {
    blockStarts[index + 1] = blockStarts[index] + instructions.length + 1;
  }
  const endOf = (block: Block): number => blockStarts[block.index + 1] - 1;
  const startOfLoop = (loop: Loop): number => blockStarts[(loop.body[0] as Block).index];

  const use = (value: Instruction, position: number, block: Block): void => {
    if (value.bitSize !== 1) return;
    let until = position;
    for (
      let loop = block.loop;
      loop && startOfLoop(loop) > start[value.id];
      loop = outerLoop(loop)
    ) {
      until = endOf(lastBlock(loop.body));
    }
    end[value.id] = Math.max(end[value.id], until);
  };

  const booleans: Instruction[] = [];
  const phis: PhiInstruction[] = [];
  const renamings: Instruction[] = [];
  for (const block of blocks) {
    let position = blockStarts[block.index];
    for (const instruction of block.instructions) {
      const { id, kind } = instruction;
      start[id] = kind === 'phi' ? blockStarts[block.index] : position;
      if (kind !== 'phi') for (const { value } of instruction.sources) use(value, position, block);
      position++;
      if (instruction.bitSize !== 1 || instruction.components === 0) continue;
      if (kind === 'phi') phis.push(instruction);
      if (isRenaming(instruction)) renamings.push(instruction);
      else if (kind !== 'constant' && kind !== 'undefined') booleans.push(instruction);
    }
    const branch = ifAfter(block);
    if (branch) use(branch.condition.value, position, block);
  }
  for (const { sources, detail } of phis) {
    sources.forEach(({ value }, at) => use(value, endOf(detail[at]), detail[at]));
  }
  for (const { id, sources } of renamings.reverse()) {
    for (const { value } of sources) end[value.id] = Math.max(end[value.id], end[id]);
  }
  return { booleans, start, end };
}
