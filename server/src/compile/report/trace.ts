/** Follows a component of a source value through the passes to the machine values that hold it. */
import { type MachineProgram, NONE, type ValueId } from '../../machine/program';
import type { Instruction, Shader, Source } from '../../nir/shader';

export interface Traced {
  /** The NIR value that the component came to be. */
  readonly instruction: Instruction;
  readonly values: readonly ValueId[];
}

const noValues: readonly ValueId[] = [];

/** A walk longer than this is remembered, so that the members of one long chain of copies share it. */
const shortWalk = 8;

const keyOf = ({ id }: Instruction, component: number): number => 16 * id + component;

export class Tracer {
  /** For each NIR value, a linked list of its triples in `program.bindings`. */
  private readonly firstBinding: Int32Array;
  private readonly nextBinding: Int32Array;
  private readonly longWalks = new Map<number, Traced>();
  private steps = 0;

  constructor(
    shader: Shader,
    private readonly program: MachineProgram,
  ) {
    const { bindings } = program;
    this.firstBinding = new Int32Array(shader.valueCount).fill(NONE);
    this.nextBinding = new Int32Array(bindings.length);
    for (let at = bindings.length - 3; at >= 0; at -= 3) {
      this.nextBinding[at] = this.firstBinding[bindings[at]];
      this.firstBinding[bindings[at]] = at;
    }
  }

  trace(start: Instruction, component: number): Traced {
    const before = this.steps;
    const traced = this.walk(start, component);
    if (this.steps - before > shortWalk) this.longWalks.set(keyOf(start, component), traced);
    return traced;
  }

  private walk(start: Instruction, startComponent: number): Traced {
    let instruction = start;
    let component = startComponent;
    // Dead code can hold a cycle of copies, and no true chain is longer than this.
    for (let steps = this.firstBinding.length; steps > 0; steps--) {
      const known = this.longWalks.size > 0 && this.longWalks.get(keyOf(instruction, component));
      if (known) return known;
      this.steps++;
      const values = instruction.replacement ? noValues : this.boundValues(instruction, component);
      if (values.length > 0) return { instruction, values };
      const gathers = !instruction.replacement && aluName(instruction).startsWith('vec');
      const source = gathers ? instruction.sources[component] : copiedSource(instruction);
      if (!source) return { instruction, values: this.packedHalves(instruction, component) };
      component = source.swizzle[gathers ? 0 : component] ?? 0;
      instruction = source.value;
    }
    return { instruction, values: noValues };
  }

  private packedHalves(instruction: Instruction, component: number): readonly ValueId[] {
    if (aluName(instruction) !== 'pack_64_2x32_split') return noValues;
    return instruction.sources.flatMap(
      ({ value, swizzle }) => this.trace(value, swizzle[component]).values,
    );
  }

  /** Each once. A constant can have one for every block. */
  private boundValues({ id }: Instruction, component: number): readonly ValueId[] {
    const { bindings } = this.program;
    const found: ValueId[] = [];
    for (let at = this.firstBinding[id] ?? NONE; at !== NONE; at = this.nextBinding[at]) {
      if (bindings[at + 1] === component) found.push(this.survivorOf(bindings[at + 2] as ValueId));
    }
    return found.length > 1 ? [...new Set(found)] : found;
  }

  private survivorOf(value: ValueId): ValueId {
    const { values } = this.program;
    for (let next = values[value].replacement; next !== null; next = values[value].replacement) {
      value = next;
    }
    return value;
  }
}

function aluName(instruction: Instruction): string {
  return instruction.kind === 'alu' ? instruction.operation.name : '';
}

function copiedSource(instruction: Instruction): Source | null {
  return (
    instruction.replacement ?? (aluName(instruction) === 'mov' ? instruction.sources[0] : null)
  );
}
