/** System values: from special registers, from attributes, computed, or from the driver's bank. */
import { immediateOperand } from '../../../machine/operands';
import type { ValueId } from '../../../machine/program';
import { NEGATE } from '../../../machine/select/folding';
import { FLOAT_ONE } from '../../../ops/bits';
import { ALD, IPA, PIXLD, S2R } from '../isa/attributes';
import { systemValueNames, systemValues } from '../isa/constant-banks';
import { FADD } from '../isa/float';
import { noFields, zero } from '../isa/instruction';
import { PREDICATE } from '../register-files';
import { settleBoolean } from './booleans';
import { multiplyValues } from './integers';
import type { IntrinsicSelector, IntrinsicSelectors, Selection } from './selection';
import { TableEntry } from './table-entry';

const specialRegisters: Readonly<Record<string, readonly string[] | undefined>> = {
  local_invocation_id: ['SR_TID.X', 'SR_TID.Y', 'SR_TID.Z'],
  workgroup_id: ['SR_CTAID.X', 'SR_CTAID.Y', 'SR_CTAID.Z'],
  invocation_id: ['SR_INVOCATION_ID'],
  helper_invocation: ['SR_THREAD_KILL'],
};

const attributeAddresses: Readonly<Record<string, number | undefined>> = {
  primitive_id: 0x60,
  layer_id: 0x64,
  frag_coord: 0x70,
  point_coord: 0x2e0,
  tess_coord: 0x2f0,
  instance_id: 0x2f8,
  vertex_id: 0x2fc,
  front_face: 0x3fc,
};

const pixelModes: Readonly<Record<string, string | undefined>> = {
  sample_id: 'MY_INDEX',
  sample_mask_in: 'COVMASK',
};

export function interpolateSystemValue(
  selection: Selection,
  name: string,
  component: number,
): ValueId {
  const offset = (attributeAddresses[name] as number) + 4 * component;
  const mode = name.endsWith('_coord') ? 'PASS' : 'CONSTANT';
  return selection.compute(IPA, { mode, offset, system: { name, component } }, [zero(), zero()]);
}

/** `a` times the workgroup's size along an axis, plus the invocation's position along it. */
function scaleByGroup(selection: Selection, a: ValueId, axis: number): ValueId {
  const position = selection.operand(readSystemValue(selection, 'local_invocation_id', axis));
  return multiplyValues(selection, a, readSystemValue(selection, 'workgroup_size', axis), position);
}

function computeSystemValue(selection: Selection, name: string, component: number): ValueId | null {
  if (name === 'global_invocation_id') {
    return scaleByGroup(
      selection,
      readSystemValue(selection, 'workgroup_id', component),
      component,
    );
  }
  if (name === 'local_invocation_index') {
    const z = readSystemValue(selection, 'local_invocation_id', 2);
    return scaleByGroup(selection, scaleByGroup(selection, z, 1), 0);
  }
  if (name !== 'tess_coord' || component < 2) return null;
  const parts = [0, 1].map((axis) => selection.operand(readSystemValue(selection, name, axis)));
  const sum = selection.operand(selection.compute(FADD, noFields, parts), NEGATE);
  return selection.compute(FADD, noFields, [sum, immediateOperand(FLOAT_ONE)]);
}

export function readSystemValue(selection: Selection, name: string, component: number): ValueId {
  const system = { name, component };
  const mode = specialRegisters[name]?.[component];
  if (mode) return selection.compute(S2R, { mode, system }, []);
  if (pixelModes[name]) return selection.compute(PIXLD, { mode: pixelModes[name], system }, []);
  const computed = computeSystemValue(selection, name, component);
  if (computed !== null) return computed;
  const address = attributeAddresses[name];
  if (address === undefined) {
    const entry = new TableEntry(selection, systemValues, systemValueNames.indexOf(name), null);
    return entry.value(component);
  }
  if (selection.stage === 'fragment') return interpolateSystemValue(selection, name, component);
  // The tessellator leaves each lane's coordinates among its outputs.
  const output = name === 'tess_coord';
  const vertex = output ? selection.temporary(S2R, { mode: 'SR_LANEID' }, []) : zero();
  const fields = { offset: address + 4 * component, bytes: 4, output, system };
  return selection.compute(ALD, fields, [zero(), vertex]);
}

function loadSystemValue(name: string): IntrinsicSelector {
  return (selection, intrinsic) => {
    for (let component = 0; component < intrinsic.components; component++) {
      const isRead = selection.usage.components[intrinsic.id] & (1 << component);
      let value = isRead ? readSystemValue(selection, name, component) : null;
      if (value !== null && intrinsic.bitSize === 1) {
        value = settleBoolean(selection, value, PREDICATE);
      }
      selection.define(intrinsic, value);
      if (intrinsic.bitSize === 64) selection.defineConstant(intrinsic, 0);
    }
  };
}

export const systemValueSelectors: IntrinsicSelectors = Object.fromEntries(
  systemValueNames.map((name) => [`load_${name}`, loadSystemValue(name)]),
);
