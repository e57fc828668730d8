/** The listing: assembly, with the demand and the source line in comments, so that it still assembles. */
import { counted } from '../base/wording';
import type { Stats } from '../compile/result';
import type { ShaderOutcome } from '../host/batch/messages';
import { describeCycles, occupancy } from '../ide/explain/figures';
import { placesIn } from '../ide/records';
import { printable, printableName } from './terminal';

import { basename } from 'node:path';

const codeWidth = 52;
const sourceWidth = 72;

export function formatListing(file: string, shader: ShaderOutcome): string {
  const { result, index, title } = shader;
  const name = [title, result.name].filter(Boolean).join(': ');
  const place = `${printableName(file)}, shader ${index}${name && ` (${name})`}`;
  const heading = `// ${place}: ${result.stage}, ${result.target}, ${result.allocator}${result.optimized ? ', optimized' : ''}`;
  const lines = result.stats
    ? [heading, ...figures(shader, result.stats), ...body(file, shader)]
    : [`${heading}: ${result.status}`];
  return printable(`${lines.join('\n')}\n`);
}

function figures({ result }: ShaderOutcome, stats: Stats): string[] {
  const { gpr, demand, sgpr, sgprDemand, warps, inst, bytes, spills, fills, local } = stats;
  const registers = [
    `${counted(gpr, 'register')} (demand ${demand}, budget ${result.pressure?.budget})`,
    ...(sgpr === undefined ? [] : [`${counted(sgpr, 'scalar register')} (demand ${sgprDemand})`]),
    occupancy(result, warps),
  ];
  const code = [
    counted(inst, 'instruction'),
    `${bytes} bytes`,
    counted(spills, 'spill'),
    counted(fills, 'fill'),
    `${local} bytes of local memory`,
  ];
  const cycles = describeCycles(result);
  return [
    ...(result.status === 'approximate'
      ? ['// approximate: the shader has operations that nirls does not know']
      : []),
    `// ${registers.join(', ')}`,
    `// ${code.join(', ')}`,
    ...(cycles ? [`// ${cycles}`] : []),
    annotated('', 'demand', 'line', 'source'),
  ];
}

function body(ownFile: string, { result, lines, firstLine }: ShaderOutcome): string[] {
  const placeOf = placesIn(ownFile, firstLine, result);
  let previous = -1;
  return (result.listing ?? []).map(({ text, line }) => {
    if (line < 0) return text;
    if (line === previous) return `    ${text}`;
    previous = line;
    const demand = result.pressure?.demandByLine[line] ?? -1;
    const place = placeOf(line);
    const source = shortened(
      `${place.file === ownFile ? '' : `${basename(place.file)}: `}${lines[line] ?? ''}`,
    );
    return annotated(text, demand < 0 ? '' : String(demand), String(place.line), source);
  });
}

function annotated(code: string, demand: string, line: string, source: string): string {
  return `${`    ${code}`.padEnd(codeWidth)} // ${demand.padStart(6)} ${line.padStart(6)}  ${source}`;
}

function shortened(pasted: string): string {
  const source = printable(pasted).trim().replace(/\s+/g, ' ');
  return source.length > sourceWidth ? `${source.slice(0, sourceWidth - 3)}...` : source;
}
