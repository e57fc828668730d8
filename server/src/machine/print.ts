/** The machine IR as text, before or after allocation, in a form that suits every target. */
import { unpackProgram } from './create';
import {
  type MachineInstruction,
  type MachineProgram,
  NONE,
  type Operand,
  PADDING,
  type RegisterFile,
  type UnpackedBlock,
  type ValueId,
} from './program';

export function printProgram(program: MachineProgram): string {
  return (
    unpackProgram(program)
      .blocks.flatMap((block) => printBlock(block, program.files))
      .join('\n') + '\n'
  );
}

function printBlock(block: UnpackedBlock, files: readonly RegisterFile[]): string[] {
  const list = (ids: readonly number[]): string => ids.map((id) => ` b${id}`).join('');
  const linear =
    block.linear === block.logical ? '' : `, linear preds:${list(block.linear.predecessors)}`;
  return [
    `block b${block.id}:  // preds:${list(block.logical.predecessors)}${linear}`,
    ...block.phis.map(
      (phi) => `    ${printValue(phi.result)} = phi ${phi.sources.map(printValue).join(', ')}`,
    ),
    ...block.instructions.map((instruction) => `    ${printInstruction(instruction, files)}`),
  ];
}

export function printInstruction(
  instruction: MachineInstruction,
  files: readonly RegisterFile[],
): string {
  const print = (operands: readonly Operand[]): string =>
    operands.map((operand) => printOperand(operand, files)).join(', ');
  const { operation, results, sources, flags } = instruction;
  const name = flags === 0 ? operation.name : `${operation.name}<0x${(flags >>> 0).toString(16)}>`;
  return `${results.length > 0 ? `${print(results)} = ` : ''}${name} ${print(sources)}`.trimEnd();
}

function printValue(value: ValueId): string {
  return value === PADDING ? '_' : `$${value}`;
}

function printOperand(operand: Operand, files: readonly RegisterFile[]): string {
  const modifiers = operand.modifiers === 0 ? '' : `<0x${operand.modifiers.toString(16)}>`;
  const hex = `0x${(operand.bits >>> 0).toString(16)}`;
  switch (operand.kind) {
    case 'register':
      return printRegister(operand, files[operand.file]) + modifiers;
    case 'slot':
      return `slot[${operand.register}]`;
    case 'immediate':
      return hex + modifiers;
    case 'constant':
      return `c[${operand.file}][${hex}]${modifiers}`;
    case 'special':
      return `#${operand.bits}${modifiers}`;
  }
}

function printRegister(
  { values, register, fixed, size, tiedTo }: Operand,
  file: RegisterFile,
): string {
  const members = values.map(printValue).join(' ');
  const place = register === NONE ? fixed : register;
  const parts = [values.length > 1 ? `{${members}}` : members];
  if (place !== NONE) parts.push(file.format(place, size));
  return parts.filter(Boolean).join(':') + (tiedTo === NONE ? '' : `(tied to ${tiedTo})`);
}
