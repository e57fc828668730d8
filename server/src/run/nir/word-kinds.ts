/**
 * Guesses from its uses what each input word is, so that a seed gives a loop a small bound and a
 * matrix ordinary floats. Guess before the passes, and give both interpreters the same guess.
 */
import { slotOf } from '../../nir/io-slots';
import { sourceNamed } from '../../nir/operands';
import { constantNumber } from '../../nir/queries';
import type {
  AluInstruction,
  Instruction,
  IntrinsicInstruction,
  Shader,
  Source,
} from '../../nir/shader';
import { findChain } from '../../nir/variables/paths';
import { Places } from '../../nir/variables/places';
import { maxComponents, type MemoryAccess } from '../../ops/operation';
import type { WordKind } from './seeds';

/** A later kind wins over an earlier one. */
const kindsByRank: readonly WordKind[] = ['float', 'bits', 'float', 'count'];
const [BITS, FLOAT, COUNT] = [1, 2, 3];

export class WordKinds {
  private readonly ranks = new Map<string, number>();

  /** A null position stands for any, as when an index is not a constant. */
  note(holder: string, position: number | null, component: number, rank: number): void {
    const key = `${holder} ${position} ${component}`;
    this.ranks.set(key, Math.max(rank, this.ranks.get(key) ?? 0));
  }

  /** `holder` is a buffer such as `ubo 1`, whose positions are 16 bytes, `input`, `texture` or `image`. */
  kindAt(holder: string, position: number, component: number): WordKind {
    const { ranks } = this;
    const exact = ranks.get(`${holder} ${position} ${component}`);
    return kindsByRank[exact || (ranks.get(`${holder} null ${component}`) ?? 0)];
  }
}

export function guessWordKinds(shader: Shader): WordKinds {
  const instructions = shader.functions.flatMap(({ blocks }) =>
    blocks.flatMap((block) => block.instructions),
  );
  const uses = new Uses(shader.valueCount);
  // The second sweep carries uses round the back edges of loops.
  for (let sweep = 0; sweep < 2; sweep++) {
    for (let index = instructions.length - 1; index >= 0; index--) uses.visit(instructions[index]);
  }
  const kinds = new WordKinds();
  const places = new Places(shader);
  for (const instruction of instructions) {
    const place = placeReadBy(instruction, shader, places);
    if (!place) continue;
    const { holder, position, components } = place;
    for (let component = 0; component < instruction.components; component++) {
      for (const first of components) {
        const at = position === null ? null : position + ((first + component) >> 2);
        kinds.note(holder, at, (first + component) & 3, uses.rankOf(instruction, component));
      }
    }
  }
  return kinds;
}

class Uses {
  private readonly ranks: Uint8Array;

  constructor(valueCount: number) {
    this.ranks = new Uint8Array(valueCount * maxComponents);
  }

  rankOf(value: Instruction, component: number): number {
    return this.ranks[value.id * maxComponents + component];
  }

  visit(user: Instruction): void {
    if (user.kind === 'alu') this.visitAlu(user);
    else if (user.kind === 'phi') user.sources.forEach((source) => this.inherit(source, user));
    else if (user.kind === 'deref') user.sources.forEach((source) => this.markAll(source, COUNT));
    else if (user.kind === 'intrinsic') this.visitIntrinsic(user);
  }

  private visitAlu(alu: AluInstruction): void {
    const { name, inputs } = alu.operation;
    alu.sources.forEach((source, position) => {
      if (name.startsWith('vec')) this.markAll(source, this.rankOf(alu, position));
      else if (name.endsWith('mov') || (/^b\d*csel/.test(name) && position > 0)) {
        this.inherit(source, alu);
      } else if (inputs[position].base === 'float') this.markAll(source, FLOAT);
      else this.markAll(source, /extract|bfe|unpack|iand/.test(name) ? BITS : COUNT);
    });
  }

  private visitIntrinsic(intrinsic: IntrinsicInstruction): void {
    const { operation, sources } = intrinsic;
    if (operation.name === 'store_reg') return this.inherit(sources[0], sources[1].value);
    if (operation.name !== 'load_reg') {
      return sources.forEach((source, position) => {
        if (operation.sources[position] !== 'value') this.markAll(source, COUNT);
      });
    }
    for (let component = 0; component < intrinsic.components; component++) {
      this.mark(sources[0].value, component, this.rankOf(intrinsic, component));
    }
  }

  private inherit({ value, swizzle }: Source, user: Instruction): void {
    swizzle.forEach((component, position) =>
      this.mark(value, component, this.rankOf(user, position)),
    );
  }

  private markAll({ value, swizzle }: Source, rank: number): void {
    for (const component of swizzle) this.mark(value, component, rank);
  }

  private mark(value: Instruction, component: number, rank: number): void {
    this.ranks[value.id * maxComponents + component] = Math.max(
      this.rankOf(value, component),
      rank,
    );
  }
}

interface InputPlace {
  readonly holder: string;
  readonly position: number | null;
  /** Where in a position the first component may lie. */
  readonly components: readonly number[];
}

function constantIn(source: Source | undefined): number | null {
  return (source && constantNumber(source)) ?? null;
}

function placeReadBy(load: Instruction, shader: Shader, places: Places): InputPlace | null {
  if (load.kind === 'texture') {
    return { holder: 'texture', position: load.detail.texture, components: [0] };
  }
  if (load.kind !== 'intrinsic' || load.components === 0) return null;
  const { operation, sources, detail } = load;
  if (operation.name === 'load_deref') return placeOfVariable(sources[0], places);
  if (operation.name.includes('image')) {
    return { holder: 'image', position: constantIn(sources[0]), components: [0] };
  }
  if (operation.slots === 'input') {
    const position = slotOf(load, shader.info.stage) + (constantIn(sources.at(-1)) ?? 0);
    return { holder: 'input', position, components: [Number(detail.component ?? 0)] };
  }
  return operation.memory && placeInMemory(load, operation.memory);
}

function placeInMemory(load: IntrinsicInstruction, { space, unit }: MemoryAccess): InputPlace {
  const { detail } = load;
  const holder = `${space} ${constantIn(sourceNamed(load, 'buffer')) ?? 0}`;
  const offset = constantIn(sourceNamed(load, 'offset'));
  if (offset !== null) {
    const byte = (offset + Number(detail.base ?? 0)) * unit;
    return { holder, position: byte >>> 4, components: [(byte >> 2) & 3] };
  }
  const step = Math.max(unit, Math.min(Number(detail.align_mul ?? 4), 16));
  const fits = (component: number): boolean =>
    (4 * component - Number(detail.align_offset ?? 0)) % step === 0;
  return { holder, position: null, components: [0, 1, 2, 3].filter(fits) };
}

function placeOfVariable(deref: Source, places: Places): InputPlace | null {
  const chain = findChain(deref);
  const variable = chain?.[0].detail.variable;
  if (variable?.mode !== 'uniform' && variable?.mode !== 'shader_in') return null;
  const { start, offset } = places.placeOf(chain!);
  const holder = variable.mode === 'uniform' ? 'uniform 0' : 'input';
  return { holder, position: start + offset.constant, components: [variable.component] };
}
