/** Assembly in the manner of Mesa's disassembler, without regions and execution sizes. */
import { type MachineInstruction, NONE, type Operand } from '../../../machine/program';
import type { MachineCode } from '../../../machine/target';
import { componentsOf, wordToFloat } from '../../../ops/bits';
import { type DataType, INVERTED, isAluRow, PREDICATED, SATURATE, SETS_FLAG } from './alu';
import {
  MAGNITUDE,
  channelIndices,
  expandVectorFloat,
  NEGATED,
  PAYLOAD_SHIFT,
  swizzled,
  VECTOR_FLOAT,
  XYZW,
} from './operands';
import { messageOf } from './send';

const letters = (channels: readonly number[]): string =>
  channels.map((channel) => 'xyzw'[channel]).join('');

export function formatInstruction(
  instruction: MachineInstruction,
  code: MachineCode,
  label: (target: number) => string,
): string {
  const { operation, results, sources, flags, target } = instruction;
  const predicate = flags & PREDICATED ? `(${flags & INVERTED ? '-' : '+'}f0.0) ` : '';
  const line = (name: string, operands: string[]): string =>
    `${predicate}${name} ${operands.join(', ')}`.trimEnd();
  const message = messageOf(instruction);
  if (message) {
    const [response, run] = [results.at(0), sources.at(message.indexCount)].map((operand) =>
      operand ? nameOf(operand, code) : 'null',
    );
    const indices = sources
      .slice(0, message.indexCount)
      .map((index) =>
        index.kind === 'immediate' ? String(index.bits) : formatSource(index, 'UD', code),
      );
    const descriptor = indices.length > 0 ? `${message.name}(${indices.join(', ')})` : message.name;
    return line('send', [response, run, message.endsThread ? `${descriptor} EOT` : descriptor]);
  }
  if (!isAluRow(operation)) return line(operation.name, target === NONE ? [] : [label(target)]);

  const [{ modifiers: mask }] = results;
  const condition = operation.name.startsWith('cmp') ? '.f0.0' : '.nz.f0.0';
  return line(
    operation.name + (flags & SATURATE ? '.sat' : '') + (flags & SETS_FLAG ? condition : ''),
    [
      `${nameOf(results[0], code)}${mask === XYZW ? '' : `.${letters(componentsOf(mask))}`}:${operation.resultType}`,
      ...sources
        .slice(0, operation.arity)
        .map((source) => formatSource(source, operation.sourceType, code)),
    ],
  );
}

function nameOf(
  { kind, file, register, size, modifiers }: Operand,
  { files }: MachineCode,
): string {
  if (kind === 'register') return files[file].format(register, size);
  const half = modifiers >> PAYLOAD_SHIFT;
  return `g${half >> 1}${half & 1 ? '.4' : ''}`;
}

function formatSource(source: Operand, type: DataType, code: MachineCode): string {
  const { kind, bits, modifiers } = source;
  if (kind === 'immediate') return formatImmediate(bits, modifiers, type);
  const swizzle = letters(channelIndices.map((channel) => swizzled(source, channel)));
  const suffix = swizzle === 'xyzw' ? '' : `.${new Set(swizzle).size === 1 ? swizzle[0] : swizzle}`;
  return `${modifiers & NEGATED ? '-' : ''}${modifiers & MAGNITUDE ? '(abs)' : ''}${nameOf(source, code)}${suffix}:${type}`;
}

function formatImmediate(bits: number, modifiers: number, type: DataType): string {
  if (modifiers & VECTOR_FLOAT) {
    return `[${channelIndices.map((channel) => formatFloat(expandVectorFloat(bits >>> (8 * channel)))).join(', ')}]:VF`;
  }
  if (type === 'F') return `${formatFloat(bits)}:F`;
  const value = type === 'D' ? bits | 0 : bits;
  return `${Math.abs(value) < 0x10000 ? value : `0x${bits.toString(16).padStart(8, '0')}`}:${type}`;
}

/** The shortest decimal that gives the same bits. */
function formatFloat(word: number): string {
  const value = wordToFloat(word);
  for (let digits = 1; digits < 9; digits++) {
    const decimal = Number(value.toPrecision(digits));
    if (Math.fround(decimal) === value) return Object.is(value, -0) ? '-0' : String(decimal);
  }
  return value.toPrecision(9);
}
