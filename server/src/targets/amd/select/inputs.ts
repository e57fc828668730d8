/** Selects system values, vertex attributes and fragment inputs. */
import { Unsupported } from '../../../base/errors';
import { slotOf } from '../../../nir/io-slots';
import { numericIndex, requiredSource, sourceNamed, wordCount } from '../../../nir/operands';
import { constantNumber } from '../../../nir/queries';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { intrinsicOperation } from '../../../ops/intrinsics';
import { systemValueName } from '../../../ops/intrinsics/system-values';
import {
  type Attribute,
  attributeLoads,
  interpolateFirst,
  interpolateSecond,
  PRIMITIVE_MASK,
  readFlatInput,
} from '../isa/stage';
import { withDescriptor } from './resources';
import type { Selection } from './selection';
import { bitsOf, constant, isConstant, type Word, ZERO } from './words';

const attributeLimit = 32;

/** A word for each component, made only for those that are read. */
function forReadComponents(
  { readComponents }: Selection,
  { id, components }: IntrinsicInstruction,
  wordFor: (component: number) => Word,
): Word[] {
  return Array.from({ length: components }, (_, component) =>
    (readComponents[id] >> component) & 1 ? wordFor(component) : ZERO,
  );
}

/** The hardware gives the position in the workgroup, and the shader works out the rest. */
function systemWord(selection: Selection, name: string, axis: number): Word {
  const { code, shader } = selection;
  const sizes = shader.info.workgroupSize;
  const read = (other: string, along = axis): Word => systemWord(selection, other, along);
  const scaleAndAdd = (word: Word, along: number, addend: Word): Word => {
    if (word === ZERO) return addend;
    const scaled = code.operate('imul', word, read('workgroup_size', along));
    return addend === ZERO ? scaled : code.operate('iadd', scaled, addend);
  };
  if (name === 'workgroup_size' && sizes) return constant(sizes[axis]);
  if (name === 'local_invocation_id' && sizes?.[axis] === 1) return ZERO;
  if (name === 'global_invocation_id') {
    return scaleAndAdd(read('workgroup_id'), axis, read('local_invocation_id'));
  }
  if (name === 'local_invocation_index') {
    return [2, 1, 0].reduce(
      (index, along) => scaleAndAdd(index, along, read('local_invocation_id', along)),
      ZERO,
    );
  }
  return selection.arguments.get(
    intrinsicOperation(`load_${name}`).isUniform ? 'scalar' : 'vector',
    name,
    axis,
  );
}

export function selectSystemValue(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
): readonly Word[] {
  const words = forReadComponents(selection, intrinsic, (component) =>
    systemWord(selection, systemValueName(intrinsic.operation), component),
  );
  if (intrinsic.bitSize === 1) {
    return words.map((word) => selection.code.compare('ine', ZERO, word));
  }
  return intrinsic.bitSize === 64 ? words.flatMap((word) => [word, ZERO]) : words;
}

/** An argument that the driver numbers itself. */
export function selectArgument(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
): readonly Word[] {
  const place = intrinsic.operation.name.includes('scalar') ? 'scalar' : 'vector';
  const name = `${place}_arg_${numericIndex(intrinsic.detail, 'base')}`;
  return Array.from({ length: wordCount(intrinsic) }, (_, word) =>
    selection.arguments.get(place, name, word),
  );
}

export function selectInput(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
): readonly Word[] {
  const { code, shader } = selection;
  const { stage } = shader.info;
  if (stage === 'compute') throw new Unsupported('inputs of compute shaders', intrinsic.origin);
  const readSlot = stage === 'fragment' ? fragmentInput : vertexAttribute;
  const first = slotOf(intrinsic, stage);
  const offset = selection.word(requiredSource(intrinsic, 'offset'));
  if (isConstant(offset)) return readSlot(selection, intrinsic, first + (bitsOf(offset) | 0));
  // An instruction names its attribute, so an array is read whole and one element chosen.
  let chosen = readSlot(selection, intrinsic, first);
  for (let element = 1; element < numericIndex(intrinsic.detail, 'slots', 1); element++) {
    const words = readSlot(selection, intrinsic, first + element);
    const matches = code.compare('ieq', constant(element), offset);
    chosen = chosen.map((word, component) =>
      word === ZERO ? word : code.choose(matches, false, words[component], word),
    );
  }
  return chosen;
}

function fragmentInput(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  firstSlot: number,
): Word[] {
  const { code, attributes } = selection;
  const barycentric = sourceNamed(intrinsic, 'barycentric');
  const named = sourceNamed(intrinsic, 'vertex');
  const vertex = named ? (constantNumber(named) ?? Infinity) : 0;
  if (vertex > 2) {
    throw new Unsupported('inputs of a vertex other than a constant 0, 1 or 2', intrinsic.origin);
  }
  selection.arguments.get('scalar', PRIMITIVE_MASK);
  return forReadComponents(selection, intrinsic, (component) => {
    const position = numericIndex(intrinsic.detail, 'component') + component;
    const slot = firstSlot + (position >> 2);
    if (!attributes.has(slot)) attributes.set(slot, attributes.size);
    if (attributes.size > attributeLimit) {
      throw new Unsupported(`more than ${attributeLimit} fragment inputs`, intrinsic.origin);
    }
    const attribute: Attribute = {
      index: attributes.get(slot)!,
      slot,
      component: position & 3,
      vertex,
    };
    if (!barycentric) return code.define('vector', readFlatInput, [], attribute);
    const [i, j] = selection.wordsOf(barycentric);
    const partial = code.define(
      'vector',
      interpolateFirst,
      [code.register('vector', i)],
      attribute,
    );
    return code.defineInPlace(
      'vector',
      interpolateSecond,
      [code.register('vector', j), code.operand(partial)],
      attribute,
    );
  });
}

function vertexAttribute(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  firstSlot: number,
): Word[] {
  const { code } = selection;
  const component = numericIndex(intrinsic.detail, 'component');
  const end = component + 32 - Math.clz32(selection.readComponents[intrinsic.id]);
  const loaded: Word[] = [];
  for (let slot = firstSlot; loaded.length < end; slot++) {
    const result = code.newTuple('vector', Math.min(4, end - loaded.length));
    const words = withDescriptor(selection, { kind: 'attribute', index: slot }, (descriptor) => {
      const vertex = code.operand(selection.arguments.get('vector', 'vertex_id'));
      code.emit(
        attributeLoads[result.size - 1],
        [result],
        [vertex, code.tuple('scalar', descriptor)],
      );
      return result.values;
    });
    loaded.push(...words);
  }
  return forReadComponents(selection, intrinsic, (position) => loaded[component + position]);
}
