/** An environment whose contents come from a case and, where that is silent, from a seed. */
import { applyAtomic } from '../../nir/atomics';
import type { BufferSpace } from '../../nir/bindings';
import { BufferNames } from '../../nir/bindings';
import {
  type Environment,
  type InterpolationPoint,
  type Lookup,
  RunError,
} from '../../nir/environment';
import { slotName } from '../../nir/io-slots';
import type { ShaderInfo } from '../../nir/shader';
import type { MemorySpace } from '../../ops/operation';
import type { RunInput } from './case';
import { Memory } from './memory';
import { Outputs, type RunOutcome, type SlotWords } from './outputs';
import { seededLookup } from './seeded-lookup';
import { laneCountOf, SystemValues } from './seeded-system-values';
import { floatBetween, hashOf, mix, seededWord } from './seeds';
import { WordKinds } from './word-kinds';

export interface SeededEnvironment extends Environment {
  outcome(): RunOutcome;
}

/** `kinds` comes from `guessWordKinds`. Without it, every seeded word is a float. */
export function createEnvironment(
  info: ShaderInfo,
  input: RunInput,
  seed: number,
  kinds: WordKinds = new WordKinds(),
): SeededEnvironment {
  return new Seeded(info, input, seed, kinds);
}

const maxComponents = 2048;
const seededBufferBytes = 0x10000;
const addressableBytes = 2 ** 32;
const imageIndexMask = 0xfffff;

const isPrivate = (space: MemorySpace): boolean => space === 'scratch' || space === 'spill';

class Seeded implements SeededEnvironment {
  readonly laneCount: number;
  /** By space, then by buffer or, for a private space, by lane. */
  private readonly memories = new Map<MemorySpace, Map<number, Memory>>();
  private readonly texels: Record<string, SlotWords> = {};
  private readonly outputs: Outputs;
  private readonly systemValues: SystemValues;
  private readonly bufferNames: Readonly<Record<BufferSpace, BufferNames>>;

  constructor(
    private readonly info: ShaderInfo,
    private readonly given: RunInput,
    readonly seed: number,
    private readonly kinds: WordKinds,
  ) {
    this.laneCount = laneCountOf(info);
    if (this.laneCount > maxComponents) {
      throw new RunError(
        `a workgroup of ${this.laneCount} is more than the ${maxComponents} that can be run`,
      );
    }
    this.outputs = new Outputs(info.stage, this.laneCount);
    this.systemValues = new SystemValues(info, given, seed);
    this.bufferNames = { ubo: new BufferNames(info, 'ubo'), ssbo: new BufferNames(info, 'ssbo') };
  }

  load(space: MemorySpace, buffer: number, offset: number, bytes: number, lane: number): number {
    return this.memory(space, isPrivate(space) ? lane : buffer).load(offset >>> 0, bytes);
  }

  store(
    space: MemorySpace,
    buffer: number,
    offset: number,
    bytes: number,
    lane: number,
    word: number,
  ): void {
    if (this.isDiscarded(lane) && !isPrivate(space)) return;
    this.memory(space, isPrivate(space) ? lane : buffer).store(offset >>> 0, bytes, word);
  }

  atomic(
    space: MemorySpace,
    buffer: number,
    offset: number,
    lane: number,
    operation: string,
    data: number,
    compare: number,
  ): number {
    const old = this.load(space, buffer, offset, 4, lane);
    this.store(
      space,
      buffer,
      offset,
      4,
      lane,
      applyAtomic(operation, old, data, compare, 32) as number,
    );
    return old;
  }

  bufferBytes(space: 'ubo' | 'ssbo', buffer: number): number {
    return this.memory(space, buffer).bytes;
  }

  input(lane: number, vertex: number, slot: number, component: number): number {
    const { stage } = this.info;
    // The lanes of a tessellation shader belong to one patch, and those of a quad to one primitive.
    const owner = stage.startsWith('tess') ? 0 : stage === 'fragment' ? lane >> 2 : lane;
    const hash = hashOf(this.seed, 'input', owner, vertex, slot, component);
    return (
      this.givenInput(slot, component) ??
      seededWord(hash, this.kinds.kindAt('input', slot, component), this.seed)
    );
  }

  barycentric(lane: number, point: InterpolationPoint, offset = 0): readonly [number, number] {
    const centre = hashOf(this.seed, point, lane);
    const hash = offset === 0 ? centre : mix(centre, offset);
    return [floatBetween(hash, 0, 1), floatBetween(mix(hash, 1), 0, 1)];
  }

  inputPlane(slot: number, component: number): readonly [number, number, number] {
    const given = this.givenInput(slot, component);
    if (given !== undefined) return [given, 0, 0];
    const hash = hashOf(this.seed, 'plane', slot, component);
    const slope = (axis: number): number => floatBetween(mix(hash, axis), -0.125, 0.375);
    return [seededWord(hash, 'float', this.seed), slope(0), slope(1)];
  }

  systemValue(lane: number, name: string, component: number): number {
    return this.systemValues.read(lane, name, component);
  }

  storeOutput(lane: number, vertex: number, slot: number, component: number, word: number): void {
    this.outputs.store(lane, vertex, slot, component, word);
  }

  loadOutput(lane: number, vertex: number, slot: number, component: number): number {
    return this.outputs.load(lane, vertex, slot, component);
  }

  emitVertex(lane: number, stream: number): void {
    this.outputs.emitVertex(lane, stream);
  }

  endPrimitive(lane: number, stream: number): void {
    this.outputs.endPrimitive(lane, stream);
  }

  discard(lane: number): void {
    this.outputs.discarded[lane] = 1;
  }

  isDiscarded(lane: number): boolean {
    return this.outputs.discarded[lane] === 1;
  }

  lookup(request: Lookup, component: number): number {
    return seededLookup(this.seed, this.kinds, request, component);
  }

  loadImage(image: number, coordinates: readonly number[], component: number): number {
    const index = image & imageIndexMask;
    const hash = hashOf(this.seed, 'image', index, component, ...coordinates);
    const written = this.texels[index]?.[texelName(coordinates)]?.[component];
    return written ?? seededWord(hash, this.kinds.kindAt('image', index, component), this.seed);
  }

  storeImage(
    image: number,
    coordinates: readonly number[],
    component: number,
    lane: number,
    word: number,
  ): void {
    if (this.isDiscarded(lane)) return;
    const texels = (this.texels[image & imageIndexMask] ??= {});
    (texels[texelName(coordinates)] ??= [])[component] = word >>> 0;
  }

  imageAtomic(
    image: number,
    coordinates: readonly number[],
    lane: number,
    operation: string,
    data: number,
    compare: number,
  ): number {
    const old = this.loadImage(image, coordinates, 0);
    this.storeImage(
      image,
      coordinates,
      0,
      lane,
      applyAtomic(operation, old, data, compare, 32) as number,
    );
    return old;
  }

  imageSize(image: number, component: number): number {
    const hash = hashOf(this.seed, 'image size', image & imageIndexMask, component);
    return component === 3 ? 2 << (hash % 3) : 16 + (hash % 49);
  }

  outcome(): RunOutcome {
    const outcome: RunOutcome = { ssbo: this.storageBuffers(), ...this.outputs.outcome() };
    if (Object.keys(this.texels).length > 0) outcome.images = this.texels;
    for (const [high, memory] of this.memories.get('global') ?? []) {
      for (const [index, word] of memory.written) {
        const address = (BigInt(high) << 32n) + BigInt(4 * index);
        (outcome.global ??= {})[`0x${address.toString(16)}`] = word;
      }
    }
    return outcome;
  }

  private storageBuffers(): Record<string, number[]> {
    const buffers: Record<string, number[]> = {};
    for (const [key, words] of Object.entries(this.given.ssbo ?? {})) buffers[key] = [...words!];
    for (const [buffer, memory] of this.memories.get('ssbo') ?? []) {
      const key = this.bufferNames.ssbo.keyOf(buffer);
      let length = buffers[key]?.length ?? 0;
      for (const index of memory.written.keys()) length = Math.max(length, index + 1);
      if (length > 0) buffers[key] = Array.from({ length }, (_, index) => memory.word(index));
    }
    return buffers;
  }

  private givenInput(slot: number, component: number): number | undefined {
    return this.given.inputs?.[slotName(slot, this.info.stage, 'input')]?.[component];
  }

  private memory(space: MemorySpace, buffer: number): Memory {
    let buffers = this.memories.get(space);
    if (!buffers) this.memories.set(space, (buffers = new Map()));
    let memory = buffers.get(buffer);
    if (!memory) buffers.set(buffer, (memory = this.createMemory(space, buffer)));
    return memory;
  }

  private createMemory(space: MemorySpace, buffer: number): Memory {
    if (isPrivate(space) || space === 'shared') return new Memory(addressableBytes, () => 0);
    const words = this.givenWords(space, buffer);
    if (words) return new Memory(4 * words.length, (index) => words[index]);
    const holder = `${space} ${buffer}`;
    const hash = hashOf(this.seed, holder);
    return new Memory(space === 'global' ? addressableBytes : seededBufferBytes, (index) =>
      seededWord(mix(hash, index), this.kinds.kindAt(holder, index >>> 2, index & 3), this.seed),
    );
  }

  private givenWords(space: MemorySpace, buffer: number): readonly number[] | undefined {
    if (space === 'ubo' || space === 'ssbo') {
      return this.given[space]?.[this.bufferNames[space].keyOf(buffer)];
    }
    if (space === 'uniform') return this.given.uniforms;
    if (space === 'constant') return this.info.constantData;
    return space === 'push' ? this.given.push : undefined;
  }
}

function texelName(coordinates: readonly number[]): string {
  return coordinates.map((word) => word | 0).join(',');
}
