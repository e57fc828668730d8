/** Follows a lane of a source value through the passes to the machine values that hold it. */
import { NONE } from '../../machine/program';
import type { MachineProgram, ValueId } from '../../machine/program';
import type { Instruction, Shader } from '../../nir/shader';
import type { ValueReference } from '../result';

export interface Traced {
  /** The NIR value that the lane came to be. */
  readonly instruction: Instruction;
  readonly values: readonly ValueId[];
}

const noValues: readonly ValueId[] = [];

/** A walk longer than this is remembered, so that the members of one long chain of copies share it. */
const shortWalk = 8;

const keyOf = ({ id }: Instruction, lane: number): number => 16 * id + lane;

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

  trace(start: Instruction, lane: number): Traced {
    const before = this.steps;
    const traced = this.walk(start, lane);
    if (this.steps - before > shortWalk) this.longWalks.set(keyOf(start, lane), traced);
    return traced;
  }

  private walk(start: Instruction, startLane: number): Traced {
    let instruction = start;
    let lane = startLane;
    // Dead code can hold a cycle of copies, and no true chain is longer than this.
    for (let steps = this.firstBinding.length; steps > 0; steps--) {
      const known = this.longWalks.size > 0 && this.longWalks.get(keyOf(instruction, lane));
      if (known) return known;
      this.steps++;
      const values = instruction.replacement ? noValues : this.boundValues(instruction, lane);
      if (values.length > 0) return { instruction, values };
      const name = instruction.kind === 'alu' ? instruction.operation.name : '';
      const gathers = name.startsWith('vec');
      const source =
        instruction.replacement ??
        (name === 'mov' || gathers ? instruction.sources[gathers ? lane : 0] : null);
      if (name === 'pack_64_2x32_split' && !source) {
        return {
          instruction,
          values: instruction.sources.flatMap(
            ({ value, swizzle }) => this.trace(value, swizzle[lane]).values,
          ),
        };
      }
      if (!source) break;
      lane = source.swizzle[gathers && !instruction.replacement ? 0 : lane] ?? 0;
      instruction = source.value;
    }
    return { instruction, values: noValues };
  }

  private boundValues(instruction: Instruction, lane: number): readonly ValueId[] {
    const { bindings, values } = this.program;
    let found = noValues;
    for (
      let at = this.firstBinding[instruction.id] ?? NONE;
      at !== NONE;
      at = this.nextBinding[at]
    ) {
      if (bindings[at + 1] !== lane) continue;
      let value = bindings[at + 2] as ValueId;
      for (let next = values[value].replacement; next !== null; next = values[value].replacement)
        value = next;
      if (found === noValues) found = [value];
      else if (!found.includes(value)) found = [...found, value];
    }
    return found;
  }
}

export type Namer = (value: ValueId) => ValueReference;

/**
 * Names a machine value after a source value of the line that made it; failing that, after the first
 * that it holds. The second needs every value traced, so it waits until it is needed.
 */
export function nameMachineValues(
  shader: Shader,
  program: MachineProgram,
  tracer: Tracer,
  lineCount: number,
): Namer {
  const sourceAt = new Array<Instruction | undefined>(lineCount);
  for (const source of shader.sourceValues) sourceAt[source.origin] = source;
  let firstHolders: Map<ValueId, ValueReference> | undefined;
  return (value) => {
    const line = program.values[value].origin;
    const source = sourceAt[line];
    for (let lane = 0; source && lane < source.lanes; lane++) {
      if (tracer.trace(source, lane).values.includes(value)) return { line, lane };
    }
    return (
      (firstHolders ??= findFirstHolders(shader, program, tracer)).get(value) ?? {
        line,
        lane: NONE,
      }
    );
  };
}

/** Only for values that another line made. */
function findFirstHolders(
  shader: Shader,
  program: MachineProgram,
  tracer: Tracer,
): Map<ValueId, ValueReference> {
  const holders = new Map<ValueId, ValueReference>();
  for (const source of shader.sourceValues) {
    for (let lane = 0; lane < source.lanes; lane++) {
      for (const value of tracer.trace(source, lane).values) {
        if (program.values[value].origin !== source.origin && !holders.has(value))
          holders.set(value, { line: source.origin, lane });
      }
    }
  }
  return holders;
}
