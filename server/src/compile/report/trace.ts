/** Follows a component of a source value through the passes to the machine values that hold it. */
import { noValues } from '../../machine/operands';
import { type MachineProgram, NONE, type ValueId } from '../../machine/program';
import { NO_VALUE } from '../../machine/select/words';
import { isAlu, isVector } from '../../nir/queries';
import type { Copy, Instruction, Shader, Source } from '../../nir/shader';
import { maxComponents } from '../../ops/operation';

export interface Traced {
  /** The NIR value that the component came to be. */
  readonly instruction: Instruction;
  readonly values: readonly ValueId[];
  /** The copy that this is, of a value that has copies. */
  readonly copy: Copy | null;
}

/** A walk longer than this is remembered, so that the members of one long chain of moves share it. */
const shortWalk = 8;

const keyOf = ({ id }: Instruction, component: number): number => maxComponents * id + component;

export class Tracer {
  /** For each NIR value, a linked list of its triples in `program.bindings`. */
  private readonly firstBinding: Int32Array;
  private readonly nextBinding: Int32Array;
  private readonly longWalks = new Map<number, readonly Traced[]>();
  private steps = 0;

  constructor(
    private readonly shader: Shader,
    private readonly program: MachineProgram,
  ) {
    const { bindings } = program;
    this.firstBinding = new Int32Array(shader.valueCount).fill(NONE);
    this.nextBinding = new Int32Array(bindings.length);
    for (let at = bindings.length - 3; at >= 0; at -= 3) {
      this.nextBinding[at] = this.firstBinding[bindings.at(at)];
      this.firstBinding[bindings.at(at)] = at;
    }
  }

  /** The machine value of a scalar that no pass has touched, as most are; otherwise `NO_VALUE`. */
  untouchedValue({ id, components, replacement }: Instruction): ValueId {
    const at = this.firstBinding[id];
    const isPlain =
      components === 1 && replacement === null && at !== NONE && this.nextBinding[at] === NONE;
    return isPlain
      ? this.program.values.survivor(this.program.bindings.at(at + 2) as ValueId)
      : NO_VALUE;
  }

  /** Gives one for each copy of the value, or just the one. */
  trace(start: Instruction, component: number): readonly Traced[] {
    const before = this.steps;
    const traced = this.walk(start, component);
    if (this.steps - before > shortWalk) this.longWalks.set(keyOf(start, component), traced);
    return traced;
  }

  private walk(start: Instruction, startComponent: number): readonly Traced[] {
    let instruction = start;
    let component = startComponent;
    // Dead code can hold a cycle of moves, and no true chain is longer than this.
    for (let steps = this.firstBinding.length; steps > 0; steps--) {
      const known = this.longWalks.size > 0 && this.longWalks.get(keyOf(instruction, component));
      if (known) return known;
      this.steps++;
      const copies = this.shader.copies.size > 0 && this.shader.copies.get(instruction.id);
      if (copies) return this.traceCopies(copies, component);
      const values = instruction.replacement ? noValues : this.boundValues(instruction, component);
      if (values.length > 0) return [{ instruction, values, copy: null }];
      const gathers = !instruction.replacement && isVector(instruction);
      const source = gathers ? instruction.sources[component] : movedSource(instruction);
      if (!source) {
        return [{ instruction, values: this.packedHalves(instruction, component), copy: null }];
      }
      component = source.swizzle[gathers ? 0 : component] ?? 0;
      instruction = source.value;
    }
    return [{ instruction, values: noValues, copy: null }];
  }

  private traceCopies(copies: readonly Copy[], component: number): Traced[] {
    return copies.flatMap((copy) =>
      this.trace(copy.source.value, copy.source.swizzle[component] ?? 0).map((traced) => ({
        ...traced,
        copy: traced.copy ?? copy,
      })),
    );
  }

  private packedHalves(instruction: Instruction, component: number): readonly ValueId[] {
    if (!isAlu(instruction, 'pack_64_2x32_split')) return noValues;
    return instruction.sources.flatMap(({ value, swizzle }) =>
      this.trace(value, swizzle[component]).flatMap(({ values }) => values),
    );
  }

  /** Each once. A constant can have one for every block. */
  private boundValues({ id }: Instruction, component: number): readonly ValueId[] {
    const { bindings, values } = this.program;
    let found = noValues as ValueId[];
    for (let at = this.firstBinding[id] ?? NONE; at !== NONE; at = this.nextBinding[at]) {
      if (bindings.at(at + 1) !== component) continue;
      const value = values.survivor(bindings.at(at + 2) as ValueId);
      if (found.length === 0) found = [value];
      else found.push(value);
    }
    return found.length > 1 ? [...new Set(found)] : found;
  }
}

function movedSource(instruction: Instruction): Source | null {
  return instruction.replacement ?? (isAlu(instruction, 'mov') ? instruction.sources[0] : null);
}
