/** Turns registers into SSA values, and register arrays into scratch memory. */
import type { Builder } from '../../nir/edit/builder';
import { promoteRegisters } from '../../nir/edit/construct-ssa';
import { loadScratch, reserveScratch, storeScratch } from '../../nir/edit/offsets';
import { type Outcome, rewriteInstructions } from '../../nir/edit/rewrite';
import { numericIndex } from '../../nir/operands';
import { forEachInstruction, isIntrinsic } from '../../nir/queries';
import { elementsOf, widthOfRegister } from '../../nir/registers';
import type { Instruction, IntrinsicInstruction, Shader } from '../../nir/shader';
import { bytesOf, fixedOffset, plusScaled } from '../../nir/variables/layout';
import type { Pass } from '../pass';

export const lowerRegisters: Pass = {
  name: 'lower-registers',
  needs: (each) => isIntrinsic(each, 'decl_reg'),
  run(shader, { capabilities }) {
    const arrays: IntrinsicInstruction[] = [];
    const plain: IntrinsicInstruction[] = [];
    forEachInstruction(shader, (instruction) => {
      if (!isIntrinsic(instruction, 'decl_reg')) return;
      if (elementsOf(instruction) > 0) arrays.push(instruction);
      else if (!capabilities.vectors || !fitsVectorRegister(instruction)) plain.push(instruction);
    });
    if (arrays.length > 0) moveToScratch(shader, arrays);
    promoteRegisters(shader, shader.entry, plain);
    return arrays.length + plain.length > 0;
  },
};

function fitsVectorRegister(declaration: IntrinsicInstruction): boolean {
  const { components, bitSize } = widthOfRegister(declaration);
  return components <= 4 && bitSize <= 32;
}

function moveToScratch(shader: Shader, arrays: readonly IntrinsicInstruction[]): void {
  const starts = new Map<Instruction, number>();
  for (const array of arrays) {
    const bytes = bytesOf(widthOfRegister(array)) * elementsOf(array);
    starts.set(array, reserveScratch(shader, bytes));
    shader.absences.set(array.id, { kind: 'in-memory' });
  }
  rewriteInstructions(shader, (instruction, builder) => {
    if (instruction.kind !== 'intrinsic') return undefined;
    if (starts.has(instruction)) return 'removed';
    const position = instruction.operation.sources.indexOf('register');
    const start = position < 0 ? undefined : starts.get(instruction.sources[position].value);
    return start === undefined ? undefined : accessScratch(instruction, position, start, builder);
  });
}

function accessScratch(
  access: IntrinsicInstruction,
  position: number,
  start: number,
  builder: Builder,
): Outcome {
  const { sources, detail } = access;
  const stride = bytesOf(widthOfRegister(sources[position].value as IntrinsicInstruction));
  let offset = fixedOffset(start + stride * numericIndex(detail, 'base'));
  if (sources.length > position + 1) offset = plusScaled(offset, sources[position + 1], stride);
  if (access.components > 0) return loadScratch(builder, offset, access);
  storeScratch(builder, offset, sources[0], detail.wrmask);
  return 'removed';
}
