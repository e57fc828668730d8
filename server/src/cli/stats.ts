import { Command } from 'commander';
import { stages } from '../ops/operation';
import type { ShaderOutcome } from '../worker/batch/messages';
import { compileFiles } from './batch';
import { CommandError, ExitStatus, reportCommandError } from './exit';
import { expandPath } from './files';
import { addSharedOptions, examples, requestOf, type SharedOptions } from './options';
import { formatDumps, formatJson } from './output';

export function statsCommand(): Command {
  const command = new Command('stats')
    .description('print a shader-db line for each shader')
    .argument('<path...>', 'files, or folders to walk for *.nir');
  return addSharedOptions(command)
    .addHelpText('after', examples('nirls stats examples --quiet > before.txt'))
    .action(stats);
}

async function stats(paths: string[], options: SharedOptions): Promise<void> {
  const found = await Promise.all(paths.map(expandPath));
  paths.forEach((path, position) => {
    if (found[position].length === 0) {
      reportCommandError(new CommandError(`no .nir files in ${path}`, ExitStatus.ShaderError));
    }
  });
  const request = { ...requestOf(options), figuresOnly: options.quiet && !options.json };
  await compileFiles(found.flat(), { request }, options, (file, shader, shaderCount) =>
    options.json
      ? formatJson(file, shader)
      : formatDumps(shader) +
        formatLine(shaderCount > 1 ? `${file}#${shader.index}` : file, shader),
  );
}

/** nouveau's own fields come first and in its order. A shader without figures has no line. */
function formatLine(name: string, { result }: ShaderOutcome): string {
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
    ...(result.status === 'approximate' && { approximate: 1 }),
  };
  const list = Object.entries(fields).map(([key, value]) => `${key}: ${value}`);
  return `${name} - ${list.join(', ')}\n`;
}
