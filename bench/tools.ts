// What tune and reduce achieve on real shaders.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { sum } from 'simple-statistics';
import { compileShader } from '../server/src/compile/compile';
import type { Settings } from '../server/src/compile/options';
import { parseDocument } from '../server/src/front/text/document';
import { lineCountOfText } from '../server/src/host/reduce/reduction';
import { corpusPath, shadersIn } from '../test/corpus/corpus';
import { builtCommand } from '../test/support/command';
import { printRow } from './table';
import { time } from './timing';

async function nirls(...words: string[]) {
  return (
    await promisify(execFile)(process.execPath, [builtCommand, ...words], { maxBuffer: 2 ** 27 })
  ).stdout;
}

function trafficOf(syntax: Parameters<typeof compileShader>[0], overrides: Settings) {
  const { spills, fills } = compileShader(syntax, { overrides, depth: 'figures' }).stats!;
  return spills + fills;
}

/** What the command prints is compiled again here. */
async function measureTuning() {
  const settings = { target: 'gk104' };
  const spilling = shadersIn('nouveau').filter(
    ({ file, syntax }) => !file.startsWith('opensubdiv/eval-') && trafficOf(syntax, settings) > 0,
  );
  const waiting = [...spilling];
  let tuned = 0;
  const work = async () => {
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      const text = await nirls('tune', corpusPath('nouveau', next.file), '--target', 'gk104');
      tuned += trafficOf(parseDocument(text).shaders[0], settings);
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  const written = sum(spilling.map(({ syntax }) => trafficOf(syntax, settings)));
  printRow(
    `Spills plus fills after \`tune\`, on the ${spilling.length} shaders that spill on \`gk104\``,
    tuned,
    written,
    '',
    0.55,
  );
}

const reducedShaders = 5;

/** The rows are the worst of the shaders that are nearest to 2,000 instructions and spill. */
async function measureReducing() {
  const settings = { maxRegisters: 24 };
  const distance = ({ syntax }) =>
    Math.abs(syntax.statements.filter(({ kind }) => kind === 'instruction').length - 2000);
  const shaders = shadersIn('nouveau')
    .toSorted((first, second) => distance(first) - distance(second))
    .slice(0, 4 * reducedShaders)
    .filter(({ syntax }) => trafficOf(syntax, settings) > 0)
    .slice(0, reducedShaders);
  let [lines, milliseconds] = [0, 0];
  for (const { file } of shaders) {
    const taken = await time(async () => {
      const text = await nirls(
        'reduce',
        corpusPath('nouveau', file),
        '--while',
        'spill',
        '--max-regs',
        '24',
      );
      assert.ok(trafficOf(parseDocument(text).shaders[0], {}) > 0);
      lines = Math.max(lines, lineCountOfText(text));
    });
    milliseconds = Math.max(milliseconds, taken);
  }
  printRow('Reduce 2,000 instructions that spill at 24 registers', lines, 120, 'lines', 1);
  printRow('The same: time', milliseconds / 1000, 60, 's', 1);
}

export const toolBenchmarks = { tune: measureTuning, reduce: measureReducing };
