/**
 * The code that RADV adds around a shader. Shaders from source need it added here, while a dump of
 * RADV's final NIR has it already.
 */
import { numericIndex } from '../../../nir/operands';
import { constantNumber } from '../../../nir/queries';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { sendMessage } from '../isa/control';
import { exportOutputs, type ExportDetail, PRIMITIVE_SHADER, PUSH_CONSTANTS } from '../isa/stage';
import { off } from './emitter';
import { registerCount, unpack } from './packing';
import type { Selection } from './selection';
import { constant, ZERO, type Word } from './words';

/** About what is left of a stage's SGPR arguments beside its descriptor sets. */
const mostPushedWords = { compute: 12, graphics: 24 };

/** The first push constants that a shader reads arrive in SGPRs. Null for those that must be loaded. */
export function pushedWords(
  selection: Selection,
  load: IntrinsicInstruction,
): readonly Word[] | null {
  const { code, shader, pushed, readComponents } = selection;
  const offset = (constantNumber(load.sources[0]) ?? NaN) + numericIndex(load.detail, 'base');
  if (!selection.addsDriverCode || offset % 4 !== 0 || load.bitSize === 1) return null;
  const words = Array.from({ length: registerCount(load) }, (_, word) => offset / 4 + word);
  const isRead = (position: number): boolean =>
    load.bitSize !== 32 || (readComponents[load.id] & (1 << position)) !== 0;
  const added = words.filter((word, position) => isRead(position) && !pushed.has(word));
  if (
    pushed.size + added.length >
    mostPushedWords[shader.info.stage === 'compute' ? 'compute' : 'graphics']
  ) {
    return null;
  }
  for (const word of added) pushed.add(word);
  return unpack(
    code,
    words.map((word, position) =>
      isRead(position) ? selection.arguments.get('scalar', PUSH_CONSTANTS, word) : ZERO,
    ),
    load,
  );
}

/** The message that asks for room for a workgroup's vertices and primitives. */
const allocationRequest = 9;

/** A vertex shader runs as a primitive shader, which first asks for room for what it will export. */
export function requestRoom(selection: Selection): void {
  const { code } = selection;
  const counts = selection.arguments.get('scalar', `${PRIMITIVE_SHADER}counts`);
  const [vertices, primitives] = [12, 22].map((offset) =>
    code.extractField('ubfe', counts, constant(offset), constant(9)),
  );
  code.setM0(code.operate('ior', code.operate('ishl', primitives, constant(12)), vertices));
  code.emit(sendMessage, [], [], allocationRequest);
}

/**
 * A primitive shader ends by exporting its primitive's vertices and id. Both arrive in VGPRs, so
 * they add two to the demand throughout.
 */
export function exportPrimitive(selection: Selection, freeParameter: number): void {
  const { code } = selection;
  for (const [name, target, suffix] of [
    ['vertices', 'prim', ' done'],
    ['primitive_id', `param${Math.min(freeParameter, 31)}`, ''],
  ]) {
    const word = selection.arguments.get('vector', PRIMITIVE_SHADER + name);
    const detail: ExportDetail = { target, outputs: [], suffix };
    code.emit(exportOutputs, [], [code.operand(word), off(), off(), off()], detail);
  }
}
