/** How NIR values are read, looking through `mov` and `vecN`, which selection treats as renaming. */
import { ifAfter } from '../../../nir/control-flow';
import { isAlu, isVector } from '../../../nir/queries';
import type { Instruction, Shader, Source } from '../../../nir/shader';

/** By instruction id. */
export interface Usage {
  readonly counts: Int32Array;
  /** A bit for each component that something reads. */
  readonly components: Uint16Array;
  /** 1 when an instruction of its own block reads it. */
  readonly readNearby: Uint8Array;
}

export function isRenaming(instruction: Instruction): boolean {
  return isAlu(instruction, 'mov') || isVector(instruction);
}

function storedComponents(instruction: Instruction, source: number): number {
  if (instruction.kind !== 'intrinsic' || source !== 0) return 0xffff;
  return Number(instruction.detail.wrmask ?? 0xffff);
}

export function findUsage(shader: Shader): Usage {
  const counts = new Int32Array(shader.valueCount);
  const components = new Uint16Array(shader.valueCount);
  const readNearby = new Uint8Array(shader.valueCount);
  const read = ({ value, swizzle }: Source, positions: number, times: number): void => {
    counts[value.id] += times;
    for (let position = 0; position < swizzle.length; position++) {
      if (positions & (1 << position)) components[value.id] |= 1 << swizzle[position];
    }
  };

  const renamings: Instruction[] = [];
  for (const block of shader.entry.blocks) {
    for (const instruction of block.instructions) {
      for (const { value } of instruction.sources) {
        if (value.block === block) readNearby[value.id] = 1;
      }
      if (isRenaming(instruction)) {
        renamings.push(instruction);
        continue;
      }
      const { sources } = instruction;
      for (let source = 0; source < sources.length; source++) {
        read(sources[source], storedComponents(instruction, source), 1);
      }
    }
    const branch = ifAfter(block);
    if (branch) read(branch.condition, 1, 1);
  }
  for (const { id, sources } of renamings.reverse()) {
    if (sources.length === 1) read(sources[0], components[id], counts[id]);
    else {
      sources.forEach((source, component) => read(source, components[id] >> component, counts[id]));
    }
  }
  return { counts, components, readNearby };
}
