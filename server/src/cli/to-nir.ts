import { Command } from 'commander';
import { isWanted, openSource } from '../host/sources/open-source';
import { asNir } from '../ide/source/as-nir';
import { CommandError, ExitStatus } from './exit';
import { missingShader, readInput } from './files';
import {
  addSettingOptions,
  addSourceOptions,
  examples,
  requestOf,
  type SharedOptions,
  sourceOptionsOf,
} from './options';
import { formatDiagnostics, noteErrors, placesOfInput } from './output';
import { print, printable } from './terminal';

export function toNirCommand(): Command {
  const command = new Command('to-nir')
    .description(
      'print SPIR-V or GLSL as NIR that gives the same figures, with its source in comments',
    )
    .argument('<file>', '- is standard input');
  return addSourceOptions(addSettingOptions(command))
    .addHelpText('after', examples('nirls to-nir examples/blur.frag'))
    .action(toNir);
}

async function toNir(file: string, options: SharedOptions): Promise<void> {
  const input = await readInput(file, sourceOptionsOf(options));
  if (typeof input === 'string') {
    throw new CommandError(`${file} is neither SPIR-V nor GLSL`, ExitStatus.ShaderError);
  }
  const all = openSource(input);
  const shaders = all.filter((shader) => isWanted(shader, input.options));
  if (shaders.length === 0) throw missingShader(file, input, all.length, null);
  for (const shader of shaders) {
    const { diagnostics } = shader.build(null);
    process.stderr.write(formatDiagnostics(placesOfInput(file, shader), diagnostics));
    noteErrors(diagnostics);
    print(printable(asNir(shader, file, requestOf(options))));
  }
}
