/** Inputs and outputs that need a message each: indexed, interpolated, or seen by other threads. */
import { slotOf } from '../../../nir/io-slots';
import { numericIndex, sourceNamed, writeMaskOf } from '../../../nir/operands';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { componentsOf } from '../../../ops/bits';
import { wordRow } from '../isa/alu-rows';
import type { Request } from '../isa/send';
import { countTo, selectSend } from './messages';
import type { Selection } from './selection';
import { immediateWord } from './word';

export function selectSlotAccess(selection: Selection, access: IntrinsicInstruction): void {
  const [offset, vertex, value, weights] = ['offset', 'vertex', 'value', 'barycentric'].map(
    (name) => sourceNamed(access, name),
  );
  const indices = [
    selection.wordsOf(offset as Source)[0],
    vertex ? selection.wordsOf(vertex)[0] : immediateWord(0),
  ];
  const base = slotOf(access, selection.shader.info.stage);
  const component = numericIndex(access.detail, 'component');
  const placeOf = (
    { indices: [slots] }: Request,
    word: number,
  ): [slot: number, component: number] => [
    base + (slots | 0) + ((component + word) >> 2),
    (component + word) & 3,
  ];

  if (value) {
    const words = selection.wordsOf(value);
    const written = componentsOf(writeMaskOf(access, words.length));
    selectSend(selection, access, {
      name: 'urb_write',
      indices,
      parts: [words],
      serve(request) {
        const { environment, lane, parts } = request;
        for (const word of written) {
          environment.storeOutput(
            lane,
            request.indices[1],
            ...placeOf(request, word),
            parts[0][word],
          );
        }
      },
    });
    return;
  }

  const isOutput = access.operation.slots === 'output';
  const load = (request: Request, word: number): number => {
    const { environment, lane, parts } = request;
    const place = placeOf(request, word);
    if (isOutput) return environment.loadOutput(lane, request.indices[1], ...place);
    if (!weights) return environment.input(lane, request.indices[1], ...place);
    const [p0, p10, p20] = environment.inputPlane(...place);
    const { compute } = wordRow('ffma');
    return compute([parts[0][1], p20, compute([parts[0][0], p10, p0])]);
  };
  selectSend(selection, access, {
    name: weights ? 'interpolate' : 'urb_read',
    indices,
    parts: weights ? [selection.wordsOf(weights)] : [],
    serve: (request) => countTo(access.components).map((word) => load(request, word)),
  });
}
