import { immediateOperand } from '../../../machine/operands';
import type { ValueId } from '../../../machine/program';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { textureHandles } from '../isa/constant-banks';
import { F2I } from '../isa/float';
import { noFields, truePredicate } from '../isa/instruction';
import { IMNMX } from '../isa/integer';
import { TLD } from '../isa/texture';
import type { TextureFields, TextureRole } from '../isa/texture-fields';
import { texPad } from '../switches';
import type { LookupTraits } from '../textures/forms';
import { longGroups } from '../textures/groups';
import { outputSlotOf } from './fragment-outputs';
import { indexOf, type Selection } from './selection';
import { readSystemValue } from './system-values';
import { emitTexture } from './textures';

/** Reading a fragment output back is a fetch from the render target, at the fragment's own sample. */
export function fetchFramebuffer(selection: Selection, intrinsic: IntrinsicInstruction): void {
  const first = indexOf(intrinsic, 'component');
  const traits: LookupTraits = {
    operation: 'txf_ms',
    family: 'TLD',
    shape: { dimension: '2D-MSAA', array: true },
    level: 'LZ',
    compare: false,
    offsets: undefined,
    multisample: true,
    handle: null,
    mask: ((selection.usage.components[intrinsic.id] || 1) << first) & 0xf,
  };
  const valueOf = (role: TextureRole): ValueId => {
    if (role === 'sample') return readSystemValue(selection, 'sample_id', 0);
    if (role === 'layer') {
      const layer = selection.operand(readSystemValue(selection, 'layer_id', 0));
      return selection.compute(IMNMX, noFields, [layer, immediateOperand(0xffff), truePredicate()]);
    }
    const position = readSystemValue(selection, 'frag_coord', role === 's' ? 0 : 1);
    return selection.compute(F2I, { to: 'S32', from: 'F32', rounding: 'TRUNC' }, [
      selection.operand(position),
    ]);
  };
  const texture: TextureFields = {
    ...traits.shape,
    index: textureHandles.start / 4 - 1,
    mask: traits.mask,
    groups: longGroups(traits, selection.chip.textureLayout, selection.enabled.has(texPad.name)),
    level: 'LZ',
    multisample: true,
    framebufferSlot: outputSlotOf(selection, intrinsic),
  };
  const { components } = emitTexture(selection, TLD, texture, valueOf);
  for (let component = 0; component < intrinsic.components; component++) {
    selection.define(intrinsic, components[first + component] ?? null);
  }
}
