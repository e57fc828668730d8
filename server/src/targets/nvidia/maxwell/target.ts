/** Adds the encoder and its checks to the Maxwell target. */
import { OPAQUE } from '../../../machine/opaque';
import type { Fault, MachineCode, Target } from '../../../machine/target';
import { checkControls } from './check-controls';
import { assignControls } from './controls';
import { describeWord, encodeInstruction, encodeProgram } from './encode';
import { EncodingError } from './word';

export function withEncoder(target: Target): Target {
  return {
    ...target,
    encode: ({ instructions }) =>
      instructions.some(({ operation }) => operation === OPAQUE)
        ? null
        : encodeProgram(instructions),
    describeWord,
    verify: (code) => [
      ...findUnencodable(target, code),
      ...checkControls(code.instructions, assignControls(code.instructions)),
    ],
  };
}

function findUnencodable(target: Target, code: MachineCode): Fault[] {
  return code.instructions.flatMap((instruction, index) => {
    try {
      if (instruction.operation !== OPAQUE) encodeInstruction(instruction, index);
      return [];
    } catch (error) {
      if (!(error instanceof EncodingError)) throw error;
      return {
        message: `${target.format(instruction, code, String)} cannot be encoded: ${error.message}`,
        origin: instruction.origin,
      };
    }
  });
}
