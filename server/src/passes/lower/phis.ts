import { isUnreachable, phisOf } from '../../nir/control-flow';
import { componentOfSource, createPhi, identitySwizzle, wholeOf } from '../../nir/create';
import { Builder } from '../../nir/edit/builder';
import {
  applyReplacements,
  insertAtEnd,
  insertAtStart,
  replaceValue,
} from '../../nir/edit/rewrite';
import type { Block, Instruction, PhiInstruction, Source } from '../../nir/shader';
import type { BitSize } from '../../ops/operation';
import { type Pass, widestVector } from '../pass';

/** Splits vector phis into components, and 64-bit phis into halves. */
export const splitPhis: Pass = {
  name: 'split-phis',
  run(shader, { capabilities }) {
    const builder = new Builder(shader);
    let changed = false;
    for (const block of shader.entry.blocks) {
      const wide = phisOf(block).filter(
        (phi) => phi.components > widestVector(capabilities, phi) || phi.bitSize === 64,
      );
      if (wide.length === 0) continue;
      const parts: Instruction[] = [];
      for (const phi of wide) splitPhi(phi, parts, builder);
      insertAtStart(block, parts.concat(builder.take()));
      changed = true;
    }
    if (changed) applyReplacements(shader.entry);
    return changed;
  },
};

function splitPhi(phi: PhiInstruction, parts: Instruction[], builder: Builder): void {
  const addPart = (sources: Source[], bitSize: BitSize): Source => {
    const part = createPhi(builder.shader, { components: 1, bitSize }, phi.origin, sources, [
      ...phi.detail,
    ]);
    parts.push(part);
    return wholeOf(part);
  };
  builder.origin = phi.origin;
  const scalars = identitySwizzle(phi.components).map((component) => {
    const sources = phi.sources.map((source) => componentOfSource(source, component));
    if (phi.bitSize !== 64) return addPart(sources, phi.bitSize);
    const halves = ['unpack_64_2x32_split_x', 'unpack_64_2x32_split_y'].map((unpack) => {
      const onEdges = sources.map((source, edge) => {
        const edgeBuilder = new Builder(builder.shader);
        edgeBuilder.origin = phi.origin;
        return halfOnEdge(edgeBuilder, unpack, source, phi.detail[edge]);
      });
      return addPart(onEdges, 32);
    });
    return builder.alu('pack_64_2x32_split', ...halves);
  });
  replaceValue(phi, builder.vector(scalars));
}

function halfOnEdge(builder: Builder, unpack: string, source: Source, predecessor: Block): Source {
  const unreachable = isUnreachable(predecessor);
  const half = unreachable ? builder.undefined(1, 32) : builder.alu(unpack, source);
  insertAtEnd(unreachable ? builder.shader.entry.blocks[0] : predecessor, builder.take());
  return half;
}
