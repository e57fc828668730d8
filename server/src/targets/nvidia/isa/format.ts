/** One line of the listing, as nvdisasm prints SM50. The other generations borrow that spelling. */
import type { MachineInstruction, Operand } from '../../../machine/program';
import { fieldsOf, guardOf, hasLongImmediate, operationOf, SATURATE } from './instruction';
import { operandText, type Parts, spellings } from './spellings';

export function formatInstruction(
  instruction: MachineInstruction,
  label: (target: number) => string,
): string {
  const operation = operationOf(instruction);
  if (!operation) return instruction.operation.name;
  const long = hasLongImmediate(instruction);
  const spell = (operand: Operand): string => operandText(operand, operation, long);
  const guard = guardOf(instruction);
  const parts: Parts = {
    instruction,
    fields: fieldsOf(instruction),
    results: instruction.results.map(spell),
    sources: instruction.sources.slice(0, guard ? -1 : undefined).map(spell),
    target: () => label(instruction.target),
  };
  const spelling = spellings.get(operation.name);
  const mnemonic = [
    `${operation.name}${long ? '32I' : ''}`,
    ...(spelling?.suffixes?.(parts) ?? []),
    (instruction.flags & SATURATE) !== 0 && 'SAT',
  ];
  const operands = spelling?.operands?.(parts) ?? [...parts.results, ...parts.sources];
  return [
    guard && `@${spell(guard)}`,
    mnemonic.filter(Boolean).join('.'),
    operands.filter(Boolean).join(', '),
  ]
    .filter(Boolean)
    .join(' ');
}
