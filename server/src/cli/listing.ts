/** The listing: assembly, with the demand and the source line in comments, so that it still assembles. */
import type { Stats } from '../compile/result';
import { occupancy } from '../ide/explain/figures';
import { count } from '../ide/explain/prose';
import type { ShaderOutcome } from '../worker/stats-messages';
import { printable } from './output';

const codeWidth = 52;
const sourceWidth = 72;

export function formatListing(file: string, shader: ShaderOutcome): string {
  const { result, index, title } = shader;
  const name = [title, result.name].filter(Boolean).join(': ');
  const heading = `// ${file}, shader ${index}${name && ` (${name})`}: ${result.stage}, ${result.target}, ${result.allocator}`;
  const lines = result.stats
    ? [heading, ...figures(shader, result.stats), ...body(shader)]
    : [`${heading}: ${result.status}`];
  return printable(`${lines.join('\n')}\n`);
}

function figures({ result }: ShaderOutcome, stats: Stats): string[] {
  const scalar =
    stats.sgpr === undefined ? '' : `, ${stats.sgpr} scalar registers (demand ${stats.sgprDemand})`;
  return [
    ...(result.status === 'approximate'
      ? ['// approximate: the shader has operations that nirls does not know']
      : []),
    `// ${count(stats.gpr, 'register')} (demand ${stats.demand}, budget ${result.pressure?.budget})${scalar}, ${occupancy(result, stats.warps)}`,
    `// ${count(stats.inst, 'instruction')}, ${stats.bytes} bytes, ${count(stats.spills, 'spill')}, ${count(stats.fills, 'fill')}, ${stats.local} bytes of local memory`,
    `${''.padEnd(codeWidth)} // demand   line  source`,
  ];
}

function body({ result, lines, firstLine }: ShaderOutcome): string[] {
  let previous = -1;
  return (result.listing ?? []).map(({ text, line }) => {
    if (line < 0) return text;
    if (line === previous) return `    ${text}`;
    previous = line;
    const demand = result.pressure?.demandByLine[line] ?? -1;
    const source = printable(lines[line] ?? '')
      .trim()
      .replace(/\s+/g, ' ');
    const shortened =
      source.length > sourceWidth ? `${source.slice(0, sourceWidth - 3)}...` : source;
    const note = `${String(demand < 0 ? '' : demand).padStart(6)} ${String(firstLine + line + 1).padStart(6)}  ${shortened}`;
    return `${`    ${text}`.padEnd(codeWidth)} // ${note}`;
  });
}
