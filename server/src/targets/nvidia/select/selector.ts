/** What a selector is, and how it reads an intrinsic's row. */
import type { ValueId } from '../../../machine/program';
import { numericIndex } from '../../../nir/operands';
import type { AluInstruction, IntrinsicInstruction } from '../../../nir/shader';
import type { Selection } from './selection';

export type AluSelector = (selection: Selection, alu: AluInstruction) => ValueId;

export type IntrinsicSelector = (selection: Selection, intrinsic: IntrinsicInstruction) => void;

export type IntrinsicSelectors = Readonly<Record<string, IntrinsicSelector>>;

export function hasSource(intrinsic: IntrinsicInstruction, name: string): boolean {
  return intrinsic.operation.sources.includes(name);
}

export function indexOf(intrinsic: IntrinsicInstruction, name: string): number {
  return numericIndex(intrinsic.detail, name);
}
