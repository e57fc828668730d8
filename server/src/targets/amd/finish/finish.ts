/** From an allocated program to the final code and its figures. */
import { OPAQUE } from '../../../machine/opaque';
import type { MachineInstruction, UnpackedProgram } from '../../../machine/program';
import type { Fault, FileUsage, MachineCode, TargetContext } from '../../../machine/target';
import { FILL, SPILL } from '../../../machine/transfers';
import { roundUp } from '../../../ops/bits';
import { type ProgramFacts, SCALAR, sharedRegisterStep, VECTOR, waveSizeOf } from '../hardware';
import { encodedBytes } from '../isa/format';
import { isLiteral } from '../isa/operands';
import { isVectorRegister, rowOf } from '../isa/row';
import { markClauses } from './clauses';
import type { TimedCode } from './cycles';
import { expandInstruction } from './expand';
import { flatten, layOut } from './layout';
import { insertWaits } from './waits';

export function finish(
  program: UnpackedProgram,
  usage: readonly FileUsage[],
  context: TargetContext,
): MachineCode {
  const waveSize = waveSizeOf(context);
  const scratchBase = roundUp(program.arrayBytes, 4);
  const laneRegisters = usage[SCALAR].slotBase;
  const wholeWave = usage[VECTOR].units + Math.ceil(usage[SCALAR].slots / waveSize);
  const shared = roundUp(wholeWave + program.reservedRegisters, sharedRegisterStep);
  const areas = { waveSize, scratchBase, laneRegisters, wholeWave, shared };
  let spills = 0;
  let fills = 0;
  for (const block of program.blocks) {
    const output: MachineInstruction[] = [];
    for (const instruction of block.instructions) {
      const { operation, results } = instruction;
      if (operation === SPILL && results[0].file === VECTOR) spills++;
      if (operation === FILL && results[0].file === VECTOR) fills++;
      const expanded = expandInstruction(instruction, areas);
      if (expanded) output.push(...expanded);
      else output.push(instruction);
    }
    block.instructions = output;
  }
  const blocks = layOut(program.blocks);
  insertWaits(blocks);
  blocks.forEach(markClauses);
  const instructions = flatten(blocks);

  let instructionCount = 0;
  let bytes = 0;
  for (const instruction of instructions) {
    const size = instruction.operation === OPAQUE ? 8 : encodedBytes(instruction);
    if (size > 0) instructionCount++;
    bytes += size;
  }
  const spillBytes = 4 * usage[VECTOR].slots;
  const localBytes = scratchBase + spillBytes;
  return {
    files: program.files,
    instructions,
    waveSize,
    instructionCount,
    bytes,
    spills,
    fills,
    spillBytes,
    localBytes,
    detail: { blocks, facts: program.detail as ProgramFacts } satisfies TimedCode,
  };
}

/** Checks the limits that the encodings put on one instruction's sources. */
export function verify({ instructions }: MachineCode): Fault[] {
  return instructions.flatMap((instruction) => {
    const problem = findProblem(instruction);
    return problem
      ? [{ message: `${instruction.operation.name} ${problem}`, origin: instruction.origin }]
      : [];
  });
}

function findProblem(instruction: MachineInstruction): string | null {
  const { sources } = instruction;
  const literals = new Set(sources.filter(isLiteral).map(({ bits }) => bits)).size;
  if (literals > 1) return 'has more than one literal';
  switch (rowOf(instruction).family) {
    case 'salu':
    case 'smem':
      return sources.some(isVectorRegister) ? 'is scalar and reads a VGPR' : null;
    case 'vop1':
    case 'vop2':
    case 'vopc':
    case 'vop3p':
    case 'vop3': {
      const scalars = sources.filter(({ kind, file }) => kind === 'register' && file === SCALAR);
      const distinct = new Set(scalars.map(({ register, size }) => `${register}:${size}`)).size;
      return distinct + literals > 2 ? 'reads more than two values over the constant bus' : null;
    }
    default:
      return null;
  }
}
