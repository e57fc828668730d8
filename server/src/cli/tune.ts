import { Command } from 'commander';
import { isError } from '../base/diagnostic';
import type { CompileRequest } from '../compile/options';
import { parseDocument } from '../front/text/document';
import { FileCompiler } from '../host/batch/file-compiler';
import type { ShaderOutcome } from '../host/batch/messages';
import { placesIn } from '../ide/records';
import { describeTuning, tuningEdit } from '../ide/tune/describe';
import { CommandError, ExitStatus } from './exit';
import { missingShader, readInput } from './files';
import {
  addSettingOptions,
  addShaderOption,
  examples,
  requestOf,
  type SharedOptions,
} from './options';
import { formatDiagnostics, noteErrors, placesInWhole } from './output';
import { print, printableName } from './terminal';

export function tuneCommand(): Command {
  const command = new Command('tune')
    .description(
      'print the same NIR, reordered for fewer spills or more occupancy under these options',
    )
    .argument('<file>', '- is standard input');
  return addShaderOption(addSettingOptions(command))
    .option('--verify', 'validate after every pass and check the allocation, in the first compile')
    .addHelpText('after', examples('nirls tune examples/spill.nir > tuned.nir'))
    .action(tuneFile);
}

/** The text goes to standard output, and what was done to standard error. */
async function tuneFile(file: string, options: SharedOptions): Promise<void> {
  const input = await readInput(file, {});
  if (typeof input !== 'string') {
    throw new CommandError(
      `${file} is GLSL or SPIR-V, and tune reorders only NIR, which nirls to-nir gives`,
      ExitStatus.ShaderError,
    );
  }
  const [compiler, only] = [new FileCompiler(), options.shader ?? null];
  const request: CompileRequest = { ...requestOf(options), depth: 'screen' };
  const { shaders, shaderCount, diagnostics } = await compiler.compile({
    input,
    request,
    only,
    tune: true,
  });
  await compiler.close();
  process.stderr.write(formatDiagnostics(placesInWhole(file), diagnostics));
  noteErrors(diagnostics);
  if (shaders.length === 0) throw missingShader(file, input, shaderCount, only);
  for (const shader of shaders) {
    report(shaderCount > 1 ? `${file}#${shader.index}` : file, file, shader);
  }

  const document = parseDocument(input);
  const edits = shaders.flatMap(({ index, tuning }) =>
    tuning?.lines ? tuningEdit(document.shaders[index], tuning.lines) : [],
  );
  for (const { range, newText } of edits.reverse()) document.edit(range, newText);
  print(edits.length > 0 ? document.text() : input);
}

function report(
  name: string,
  file: string,
  { tuning, diagnostics, firstLine, result }: ShaderOutcome,
): void {
  // What tuning has mended is no error any more.
  const left = diagnostics.filter(
    (diagnostic) => (isError(diagnostic) && !tuning?.after.stats) || diagnostic.code === 'setting',
  );
  process.stderr.write(formatDiagnostics(placesIn(file, firstLine, result), left));
  noteErrors(left);
  const lines = tuning ? describeTuning(tuning) : [`not tuned: its status is ${result.status}`];
  process.stderr.write(lines.map((line) => `${printableName(name)}: ${line}\n`).join(''));
}
