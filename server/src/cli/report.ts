import { Command } from 'commander';
import { ExitStatus, raiseExitStatus, warn } from './exit';
import { readText } from './files';
import { examples } from './options';
import { compareRuns } from './report/compare';
import { formatReport, formatSummary } from './report/format';
import { parseRun } from './report/runs';
import { print, printable } from './terminal';

interface ReportOptions {
  readonly summary?: boolean;
  readonly failOnHurt?: boolean;
}

export function reportCommand(): Command {
  return new Command('report')
    .description("helped and HURT from two outputs of stats, or of shader-db's nouveau runs")
    .argument('<before>')
    .argument('<after>')
    .option('--summary', 'print only the short table')
    .option('--fail-on-hurt', 'exit with 1 if any shader is HURT or LOST')
    .addHelpText(
      'after',
      examples(
        'nirls stats examples --quiet > before.txt',
        'nirls stats examples --quiet --allocator ssa > after.txt',
        'nirls report before.txt after.txt',
      ),
    )
    .action(report);
}

async function report(
  before: string,
  after: string,
  { summary, failOnHurt }: ReportOptions,
): Promise<void> {
  const comparison = compareRuns(
    parseRun(before, await readText(before)),
    parseRun(after, await readText(after)),
  );
  print(printable(summary ? formatSummary(comparison) : formatReport(comparison)));
  if (comparison.statistics.length === 0) {
    warn('no shader has the same name in both runs');
  }
  const worse =
    comparison.lost.length > 0 || comparison.statistics.some(({ hurt }) => hurt.length > 0);
  if (failOnHurt && worse) raiseExitStatus(ExitStatus.ShaderError);
}
