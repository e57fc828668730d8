/** Runs accesses to variables where they stand, without lowering them. */
import { SHADER_START } from '../../base/locations';
import { createConstant, createInstruction, wholeOf } from '../../nir/create';
import { RunError } from '../../nir/environment';
import { numericIndex } from '../../nir/operands';
import { isIntrinsic } from '../../nir/queries';
import type {
  CallInstruction,
  DerefDetail,
  DerefInstruction,
  IntrinsicInstruction,
  Shader,
  Source,
  Variable,
} from '../../nir/shader';
import type { GlslType, VectorType } from '../../nir/types';
import { initialComponents } from '../../nir/variables/initializer';
import { bytesOf, type Offset } from '../../nir/variables/layout';
import { findChain, stepsToParts } from '../../nir/variables/paths';
import {
  interpolationOf,
  Places,
  systemValueOf,
  type VariablePart,
} from '../../nir/variables/places';
import { highWord, lowWord, zeroBits } from '../../ops/bits';
import type { MemorySpace } from '../../ops/operation';
import { access, type Cell, loadFrom, memoryCell, slotCell, systemCell } from './cells';
import { type Invocation, weightsFor } from './invocation';

type Chain = readonly DerefInstruction[];

const spaces: Readonly<Record<string, MemorySpace | undefined>> = {
  function_temp: 'scratch',
  shader_temp: 'scratch',
  shared: 'shared',
  ubo: 'ubo',
  ssbo: 'ssbo',
  push_const: 'push',
  constant: 'constant',
};

function evaluate({ constant, terms }: Offset, invocation: Invocation): number {
  return (
    terms.reduce(
      (sum, { index, scale }) => sum + Math.imul(invocation.word(index), scale),
      constant,
    ) | 0
  );
}

export class Variables {
  private readonly places: Places;
  /** A copy to make derefs in, so that they use up none of the real ids. */
  private readonly scratchShader: Shader;

  constructor(
    private readonly shader: Shader,
    /** The calls in progress, outermost first. */
    private readonly calls: () => readonly CallInstruction[],
  ) {
    this.places = new Places(shader);
    this.scratchShader = { ...shader };
  }

  access(intrinsic: IntrinsicInstruction, lanes: readonly Invocation[]): void {
    const chain = this.chainOf(intrinsic.sources[0]);
    const place = this.places.placeOf(chain);
    const { sources } = intrinsic;
    const { bitSize } = intrinsic.components > 0 ? intrinsic : sources[1].value;
    for (const invocation of lanes) {
      if (place.mode === 'system' && place.variable) {
        const first = place.component ? invocation.word(place.component) : 0;
        loadFrom(
          systemCell(invocation, systemValueOf(place.variable), first),
          invocation,
          intrinsic,
        );
      } else {
        access(this.cellOf(chain, place, bitSize, invocation, intrinsic), invocation, intrinsic);
      }
    }
  }

  copy({ sources }: IntrinsicInstruction, lanes: readonly Invocation[]): void {
    const [targets, copied] = sources.map((end) => this.vectorsIn(this.chainOf(end)));
    copied.slice(0, targets.length).forEach((vector, position) => {
      const { components: count, bitSize } = this.typeOf(vector) as VectorType;
      for (const invocation of lanes) {
        const [from, to] = [vector, targets[position]].map((chain) =>
          this.cellOf(chain, this.places.placeOf(chain), bitSize, invocation),
        );
        for (let component = 0; component < count; component++) {
          to.store(component, bitSize, from.load(component, bitSize));
        }
      }
    });
  }

  initialize(variables: readonly Variable[], lanes: readonly Invocation[]): void {
    for (const variable of variables) {
      const initial = initialComponents(variable);
      if (!initial) continue;
      const { mode, type } = variable;
      let next = 0;
      const root = this.deref({ step: 'var', variable, field: null, mode, type }, []);
      for (const chain of this.vectorsIn([root])) {
        const { components: count, bitSize } = this.typeOf(chain) as VectorType;
        const values = Array.from({ length: count }, () => initial[next++] ?? zeroBits(bitSize));
        for (const invocation of lanes) {
          const cell = this.cellOf(chain, this.places.placeOf(chain), bitSize, invocation);
          values.forEach((bits, component) => cell.store(component, bitSize, bits));
        }
      }
    }
  }

  /** The index of the texture or image that a deref names, or its handle's first word. */
  resource(end: Source, invocation: Invocation): { index: number; type: GlslType } {
    const chain = this.chainOf(end);
    const { variable, start, offset } = this.places.placeOf(chain, true);
    const index = variable
      ? start + evaluate(offset, invocation)
      : invocation.word(chain[0].sources[0]);
    return { index, type: this.typeOf(chain) };
  }

  /** Follows a pointer that was passed as a parameter back through the callers. */
  private chainOf(end: Source, depth = this.calls().length): Chain {
    const { value } = end;
    if (isIntrinsic(value, 'load_param') && depth > 0) {
      return this.chainOf(
        this.calls()[depth - 1].sources[numericIndex(value.detail, 'param_idx')],
        depth - 1,
      );
    }
    const chain = findChain(end);
    if (!chain) throw new RunError('pointers that are chosen at run time cannot be run');
    const root = chain[0].sources.at(0)?.value;
    if (!root || !isIntrinsic(root, 'load_param')) return chain;
    return [...this.chainOf(wholeOf(root), depth), ...chain.slice(1)];
  }

  private cellOf(
    chain: Chain,
    place: VariablePart,
    bitSize: VectorType['bitSize'],
    invocation: Invocation,
    reader?: IntrinsicInstruction,
  ): Cell {
    const { variable, mode } = place;
    const offset = place.start + evaluate(place.offset, invocation);
    const component = place.component ? invocation.word(place.component) : 0;
    const componentBytes = component * bytesOf({ components: 1, bitSize });
    if (!variable) return castCell(chain[0], offset + componentBytes, invocation);
    if (mode === 'uniform') {
      return memoryCell(invocation, 'uniform', 0, 16 * offset + componentBytes);
    }
    const space = spaces[mode];
    if (space) {
      const buffer = space === 'ubo' || space === 'ssbo' ? variable.binding : 0;
      return memoryCell(invocation, space, buffer, offset + componentBytes);
    }
    if (mode !== 'shader_in' && mode !== 'shader_out') {
      throw new RunError(`this access to the ${mode} variable ${variable.name} cannot be run`);
    }
    const point = interpolationOf(variable, this.typeOf(chain), this.shader.info.stage);
    return slotCell(invocation, {
      output: mode === 'shader_out',
      vertex: place.vertex ? invocation.word(place.vertex) : 0,
      slot: offset,
      component: variable.component + component * (bitSize === 64 ? 2 : 1),
      weights:
        point &&
        (reader
          ? weightsFor(reader, invocation, point)
          : invocation.environment.barycentric(invocation.lane, point)),
    });
  }

  private typeOf(chain: Chain): GlslType {
    return chain[chain.length - 1].detail.type;
  }

  /** The chain to each vector that a chain covers, with its wildcards spelt out. */
  private vectorsIn(chain: Chain): Chain[] {
    const wildcard = chain.findIndex(({ detail }) => detail.step === 'wildcard');
    if (wildcard < 0 && this.typeOf(chain).kind === 'vector') return [chain];
    const [head, tail] =
      wildcard < 0 ? [chain, []] : [chain.slice(0, wildcard), chain.slice(wildcard + 1)];
    return this.partsOf(head).flatMap((part) => this.vectorsIn([...head, part, ...tail]));
  }

  private partsOf(chain: Chain): DerefInstruction[] {
    const parent = chain[chain.length - 1];
    const parts = stepsToParts(parent.detail);
    if (!parts) throw new RunError('an array is too long to copy');
    return parts.map(({ detail, index }) => {
      const indices =
        index === null
          ? []
          : [wholeOf(createConstant(this.scratchShader, [index], 32, SHADER_START))];
      return this.deref(detail, [wholeOf(parent), ...indices]);
    });
  }

  private deref(detail: DerefDetail, sources: Source[]): DerefInstruction {
    return createInstruction(
      this.scratchShader,
      'deref',
      null,
      detail,
      sources,
      1,
      32,
      SHADER_START,
    );
  }
}

/** A cast starts from an address, or from a buffer and an offset. */
function castCell(
  { sources: [pointer], detail: { mode } }: DerefInstruction,
  offset: number,
  invocation: Invocation,
): Cell {
  const first = invocation.read(pointer);
  if (pointer.swizzle.length === 1 && typeof first === 'bigint') {
    const address = BigInt.asUintN(64, first + BigInt(offset));
    return memoryCell(invocation, 'global', highWord(address), lowWord(address));
  }
  if (pointer.swizzle.length === 2 && (mode === 'ubo' || mode === 'ssbo')) {
    return memoryCell(invocation, mode, lowWord(first), invocation.word(pointer, 1) + offset);
  }
  throw new RunError(`this kind of pointer to ${mode} memory cannot be run`);
}
