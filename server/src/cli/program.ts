import { Command, CommanderError, Option } from 'commander';
import { description, version } from '../../../package.json';
import { compileCommand } from './compile';
import { CommandError, ExitStatus, raiseExitStatus, reportCommandError, warn } from './exit';
import { describeFailure } from './files';
import { formatCommand } from './fmt';
import { examples, loadPluginsIn } from './options';
import { reduceCommand } from './reduce';
import { reportCommand } from './report';
import { runCommand } from './run';
import { statsCommand } from './stats';
import { printable } from './terminal';
import { toNirCommand } from './to-nir';
import { tuneCommand } from './tune';

/** The server is handed in, so that the command line never depends on the protocol. */
export async function runCommandLine(
  argv: readonly string[],
  startServer: () => Promise<void>,
): Promise<void> {
  // A file past the size limit is then an error. Otherwise the atomic write takes it for a fatal signal.
  process.on('SIGXFSZ', () => undefined);
  process.stdout.on('error', endOnWriteError);
  process.stderr.on('error', endOnWriteError);
  try {
    await loadPluginsIn(argv.slice(2));
    await createProgram(startServer).parseAsync(argv);
  } catch (error) {
    if (error instanceof CommandError) reportCommandError(error);
    else if (!(error instanceof CommanderError)) throw error;
    else if (error.exitCode !== 0) raiseExitStatus(ExitStatus.WrongCall);
  }
}

function endOnWriteError(this: NodeJS.WriteStream, error: NodeJS.ErrnoException): never {
  // A reader such as `head` may leave early, which is no error.
  if (error.code === 'EPIPE') process.exit();
  if (this === process.stdout) warn(describeFailure('write', 'standard output', error).message);
  process.exit(ExitStatus.WrongCall);
}

/** Its messages quote the arguments, which may be the names of someone else's files. */
function withPrintableErrors(command: Command): Command {
  return command
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printable(text)) });
}

function createProgram(startServer: () => Promise<void>): Command {
  const program = withPrintableErrors(new Command('nirls'))
    .description(description)
    .version(version)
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
    tuneCommand(),
    reduceCommand(),
    formatCommand(),
    toNirCommand(),
  ]) {
    program.addCommand(withPrintableErrors(command));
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
