/** Reads of the constant banks: uniforms, uniform buffers, push constants and shader data. */
import { constantOperand, immediateOperand } from '../../../machine/operands';
import { requiredSource } from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import {
  BANK_BYTES,
  PUSH_BANK,
  SHADER_DATA_BANK,
  UBO_BANKS,
  UNIFORM_BANK,
} from '../isa/constant-banks';
import { noFields } from '../isa/instruction';
import { IADD, MOV } from '../isa/integer';
import { LDC } from '../isa/memory';
import { type Address, addressOperand, shiftLeft, splitAddress } from './addresses';
import { loadThroughAddress } from './memory';
import { coverComponents, defineFromPieces, statedAlignment } from './pieces';
import {
  indexOf,
  type IntrinsicSelector,
  type IntrinsicSelectors,
  type Selection,
} from './selection';

/** A direct read is a move that folding can turn into an operand; any other is an LDC. */
function loadConstants(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  bank: number,
  address: Address,
): void {
  const bytes = intrinsic.bitSize / 8;
  const end = address.offset + 4 * intrinsic.components;
  const isDirect =
    address.register === null && bytes === 4 && address.offset % 4 === 0 && end <= BANK_BYTES;
  let { register, offset } = address;
  if (!isDirect && end > BANK_BYTES / 2) {
    // LDC's offset is a signed 16-bit number.
    const sources = [addressOperand(selection, register), immediateOperand(offset)];
    [register, offset] = [selection.compute(IADD, noFields, sources), 0];
  }
  const wanted = selection.usage.components[intrinsic.id];
  const widths = isDirect || selection.chip.widestConstantLoad < 8 ? [] : [2];
  const pieces = coverComponents(wanted, widths, statedAlignment(intrinsic));
  defineFromPieces(selection, intrinsic, pieces, (first, count) => {
    const at = offset + 4 * first;
    if (isDirect) return [selection.compute(MOV, noFields, [constantOperand(bank, at)])];
    const values = selection.newValues(count);
    const fields = { bank, offset: at, bytes: count * bytes };
    selection.emit(LDC, fields, [selection.tuple(values)], [addressOperand(selection, register)]);
    return values;
  });
}

function fromBank(selection: Selection, intrinsic: IntrinsicInstruction, bank: number): void {
  const base = indexOf(intrinsic, 'base');
  const fits = (offset: number): boolean => base + offset >= 0 && base + offset < BANK_BYTES;
  const { register, offset } = splitAddress(selection, requiredSource(intrinsic, 'offset'), fits);
  loadConstants(selection, intrinsic, bank, { register, offset: base + offset });
}

const loadUniformBuffer: IntrinsicSelector = (selection, intrinsic) => {
  const buffer = selection.constantOf(requiredSource(intrinsic, 'buffer'));
  if (buffer !== null && buffer < UBO_BANKS) fromBank(selection, intrinsic, buffer);
  else loadThroughAddress(selection, intrinsic);
};

const loadUniform: IntrinsicSelector = (selection, intrinsic) => {
  const base = indexOf(intrinsic, 'base');
  const fits = (slots: number): boolean => base + slots >= 0 && base + slots < BANK_BYTES / 16;
  const { register, offset } = splitAddress(selection, requiredSource(intrinsic, 'offset'), fits);
  loadConstants(selection, intrinsic, UNIFORM_BANK, {
    register: register === null ? null : shiftLeft(selection, register, 4),
    offset: 16 * (base + offset) + 4 * indexOf(intrinsic, 'component'),
  });
};

export const constantSelectors: IntrinsicSelectors = {
  load_ubo: loadUniformBuffer,
  load_uniform: loadUniform,
  load_push_constant: (selection, intrinsic) => fromBank(selection, intrinsic, PUSH_BANK),
  load_constant: (selection, intrinsic) => fromBank(selection, intrinsic, SHADER_DATA_BANK),
};
