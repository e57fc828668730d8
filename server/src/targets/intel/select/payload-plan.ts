/**
 * Lays out the payload: the thread's header, then pushed constants, then one register for each
 * attribute and system value. A load that it covers costs no instruction.
 */
import { constantOperand, specialOperand } from '../../../machine/operands';
import type { Operand } from '../../../machine/program';
import { slotOf } from '../../../nir/io-slots';
import { numericIndex } from '../../../nir/operands';
import { constantNumber, forEachInstruction } from '../../../nir/queries';
import type { IntrinsicInstruction, Shader } from '../../../nir/shader';
import { systemValueName } from '../../../ops/intrinsics/system-values';
import { PAYLOAD_SHIFT } from '../isa/operands';
import { payloadValues, PUSH_CONSTANTS, UNIFORMS } from '../isa/payload';

const maxPushedRegisters = 32;
const maxAttributes = 32;
const bytesPerPushedRegister = 32;
/** Mesa pushes only from the start of a buffer. */
const pushableBytes = 64 * bytesPerPushedRegister;
const pushableBuffers = 256;

/** Where a load starts: a byte of a buffer, or of the list of special operands at 16 bytes each. */
interface Address {
  readonly buffer: number | null;
  readonly byte: number;
}

export interface PayloadPlan {
  readonly registers: number;
  /** Where each component of a load lies, in words of four to an entry; null if it is not in the payload. */
  locate(load: IntrinsicInstruction): number[] | null;
  operand(entry: number, modifiers: number): Operand;
}

export function planPayload(shader: Shader): PayloadPlan {
  const reads = new Map<number, number>();
  const specials = new Set<number>();
  forEachInstruction(shader, (load) => {
    const address = load.kind === 'intrinsic' ? addressOf(load, shader) : null;
    if (!address) return;
    for (const byte of new Set([address.byte, address.byte + 4 * load.components - 4])) {
      if (address.buffer === null) {
        specials.add(byte >> 4);
      } else {
        const chunk = chunkOf(address.buffer, byte);
        reads.set(chunk, (reads.get(chunk) ?? 0) + 1);
      }
    }
  });
  const ascending = (a: number, b: number): number => a - b;
  const chunks = [...reads]
    .sort(([chunk, count], [otherChunk, otherCount]) => otherCount - count || chunk - otherChunk)
    .slice(0, maxPushedRegisters)
    .map(([chunk]) => chunk)
    .sort(ascending);
  const systemValueCount = [...specials].filter((number) => number < payloadValues.length).length;
  const inputs = [...specials].sort(ascending).slice(0, systemValueCount + maxAttributes);
  const firstInput = 1 + chunks.length;

  // An entry is half a register. An input takes a whole one, since it differs between vertices.
  const wordOf = (buffer: number | null, byte: number): number => {
    const position =
      buffer === null ? inputs.indexOf(byte >> 4) : chunks.indexOf(chunkOf(buffer, byte));
    if (position < 0) return -1;
    if (buffer === null) return 8 * (firstInput + position) + (byte % 16) / 4;
    return 8 * (1 + position) + (byte % bytesPerPushedRegister) / 4;
  };
  return {
    registers: firstInput + inputs.length,
    locate(load) {
      const address = addressOf(load, shader);
      if (!address) return null;
      const words = [];
      for (let component = 0; component < load.components; component++) {
        words.push(wordOf(address.buffer, address.byte + 4 * component));
      }
      return words.includes(-1) ? null : words;
    },
    operand(entry, modifiers) {
      const placed = modifiers | (entry << PAYLOAD_SHIFT);
      const register = entry >> 1;
      if (register >= firstInput) return specialOperand(inputs[register - firstInput], placed);
      const start = chunks[register - 1] * bytesPerPushedRegister;
      const buffer = Math.floor(start / pushableBytes) + PUSH_CONSTANTS;
      return constantOperand(buffer, (start % pushableBytes) + 16 * (entry & 1), placed);
    },
  };
}

function chunkOf(buffer: number, byte: number): number {
  return Math.floor(((buffer - PUSH_CONSTANTS) * pushableBytes + byte) / bytesPerPushedRegister);
}

function addressOf(load: IntrinsicInstruction, shader: Shader): Address | null {
  const { operation, sources, detail, components, bitSize } = load;
  if (operation.effect !== 'pure') return null;
  if (sources.length === 0) {
    const number = payloadValues.indexOf(systemValueName(operation));
    return number < 0 || bitSize === 64 ? null : { buffer: null, byte: 16 * number };
  }
  const offset = constantNumber(sources[sources.length - 1]);
  if (offset === undefined || bitSize !== 32) return null;
  const base = numericIndex(detail, 'base');
  const pushed = (buffer: number, byte: number): Address | null =>
    buffer < pushableBuffers &&
    byte >= 0 &&
    byte % 4 === 0 &&
    byte + 4 * components <= pushableBytes
      ? { buffer, byte }
      : null;
  switch (operation.name) {
    case 'load_ubo':
      return pushed(constantNumber(sources[0]) ?? Infinity, base + offset);
    case 'load_uniform':
      return pushed(UNIFORMS, 16 * (base + offset) + 4 * numericIndex(detail, 'component'));
    case 'load_push_constant':
      return pushed(PUSH_CONSTANTS, base + offset);
    case 'load_input': {
      const slot = slotOf(load, shader.info.stage) + offset;
      const component = numericIndex(detail, 'component');
      if (slot < 0 || slot > 0xffff || component + components > 4) return null;
      return { buffer: null, byte: 16 * (payloadValues.length + slot) + 4 * component };
    }
    default:
      return null;
  }
}
