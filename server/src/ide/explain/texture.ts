/** A lookup's form, its operands' registers, and the rule that refused it the scalar form. */
import type { LookupDetails, TextureReport } from '../../compile/result';
import type { Encoding } from '../../machine/target';
import type { TextureShape } from '../../nir/shader';
import type { ScalarRefusal } from '../../targets/nvidia/decisions';
import { maskLetters } from '../statements';
import { code, list, paragraph, type Passage, phrase, type Phrase, series, strong } from './prose';

/** As a `dim=` comment spells it. */
export function shapeName({ dimension, array }: TextureShape): string {
  return array ? `${dimension} array` : dimension;
}

const handleCauses = {
  'dynamic-index': 'the texture is indexed at run time',
  'separate-sampler': 'the sampler differs from the texture',
  bindless: 'the texture is bindless',
};

/** A clause with no full stop. It is also the `reason` of a lookup in the JSON output. */
export function describeRefusal(refusal: ScalarRefusal): string {
  switch (refusal.kind) {
    case 'no-scalar-forms':
      return 'this target has no scalar forms';
    case 'switched-off':
      return 'scalar-tex is disabled';
    case 'indirect-handle':
      return `${handleCauses[refusal.cause]}, and a scalar form takes no handle in a register`;
    case 'mask':
      return `components ${maskLetters(refusal.mask)} are used (mask ${refusal.mask}), and a scalar form cannot encode xz or yz`;
    case 'gather-mask':
      return `components ${maskLetters(refusal.mask)} are used (mask ${refusal.mask}), and TLD4S writes only xy or xyzw`;
    case 'operation':
      return `${refusal.operation} has no scalar form`;
    case 'offset':
      return 'it has an offset, which no scalar form of this lookup takes';
    case 'no-variant':
      return `there is no ${refusal.wanted}; the nearest variant is ${refusal.nearest}`;
    case 'ambiguous': {
      const readings = refusal.readings.map(({ shape, form }) => `${shapeName(shape)} (${form})`);
      return `the text does not say whether the texture is ${series(readings, Infinity, 'or').join('')}`;
    }
  }
}

/** Whether the user could change the shader to get the scalar form. */
export function isActionable(refusal: ScalarRefusal | null): refusal is ScalarRefusal {
  return refusal !== null && refusal.kind !== 'no-scalar-forms' && refusal.kind !== 'switched-off';
}

export function explainTexture(texture: TextureReport, details?: LookupDetails): Passage[] {
  const { form, scalar, refusal, mask } = texture;
  const { operands = [], results = [], encoding } = details ?? {};
  const items: Phrase[] = [];
  if (refusal) items.push([`Not a scalar form: ${describeRefusal(refusal)}.`]);
  if (operands.length > 0) {
    const placed = operands.map(({ role, register }) => phrase`${role} in ${code(register)}`);
    items.push(phrase`Reads ${series(placed)}.`);
  }
  const destination =
    results.length > 0 ? phrase` to ${series(results.map((name) => code(name)))}` : [];
  items.push(
    phrase`Writes ${maskLetters(mask)} (write mask 0x${mask.toString(16)})${destination}.`,
  );
  if (encoding) items.push(describeWord(encoding));
  return [paragraph(phrase`${strong(form)}${scalar ? ', a scalar form' : ''}`), list(items)];
}

/** Flags that are clear are left out. */
function describeWord({ word, fields }: Encoding): Phrase {
  const named = fields
    .filter(({ meaning }) => meaning !== 'no')
    .flatMap(({ name, lowBit, highBit, meaning }, index) => {
      const bits = lowBit === highBit ? `bit ${lowBit}` : `${lowBit}-${highBit}`;
      return phrase`${index > 0 ? ' · ' : ''}${name} (${bits}) ${code(meaning)}`;
    });
  return phrase`Encoded as ${code(`0x${word}`)}: ${named}`;
}
