/** Runs a shader as NIR or as machine code, and compares the two. */
import { interpretCode } from '../machine/interpreter';
import type { MachineCode } from '../machine/target';
import { buildShader } from '../nir/build/build-shader';
import { RunError, StepLimitError } from '../nir/environment';
import type { Environment } from '../nir/environment';
import type { RunInput } from '../nir/interpreter/case';
import { interpretShader } from '../nir/interpreter/interpret';
import { firstDifference } from '../nir/interpreter/outcome';
import type { RunOutcome } from '../nir/interpreter/outcome';
import { createEnvironment } from '../nir/interpreter/seeded-environment';
import { guessWordKinds } from '../nir/interpreter/word-kinds';
import type { Shader } from '../nir/shader';
import type { ShaderSyntax } from '../syntax/shader-syntax';
import type { Compilation } from './pipeline';

export const defaultMaxSteps = 5_000_000;

/** For NIR that no target has compiled. */
const defaultWaveSize = 32;

/** Throws `RunError`. */
export type Runner = (input: RunInput, seed: number, maxSteps?: number) => RunOutcome;

/** `written` is the shader as built: it decides the seeded inputs, so every form of it gets the same. */
function runnerOf(
  written: Shader,
  { info }: Shader,
  interpret: (environment: Environment, maxSteps: number) => void,
): Runner {
  const kinds = guessWordKinds(written);
  return (input, seed, maxSteps = defaultMaxSteps) => {
    const environment = createEnvironment(info, input, seed, kinds);
    interpret(environment, maxSteps);
    return environment.outcome();
  };
}

export function nirRunner(written: Shader, shader = written, waveSize = defaultWaveSize): Runner {
  return runnerOf(written, shader, (environment, maxSteps) =>
    interpretShader(shader, environment, { waveSize, maxSteps }),
  );
}

export function machineRunner(written: Shader, { shader, code }: Compilation): Runner {
  return runnerOf(written, shader, (environment, maxSteps) =>
    interpretCode(code as MachineCode, environment, maxSteps),
  );
}

export type Verdict =
  | { readonly kind: 'same'; readonly outcome: RunOutcome }
  | { readonly kind: 'different'; readonly difference: string }
  /** The NIR hit the step limit. */
  | { readonly kind: 'untested' };

/** Selection, spill code and branches can make this many instructions of one in NIR. */
const machineStepsPerStep = 50;

/** The machine code must give exactly what the NIR gives after all passes. */
export function compareInterpreters(
  syntax: ShaderSyntax,
  compilation: Compilation,
  input: RunInput = {},
  seed = 1,
  maxSteps = defaultMaxSteps,
): Verdict {
  const written = buildShader(syntax, null).shader as Shader;
  let outcome: RunOutcome | undefined;
  try {
    outcome = nirRunner(written, compilation.shader, compilation.code?.waveSize)(
      input,
      seed,
      maxSteps,
    );
    const difference = firstDifference(
      outcome,
      machineRunner(written, compilation)(input, seed, maxSteps * machineStepsPerStep),
    );
    return difference === null ? { kind: 'same', outcome } : { kind: 'different', difference };
  } catch (error) {
    if (!outcome && error instanceof StepLimitError) return { kind: 'untested' };
    if (outcome && error instanceof RunError)
      return { kind: 'different', difference: `only the machine code fails: ${error.message}` };
    throw error;
  }
}
