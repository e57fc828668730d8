import { Command } from 'commander';
import { createLocations } from '../base/locations';
import { openSource, isWanted } from '../host/sources/open-source';
import { placesIn } from '../ide/records';
import { asNir } from '../ide/source/as-nir';
import { CommandError, ExitStatus } from './exit';
import { readInput, missingShader } from './files';
import type { SharedOptions } from './options';
import {
  addSourceOptions,
  addSettingOptions,
  examples,
  sourceOptionsOf,
  requestOf,
} from './options';
import { formatDiagnostics, noteErrors } from './output';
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
    const locations = createLocations(0, shader.files.names, shader.files.firstLines);
    process.stderr.write(formatDiagnostics(placesIn(file, 0, { locations }), diagnostics));
    noteErrors(diagnostics);
    print(printable(asNir(shader, file, requestOf(options))));
  }
}
