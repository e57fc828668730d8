/** Structured control flow. There is no `do` instruction: `while` alone marks a loop. */
import type { MachineOperation } from '../../../machine/program';
import { type AluRow, isEnabled } from './alu';

/**
 * The `detail` of an `if` or a `sel` before it is finished: the instruction that sets its flag.
 * That instruction's sources follow its own, so the flag never has to be allocated.
 */
export interface FlagTest {
  readonly row: AluRow;
  readonly firstSource: number;
}

function branch(name: string, jumpsWhenEnabled: boolean): MachineOperation {
  return {
    name,
    effect: 'terminator',
    execute(wave, { flags, target }) {
      for (const lane of wave.active) {
        if (isEnabled(wave, flags, lane, 0) === jumpsWhenEnabled) wave.jump(lane, target);
      }
    },
  };
}

export const IF = branch('if', false);
export const ELSE = branch('else', true);
export const BREAK = branch('break', true);
export const WHILE = branch('while', true);
export const ENDIF: MachineOperation = { name: 'endif', effect: 'terminator', execute() {} };
