import { Command } from 'commander';
import type { Depth } from '../compile/options';
import type { ShaderOutcome } from '../host/batch/messages';
import { stages } from '../ops/operation';
import { compileFiles } from './batch';
import { ExitStatus, raiseExitStatus, warn } from './exit';
import { expandPath } from './folders';
import { addLimits, brokenLimits, type Limit } from './limits';
import { addSharedOptions, examples, requestOf, type SharedOptions } from './options';
import { formatDumps, formatJson } from './output';
import { boundMarks, estimateMark, sourceNumber } from './report/runs';
import { printableName } from './terminal';

export function statsCommand(): Command {
  const command = new Command('stats')
    .description('print a shader-db line for each shader')
    .argument('<path...>', 'files, or folders to walk for *.nir')
    .option('--sources', 'walk folders for GLSL and SPIR-V too')
    .option(
      '--limit <limits>',
      "exit with 1 if a shader breaks one, as in 'gpr<=64,spills<=0,warps>=8'",
      addLimits,
    );
  return addSharedOptions(command)
    .addHelpText('after', examples('nirls stats examples --quiet > before.txt'))
    .action(stats);
}

async function stats(
  paths: string[],
  options: SharedOptions & { sources?: boolean; limit?: Limit[] },
): Promise<void> {
  const depth: Depth = options.quiet && !options.json ? 'figures' : 'screen';
  const request = { ...requestOf(options), depth };
  await compileFiles(
    paths.flatMap((path) => expandPath(path, options.sources)),
    { request },
    options,
    (file, shader, shaderCount) => {
      for (const problem of brokenLimits(shader.result, options.limit ?? [])) {
        warn(`${file}${shaderCount > 1 ? `#${shader.index}` : ''} ${problem}`);
        raiseExitStatus(ExitStatus.ShaderError);
      }
      return options.json
        ? formatJson(file, shader)
        : formatDumps(shader) + formatLine(file, shader, shaderCount > 1);
    },
  );
}

/**
 * nouveau's own fields come first and in its order, and every value is a number, since that is what
 * scripts read. A shader without figures has no line.
 */
function formatLine(file: string, shader: ShaderOutcome, isInLog: boolean): string {
  const { result, index, sourceHash, dumpOfSource } = shader;
  if (!result.stats) return '';
  const { local, gpr, inst, bytes, ...ours } = result.stats;
  const nouveau = {
    type: stages.indexOf(result.stage),
    local,
    shared: result.sharedBytes,
    gpr,
    inst,
    bytes,
  };
  const fields = {
    ...nouveau,
    ...ours,
    ...(result.bottleneck && { [estimateMark]: 1, [boundMarks[result.bottleneck]]: 1 }),
    [result.target]: 1,
    ...(isInLog && { source: sourceNumber(sourceHash), dump: dumpOfSource }),
    ...(result.status === 'approximate' && { approximate: 1 }),
  };
  const list = Object.entries(fields).map(([key, value]) => `${key}: ${value}`);
  return `${printableName(file)}${isInLog ? `#${index}` : ''} - ${list.join(', ')}\n`;
}
