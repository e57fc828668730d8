import type { Compilation } from '../../server/src/compile/pipeline';
import { buildInput } from '../../server/src/compile/compile';
import type { CompileInput } from '../../server/src/front/source-shader';
import { RunError, StepLimitError } from '../../server/src/nir/environment';
import type { RunInput } from '../../server/src/run/nir/case';
import type { RunOutcome } from '../../server/src/run/nir/outputs';
import { defaultMaxSteps, machineRunner, nirRunner } from '../../server/src/run/runners';
import { firstDifference } from './outcomes';

export type Verdict =
  | { kind: 'same'; outcome: RunOutcome }
  | { kind: 'different'; difference: string }
  /** The NIR hit the step limit. */
  | { kind: 'untested' };

/** Selection, spill code and branches can make this many instructions of one in NIR. */
const machineStepsPerStep = 50;

/** The machine code must give exactly what the NIR gives after all passes. */
export function compareInterpreters(
  syntax: CompileInput,
  compilation: Compilation,
  input: RunInput = {},
  seed = 1,
  maxSteps = defaultMaxSteps,
): Verdict {
  const written = buildInput(syntax, null).shader!;
  const runNir = nirRunner(written, compilation.shader, compilation.code?.waveSize);
  const runCode = machineRunner(written, compilation);
  let outcome: RunOutcome | undefined;
  try {
    outcome = runNir(input, seed, maxSteps);
    const difference = firstDifference(
      outcome,
      runCode(input, seed, maxSteps * machineStepsPerStep),
    );
    return difference === null ? { kind: 'same', outcome } : { kind: 'different', difference };
  } catch (error) {
    if (!outcome && error instanceof StepLimitError) return { kind: 'untested' };
    if (outcome && error instanceof RunError) {
      return { kind: 'different', difference: `only the machine code fails: ${error.message}` };
    }
    throw error;
  }
}
