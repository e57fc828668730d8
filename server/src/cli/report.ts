import { Command, InvalidArgumentError } from 'commander';
import { CommandError, ExitStatus, raiseExitStatus, warn } from './exit';
import { readText } from './files';
import { examples } from './options';
import { type Change, compareRuns } from './report/compare';
import { formatReport, formatSummary, transition } from './report/format';
import { formatMarkdown } from './report/markdown';
import { parseRun } from './report/runs';
import { print, printable } from './terminal';

interface ReportOptions {
  readonly summary?: boolean;
  readonly markdown?: boolean;
  readonly failOnHurt?: boolean;
  /** In percent. */
  readonly tolerance?: number;
}

export function reportCommand(): Command {
  return new Command('report')
    .description("helped and HURT from two outputs of stats, or of shader-db's nouveau runs")
    .argument('<before>')
    .argument('<after>')
    .option('--summary', 'print only the short table')
    .option('--markdown', 'print Markdown, for a pull request')
    .option('--fail-on-hurt', 'exit with 1 if any shader is HURT or LOST')
    .option(
      '--tolerance <percent>',
      'for --fail-on-hurt: how much worse a figure of a shader may get',
      percentage,
    )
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

function percentage(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)%?$/.test(text)) {
    throw new InvalidArgumentError('Expected a percentage, such as 2.5.');
  }
  return parseFloat(text);
}

async function report(
  before: string,
  after: string,
  { summary, markdown, failOnHurt, tolerance }: ReportOptions,
): Promise<void> {
  if (tolerance !== undefined && !failOnHurt) {
    throw new CommandError('--tolerance is for --fail-on-hurt');
  }
  const comparison = compareRuns(
    parseRun(before, await readText(before)),
    parseRun(after, await readText(after)),
  );
  print(
    printable(
      markdown
        ? formatMarkdown(comparison, !summary)
        : (summary ? formatSummary : formatReport)(comparison),
    ),
  );
  if (comparison.statistics.length === 0) {
    warn('no shader has the same name in both runs');
  }
  if (!failOnHurt) return;
  const beyond = comparison.statistics.flatMap(({ field, hurt }) =>
    hurt
      .filter((change) => isBeyond(change, tolerance ?? 0))
      .map((change) => `${change.name}: ${field} ${transition(change)}`),
  );
  if (tolerance !== undefined) {
    for (const change of beyond) warn(`${change}, beyond the tolerance of ${tolerance}%`);
  }
  if (comparison.lost.length + beyond.length > 0) raiseExitStatus(ExitStatus.ShaderError);
}

/** A rise from zero, such as a first spill, is beyond any tolerance. */
function isBeyond({ before, after }: Change, percent: number): boolean {
  return 100 * Math.abs(after - before) > percent * before;
}
