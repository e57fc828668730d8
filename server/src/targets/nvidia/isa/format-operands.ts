/** Spells operands as nvdisasm does. */
import type { Operand } from '../../../machine/program';
import { wordToFloat } from '../../../ops/bits';
import { PREDICATE } from '../register-files';
import { ABSOLUTE, HIGH_HALF, NEGATE, NOT, type Operation } from './instruction';

export function hex(value: number): string {
  return value < 0 ? `-0x${(-value).toString(16)}` : `0x${value.toString(16)}`;
}

/** To twenty digits JavaScript rounds a tie away from zero, and C's printf to the even digit. */
function evenOnTies(text: string, value: number): string {
  const isTie = /^\d\.\d{18}[02468]50*e/.test(Math.abs(value).toExponential(100));
  return isTie ? text.replace(/\d(?=e|$)/, (digit) => String(Number(digit) - 1)) : text;
}

function floatText(bits: number): string {
  const value = wordToFloat(bits);
  const sign = bits >>> 31 ? '-' : '+';
  if (Number.isNaN(value)) return `${sign}${bits & 0x400000 ? 'QNAN' : 'SNAN'}`;
  if (!Number.isFinite(value)) return `${sign}INF`;
  if (value === 0) return '-0.0';
  const size = Math.abs(value);
  const twoDigitExponent = (text: string): string => text.replace(/e([+-])(\d)$/, 'e$10$2');
  if (size >= 1e9) return twoDigitExponent(value.toExponential(20));
  if (size < 1e-4) {
    return twoDigitExponent(evenOnTies(value.toExponential(19), value).replace(/\.?0+e/, 'e'));
  }
  return evenOnTies(value.toPrecision(20), value).replace(/\.?0+$/, '');
}

function bareOperand(operand: Operand, operation: Operation, long: boolean): string {
  const { kind, file, register, bits } = operand;
  if (kind === 'register') return `${file === PREDICATE ? 'P' : 'R'}${register}`;
  if (kind === 'constant') return `c[${hex(file)}][${hex((bits << 16) >> 16)}]`;
  if (kind === 'special') return 'PT';
  if (bits === 0) return 'RZ';
  if (operation.type === 'float') return floatText(bits);
  return hex(long && operation.name !== 'IADD' && operation.name !== 'IMUL' ? bits : bits | 0);
}

export function operandText(operand: Operand, operation: Operation, long: boolean): string {
  const { modifiers } = operand;
  const bare = bareOperand(operand, operation, long);
  if (modifiers & NOT) return `${bare.startsWith('P') ? '!' : '~'}${bare}`;
  if (modifiers & HIGH_HALF) return `${bare}.H1`;
  return `${modifiers & NEGATE ? '-' : ''}${modifiers & ABSOLUTE ? `|${bare}|` : bare}`;
}
