import { Command, CommanderError, Option } from 'commander';
import { description, version } from '../../../package.json';
import { compileCommand } from './compile';
import { CommandError, ExitStatus, raiseExitStatus, reportCommandError } from './exit';
import { formatCommand } from './fmt';
import { examples } from './options';
import { reportCommand } from './report';
import { runCommand } from './run';
import { statsCommand } from './stats';

/** The server is handed in, so that the command line never depends on the protocol. */
export async function runCommandLine(
  argv: readonly string[],
  startServer: () => Promise<void>,
): Promise<void> {
  // A reader such as `head` may leave early, which is no error.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error;
      process.exit();
    });
  }
  try {
    await createProgram(startServer).parseAsync(argv);
  } catch (error) {
    if (error instanceof CommandError) reportCommandError(error);
    else if (!(error instanceof CommanderError)) throw error;
    else if (error.exitCode !== 0) raiseExitStatus(ExitStatus.WrongCall);
  }
}

function createProgram(startServer: () => Promise<void>): Command {
  const program = new Command('nirls')
    .description(description)
    .version(version)
    .exitOverride()
    .option('--stdio', 'run the language server')
    // Editors add these two to the server's command line.
    .addOption(new Option('--node-ipc').hideHelp())
    .addOption(new Option('--clientProcessId <pid>').hideHelp())
    .addHelpText(
      'after',
      examples(
        'nirls compile examples/spill.nir --explain',
        'nirls stats examples --target gk104 --quiet',
      ),
    )
    .helpCommand(true);
  for (const command of [
    compileCommand(),
    statsCommand(),
    reportCommand(),
    runCommand(),
    formatCommand(),
  ]) {
    program.addCommand(command.exitOverride());
  }
  return program
    .allowExcessArguments()
    .action(async ({ stdio, nodeIpc }: { stdio?: boolean; nodeIpc?: boolean }) => {
      if (stdio || nodeIpc) return startServer();
      if (program.args.length > 0) {
        throw new CommandError(`unknown command "${program.args[0]}"; see nirls --help`);
      }
      program.help({ error: true });
    });
}
