/** Lookups and queries. */
import { Unsupported } from '../../../base/errors';
import { type InstructionId, PADDING, type ValueId } from '../../../machine/program';
import type { TextureInstruction } from '../../../nir/shader';
import { componentsOf } from '../../../ops/bits';
import type { ScalarRefusal } from '../decisions';
import type { Operation } from '../isa/instruction';
import { TEX, TEXS, TLD, TLD4, TLD4S, TLDS, TMML, TXD, TXQ } from '../isa/texture';
import type { LevelMode, TextureFields, TextureRole } from '../isa/texture-fields';
import { scalarTex, texPad } from '../switches';
import {
  chooseScalarVariant,
  longFormName,
  type LookupTraits,
  type ScalarVariant,
} from '../textures/forms';
import { longGroups } from '../textures/groups';
import { levelFromGradients } from '../textures/lower-gradients';
import type { Selection } from './selection';
import { LookupOperands } from './texture-operands';

const families: Readonly<Record<string, LookupTraits['family'] | undefined>> = {
  tex: 'TEX',
  txb: 'TEX',
  txl: 'TEX',
  txd: 'TXD',
  txf: 'TLD',
  txf_ms: 'TLD',
  tg4: 'TLD4',
  lod: 'TMML',
};

const longOperations = { TEX, TLD, TLD4, TXD, TMML };
const scalarOperations: Partial<typeof longOperations> = { TEX: TEXS, TLD: TLDS, TLD4: TLD4S };

/** Which of TXQ's components answers each query. Null for the size, which starts at the first. */
const queryComponents: Readonly<Record<string, number | undefined>> = {
  query_levels: 3,
  texture_samples: 2,
};

function levelOf(selection: Selection, operands: LookupOperands, family: string): LevelMode {
  if (family !== 'TEX' && family !== 'TLD') return 'implicit';
  if (operands.source('bias')) return 'LB';
  const lod = operands.source('lod');
  if (lod) return selection.constantOf(lod) === 0 ? 'LZ' : 'LL';
  return family === 'TEX' && selection.stage === 'fragment' ? 'implicit' : 'LZ';
}

function traitsOf(
  selection: Selection,
  lookup: TextureInstruction,
  operands: LookupOperands,
): LookupTraits {
  const { operation, detail } = lookup;
  const family = families[operation.name] as LookupTraits['family'];
  const { shape } = detail;
  return {
    operation: operation === levelFromGradients ? 'txd' : operation.name,
    family,
    // The level that sampling would choose does not depend on the layer, which NIR leaves out.
    shape: family === 'TMML' ? { ...shape, array: false } : shape,
    level: levelOf(selection, operands, family),
    compare: operands.source('comparator') !== null,
    offsets: detail.gatherOffsets ? 'PTP' : operands.source('offset') ? 'AOFFI' : undefined,
    multisample: operands.source('ms_index') !== null,
    handle: operands.handleCause,
    mask: selection.usage.components[lookup.id] || 1,
  };
}

function chooseVariant(
  { chip, enabled }: Selection,
  traits: LookupTraits,
  lookup: TextureInstruction,
): ScalarVariant | ScalarRefusal {
  if (!chip.scalarTextures) return { kind: 'no-scalar-forms' };
  if (!enabled.has(scalarTex.name)) return { kind: 'switched-off' };
  return chooseScalarVariant(traits, lookup.detail.otherShapes);
}

/** Emits a texture instruction, and gives its results by component. */
export function emitTexture(
  selection: Selection,
  operation: Operation,
  texture: TextureFields,
  valueOf: (role: TextureRole, inTuple: boolean) => ValueId,
  inPairs = selection.chip.pairedResults,
): { instruction: InstructionId; components: (ValueId | null)[] } {
  const sources = texture.groups.map((roles) =>
    selection.tuple(
      roles.map((role) => (role === 'padding' ? PADDING : valueOf(role, roles.length > 1))),
    ),
  );
  const enabled = componentsOf(texture.mask);
  const values = selection.newValues(enabled.length);
  const tuples = inPairs && values.length > 2 ? [values.slice(0, 2), values.slice(2)] : [values];
  const results = tuples.map((members) => selection.tuple(members));
  return {
    instruction: selection.emit(operation, { texture }, results, sources),
    components: [0, 1, 2, 3].map((component) => values[enabled.indexOf(component)] ?? null),
  };
}

export function selectTexture(selection: Selection, lookup: TextureInstruction): void {
  const { operation, detail, origin } = lookup;
  if (lookup.components > 4) throw new Unsupported('sparse lookups', origin);

  if (detail.roles.includes('min_lod')) throw new Unsupported('level-of-detail clamps', origin);
  const operands = new LookupOperands(selection, lookup);
  const level = operands.source('lod');
  if (operation.name === 'tg4' && level && selection.constantOf(level) !== 0) {
    throw new Unsupported('gathers at a given level', origin);
  }
  const select = families[operation.name] ? selectLookup : selectQuery;
  const components = select(selection, lookup, operands);
  for (const value of components.slice(0, lookup.components)) selection.define(lookup, value);
}

function selectLookup(
  selection: Selection,
  lookup: TextureInstruction,
  operands: LookupOperands,
): (ValueId | null)[] {
  const { chip, enabled, program } = selection;
  const traits = traitsOf(selection, lookup, operands);
  const { family, shape, mask, level, compare, offsets, multisample } = traits;
  const choice = chooseVariant(selection, traits, lookup);
  const variant = 'name' in choice ? choice : null;
  const groups =
    variant?.groups ?? longGroups(traits, chip.textureLayout, enabled.has(texPad.name));
  const { index, sampler, bindless } = operands.binding();
  const texture: TextureFields = {
    dimension: shape.dimension,
    array: shape.array,
    index,
    sampler,
    bindless,
    mask,
    groups,
    level,
    compare,
    offsets,
    multisample,
    gatherComponent: family === 'TLD4' ? lookup.detail.gatherComponent : undefined,
    variant: variant?.number,
  };
  const { instruction, components } = emitTexture(
    selection,
    (variant && scalarOperations[family]) ?? longOperations[family],
    texture,
    (role, inTuple) => operands.valueOf(role, inTuple),
    variant !== null || chip.pairedResults,
  );
  if (!lookup.operation.query) {
    program.textures.push({
      instruction,
      form: variant?.name ?? longFormName(traits),
      scalar: variant !== null,
      refusal: 'kind' in choice ? choice : null,
      mask,
      roles: groups,
    });
  }
  return components;
}

function selectQuery(
  selection: Selection,
  lookup: TextureInstruction,
  operands: LookupOperands,
): (ValueId | null)[] {
  const { name } = lookup.operation;
  const component = queryComponents[name] ?? 0;
  const handleRole = selection.chip.textureLayout === 'fermi' ? 'layer+indices' : 'handle';
  const texture: TextureFields = {
    ...lookup.detail.shape,
    ...operands.binding(),
    query: name === 'texture_samples' ? 'TEX_HEADER_TEXTURE_TYPE' : 'TEX_HEADER_DIMENSION',
    mask: ((selection.usage.components[lookup.id] || 1) << component) & 0xf,
    groups: [operands.handleCause ? [handleRole, 'lod'] : ['lod']],
  };
  const valueOf = (role: TextureRole, inTuple: boolean): ValueId => operands.valueOf(role, inTuple);
  return emitTexture(selection, TXQ, texture, valueOf).components.slice(component);
}
