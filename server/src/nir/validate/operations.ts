/** Checks one instruction against its row: the number of sources, and their widths and lanes. */
import { counted } from '../../syntax/counted';
import type { AluInstruction, Instruction, NirFunction } from '../shader';
import { checkIntrinsic } from './intrinsics';
import { checkLookup } from './lookups';
import type { Problems } from './problem';
import { expectDeref } from './sources';

export function checkOperation(
  instruction: Instruction,
  owner: NirFunction,
  problems: Problems,
): void {
  switch (instruction.kind) {
    case 'alu':
      return checkAlu(instruction, problems);
    case 'intrinsic':
      return checkIntrinsic(instruction, owner, problems);
    case 'texture':
      return checkLookup(instruction, problems);
    case 'constant':
      if (instruction.detail.length === instruction.lanes) return;
      return problems.add(
        instruction,
        'result',
        `the constant has ${counted(instruction.lanes, 'lane')}, but ${counted(instruction.detail.length, 'value')}`,
      );
    case 'phi':
      return instruction.sources.forEach((_, index) => {
        problems.expectBits(instruction, index, instruction.bitSize, 'the phi is');
        problems.expectLanes(instruction, index, instruction.lanes, 'the phi');
      });
    case 'deref':
      if (instruction.detail.step === 'var' || instruction.detail.step === 'cast') return;
      if (instruction.sources.length > 1) problems.expectLanes(instruction, 1, 1, 'an index');
      return expectDeref(instruction, 0, problems);
    case 'call':
      problems.expectCount(instruction, instruction.detail.parameterCount, instruction.detail.name);
      return;
    default:
      return;
  }
}

function checkAlu(instruction: AluInstruction, problems: Problems): void {
  const { operation, sources, bitSize } = instruction;
  const { inputs, output, name } = operation;
  if (!problems.expectCount(instruction, inputs.length, name)) return;
  if (output.lanes !== 0 && output.lanes !== instruction.lanes) {
    const message = `${name} gives ${counted(output.lanes, 'lane')}, not ${instruction.lanes}`;
    return problems.add(instruction, 'result', message);
  }
  if (output.bitSize !== 0 && output.bitSize !== bitSize) {
    return problems.add(
      instruction,
      'result',
      `${name} gives a ${output.bitSize}-bit value, not a ${bitSize}-bit one`,
    );
  }
  let unsized: number = output.bitSize === 0 ? bitSize : 0;
  for (let index = 0; index < inputs.length; index++) {
    const input = inputs[index];
    const { value, swizzle } = sources[index];
    if (input.bitSize === 0) unsized ||= value.bitSize;
    const expected = input.bitSize || unsized;
    if (value.bitSize !== expected) {
      const agreement = output.bitSize === 0 ? 'is declared as' : 'compares it with an operand of';
      const reason = `${name} ${input.bitSize ? 'takes' : agreement}`;
      problems.expectBits(instruction, index, expected, reason);
    } else if (input.base === 'float' && expected < 16) {
      const given = `${problems.nameOf(value)} is ${counted(expected, 'bit')} wide`;
      problems.add(instruction, index, `${given}, but ${name} takes floats of 16, 32 or 64 bits`);
    }
    const lanes = input.lanes || instruction.lanes;
    if (swizzle.length !== lanes) problems.expectLanes(instruction, index, lanes, `this ${name}`);
  }
}
