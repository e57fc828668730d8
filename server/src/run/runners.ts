/** Runs a shader as NIR or as machine code. */
import type { MachineCode } from '../machine/target';
import type { Environment } from '../nir/environment';
import type { Shader } from '../nir/shader';
import { subgroupSizeOf } from '../nir/workgroups';
import { interpretCode } from './machine';
import type { RunInput } from './nir/case';
import { interpretShader } from './nir/interpret';
import type { RunOutcome } from './nir/outputs';
import { createEnvironment } from './nir/seeded-environment';
import { guessWordKinds } from './nir/word-kinds';

export const defaultMaxSteps = 5_000_000;

/** For NIR that no target has compiled, and whose header gives none. */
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

export function nirRunner(
  written: Shader,
  shader = written,
  waveSize: number = subgroupSizeOf(written.info) ?? defaultWaveSize,
): Runner {
  return runnerOf(written, shader, (environment, maxSteps) =>
    interpretShader(shader, environment, { waveSize, maxSteps }),
  );
}

export function machineRunner(
  written: Shader,
  { shader, code }: { readonly shader: Shader; readonly code: MachineCode | null },
): Runner {
  return runnerOf(written, shader, (environment, maxSteps) =>
    interpretCode(code as MachineCode, environment, maxSteps),
  );
}
