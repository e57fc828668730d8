/** Follows the author's variables to the machine values that hold them. */
import {
  callOf,
  callsTo,
  lineOf,
  type Locations,
  NO_ORIGIN,
  type Origin,
} from '../../../base/locations';
import {
  type Declaration,
  declarationAfter,
  declarationAt,
  type GlslOutline,
} from '../../../front/glsl/outline';
import type { SourceFiles } from '../../../front/source-shader';
import { NONE, type ValueId } from '../../../machine/program';
import type { Instruction, Source } from '../../../nir/shader';
import type { ArrayOutcome, NamedVariable, VariableKind } from '../../../nir/source-notes';
import type { Compilation } from '../../pipeline';
import type { Namer } from '../names';
import type { Traced, Tracer } from '../trace';

/** What is left of a variable in one call of its function. */
export interface Instance {
  /** Into `TracedVariables.declared`. */
  readonly index: number;
  /** The call whose lines it lives on: `NO_ORIGIN` for those of the entry point. */
  readonly call: Origin;
  readonly origin: Origin;
  readonly instructions: Set<Instruction>;
  readonly values: Set<ValueId>;
}

export interface DeclaredVariable {
  readonly name: string;
  readonly kind: VariableKind;
  readonly line: number;
  readonly declaration: Declaration | undefined;
  readonly instances: Instance[];
  readonly arrays: ArrayOutcome[];
}

/** The name of the copy that glslang makes of a constant in order to index it. */
const indexedCopy = 'indexable';

/** As in a negated product that became a part of a multiply-add. */
const deepestFolding = 3;

export class TracedVariables {
  readonly declared: DeclaredVariable[] = [];
  /** By machine value: the index of the variable that it goes by, or -1. */
  readonly owners: Int32Array;
  private readonly locations: Locations;
  private readonly indices = new Map<unknown, number>();
  /** The values of variables that have no register, because their instructions became parts of others. */
  private readonly folded: { instance: Instance; instruction: Instruction }[] = [];

  /** `peakCalls` lead to the peak. */
  constructor(
    private readonly compilation: Compilation,
    private readonly tracer: Tracer,
    private readonly files: SourceFiles,
    private readonly outline: GlslOutline,
    private readonly peakCalls: readonly Origin[],
  ) {
    const notes = compilation.shader.notes!;
    this.locations = compilation.shader.locations;
    const indexOf = new Map(notes.variables.map((variable) => [variable, this.add(variable)]));
    for (const { variable, outcome } of notes.arrays.values()) {
      this.declared[indexOf.get(variable)!]?.arrays.push(outcome);
    }
    this.owners = this.findOwners();

    for (const { instance, instruction } of this.folded) {
      this.adoptOperands(instance, instruction, deepestFolding);
    }
  }

  /** A temporary that a function has returned goes by the line of that call, if the peak lies outside it. */
  readonly name: Namer = (value) => {
    const { locations, peakCalls } = this;
    const component = this.owners[value] ?? NONE;
    if (component !== NONE) return { line: this.declared[component].line, component };
    const origin = this.compilation.program.values.origin(value);
    const left = callsTo(locations, origin).find((call) => !peakCalls.includes(call));
    return { line: lineOf(locations, left ?? origin), component };
  };

  /** Returns its index, or -1 for what turns out to be the compiler's own. */
  private add(variable: NamedVariable): number {
    const { kind, origin } = variable;
    const line = lineOf(this.locations, origin);
    const declaration = this.declarationOf(variable, line);
    if (!declaration && variable.name === indexedCopy) return NONE;
    const key = declaration ?? `${line} ${variable.name}`;
    let index = this.indices.get(key);
    if (index === undefined) {
      const name = declaration?.name ?? variable.name;
      const declared = {
        name,
        kind,
        line: declaration?.span.line ?? line,
        declaration,
        instances: [],
        arrays: [],
      };
      this.indices.set(key, (index = this.declared.push(declared) - 1));
    }
    const call = kind === 'local' ? callOf(this.locations, origin) : NO_ORIGIN;
    const instance: Instance = { index, call, origin, instructions: new Set(), values: new Set() };
    this.declared[index].instances.push(instance);
    for (const { instruction, values } of variable.values.flatMap((source) => this.trace(source))) {
      if (instruction.block) instance.instructions.add(instruction);
      for (const value of values) instance.values.add(value);
      if (values.length === 0) this.folded.push({ instance, instruction });
    }
    return index;
  }

  private declarationOf({ name, kind }: NamedVariable, line: number): Declaration | undefined {
    const { outline, files } = this;
    const own = declarationAt(outline, name, kind === 'local' ? line : NONE);
    if (name !== indexedCopy) {
      return kind === 'local' && (own?.lastLine ?? null) === null
        ? declarationAfter(outline, name, line)
        : own;
    }
    return [...files.lineText(line).matchAll(/(?<![\w.])(\w+)\s*\[/g)]
      .map(([, indexed]) => declarationAt(outline, indexed, line))
      .find(
        (declaration) => declaration && /\bconst\b/.test(files.lineText(declaration.span.line)),
      );
  }

  /** A constant belongs to no variable, since all that have its value share it. */
  private trace({ value, swizzle }: Source): Traced[] {
    return swizzle
      .flatMap((component) => this.tracer.trace(value, component))
      .filter(({ instruction: { kind } }) => kind !== 'constant' && kind !== 'undefined');
  }

  /**
   * Assignments hand a value from variable to variable. It goes by the one that is in scope the longest:
   * a global, or else the first that is declared in the outermost function. Inputs and outputs come last.
   */
  private findOwners(): Int32Array {
    const depthOf = (kind: VariableKind, origin: Origin): number =>
      kind === 'local' ? callsTo(this.locations, origin).length : kind === 'private' ? -1 : 2 ** 30;
    const ranked = this.declared
      .flatMap(({ kind, line, instances }) =>
        instances.map((instance) => ({ instance, line, depth: depthOf(kind, instance.origin) })),
      )
      .sort((first, second) => first.depth - second.depth || first.line - second.line);
    const owners = new Int32Array(this.compilation.program.values.count).fill(NONE);
    for (const { instance } of ranked) {
      for (const value of instance.values) {
        if (owners[value] === NONE && this.mayOwn(instance, value)) owners[value] = instance.index;
      }
    }
    return owners;
  }

  /** A parameter does not answer for a value that was made long before its call. */
  private mayOwn({ index, call }: Instance, value: ValueId): boolean {
    if (!this.declared[index].declaration?.isParameter || call === NO_ORIGIN) return true;
    const { locations } = this;
    const origin = this.compilation.program.values.origin(value);
    return [...callsTo(locations, origin), origin].some((at) => this.isSameLine(at, call));
  }

  private isSameLine(one: Origin, other: Origin): boolean {
    const { locations } = this;
    return (
      lineOf(locations, one) === lineOf(locations, other) &&
      callOf(locations, one) === callOf(locations, other)
    );
  }

  /** What the line has worked out for a folded instruction stays live in the variable's place. */
  private adoptOperands(instance: Instance, folded: Instruction, depth: number): void {
    if (folded.kind !== 'alu' || depth === 0) return;
    for (const { instruction, values } of folded.sources.flatMap((source) => this.trace(source))) {
      if (!this.isSameLine(instruction.origin, folded.origin)) continue;
      if (values.length === 0) this.adoptOperands(instance, instruction, depth - 1);
      for (const value of values.filter((each) => this.owners[each] === NONE)) {
        this.owners[value] = instance.index;
        instance.values.add(value);
        instance.instructions.add(instruction);
      }
    }
  }
}
