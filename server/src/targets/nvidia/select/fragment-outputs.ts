/** A fragment shader has no store: the hardware takes its outputs from fixed registers at EXIT. */
import { Unsupported } from '../../../base/errors';
import type { Operand } from '../../../machine/program';
import { slotOf, slotsByName } from '../../../nir/io-slots';
import { requiredSource, writeMaskOf } from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import type { Varying } from '../isa/instruction';
import { indexOf, type Selection } from './selection';

const [depth, stencil, sampleMask] = ['DEPTH', 'STENCIL', 'SAMPLE_MASK'].map(
  (name) => slotsByName.get(`FRAG_RESULT_${name}`) as number,
);

export function outputSlotOf(selection: Selection, intrinsic: IntrinsicInstruction): number {
  const offset = selection.constantOf(requiredSource(intrinsic, 'offset'));
  if (offset === null) throw new Unsupported('indexed fragment outputs', intrinsic.origin);
  return slotOf(intrinsic, 'fragment') + offset;
}

export function recordFragmentOutput(selection: Selection, intrinsic: IntrinsicInstruction): void {
  const slot = outputSlotOf(selection, intrinsic);
  if (slot === stencil) throw new Unsupported('stencil outputs', intrinsic.origin);
  const components = selection.fragmentOutputs.get(slot) ?? [];
  selection.fragmentOutputs.set(slot, components);
  const words = selection.wordsOf(requiredSource(intrinsic, 'value'));
  const written = writeMaskOf(intrinsic, words.length);
  words.forEach((word, component) => {
    if (written & (1 << component)) components[indexOf(intrinsic, 'component') + component] = word;
  });
}

/** Each colour takes four registers, with no gaps between colours. The sample mask and depth follow. */
export function fixFragmentOutputs(selection: Selection): {
  outputs: Varying[];
  sources: Operand[];
} {
  const { fragmentOutputs, chip } = selection;
  const slots = [...fragmentOutputs.keys()].sort((a, b) => a - b);
  const colours = slots.filter((slot) => slot !== depth && slot !== sampleMask);
  const depthFollowsColours = !chip.depthAfterSampleMask && !fragmentOutputs.has(sampleMask);
  const firstRegisterOf = (slot: number): number => {
    if (colours.includes(slot)) return 4 * colours.indexOf(slot);
    return 4 * colours.length + (slot === depth && !depthFollowsColours ? 1 : 0);
  };

  const outputs: Varying[] = [];
  const sources: Operand[] = [];
  for (const slot of slots) {
    const words = fragmentOutputs.get(slot)?.slice(0, colours.includes(slot) ? 4 : 1) ?? [];
    words.forEach((word, component) => {
      if (!word) return;
      const operand = selection.operand(selection.inRegister(word, true));
      operand.fixed = firstRegisterOf(slot) + component;
      outputs.push({ slot, component });
      sources.push(operand);
    });
  }
  return { outputs, sources };
}
