/** Buffer loads that convert what they read, by a format of their own or by the descriptor's. */
import { plainWords, readComponent, type VertexFormat } from '../../../ops/vertex-formats';
import { loadWords, paths, placeOf, printInBuffer } from './memory';
import { createRow, type Row } from './row';
import { startLoad, wordsFrom } from './wave-state';

/** The hardware lists the channels of a packed format from the highest bit. */
function formatText({ channels, kind }: VertexFormat): string {
  return ` format:[BUF_FMT_${channels.toReversed().join('_')}_${kind.toUpperCase()}]`;
}

/** It loads the first `components` components. */
export function formattedLoadRow(format: VertexFormat, components: number): Row {
  const isTyped = format !== plainWords;
  const { family, space } = paths.buffer;
  return createRow({
    name: `${isTyped ? 't' : ''}buffer_load_format_${'xyzw'.slice(0, components)}`,
    family,
    effect: 'read',
    space,
    print: (instruction, name) =>
      printInBuffer(instruction, name, isTyped ? formatText(format) : ''),
    execute: (wave, instruction) =>
      startLoad(wave, 'vmcnt', instruction.results[0], (lane) => {
        const place = placeOf(paths.buffer, wave, instruction, lane);
        const load = (offset: number, bytes: number): number =>
          loadWords(wave, { ...place, offset: place.offset + offset }, bytes)[0];
        return wordsFrom(components, (component) => readComponent(format, component, load));
      }),
  });
}
