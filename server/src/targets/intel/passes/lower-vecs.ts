/**
 * Lowers each vecN to masked writes of a register, as Mesa's `nir_lower_vec_to_movs` does. A source
 * is folded by putting its `store_reg` right after the instruction that produces it, which the
 * selector makes one masked instruction. Any other source gets a masked `mov` where the vecN was.
 */
import { Builder } from '../../../nir/edit/builder';
import {
  applyReplacements,
  insertAtStart,
  replaceValue,
  setInstructions,
} from '../../../nir/edit/rewrite';
import { writeMaskOf } from '../../../nir/operands';
import { countUses, isIntrinsic, someInstruction } from '../../../nir/queries';
import { declareRegister, loadRegister, storeRegister } from '../../../nir/registers';
import type { Block, Instruction, IntrinsicInstruction, Shader, Source } from '../../../nir/shader';
import type { Pass, Switch } from '../../../passes/pass';
import type { VecDecision, VecRefusal } from '../decisions';
import {
  canWriteAnyComponents,
  isRegisterVec,
  RegisterAccesses,
  registerReadBy,
  storeOf,
} from './vec-shapes';

export const coalesceRegistersSwitch: Switch = {
  name: 'vec-coalesce-regs',
  help: 'Fold a vecN into its producers even when it writes a register (hsw)',
  onByDefault: true,
};

export const lowerVecs: Pass = {
  name: 'lower-vecs',
  run(shader, { enabled }) {
    if (!someInstruction(shader, isRegisterVec)) return false;
    new Lowering(shader, enabled.has(coalesceRegistersSwitch.name)).run();
    return true;
  },
};

/** The components of the register that come from one value. */
interface Part extends Source {
  readonly swizzle: number[];
  mask: number;
}

class Lowering {
  private readonly builder: Builder;
  private readonly prologue: Builder;
  private readonly uses: Int32Array;
  private readonly accesses: RegisterAccesses;
  private readonly positions: Int32Array;
  private position = 0;
  /** By id: what goes right after an instruction, and what takes the place of a vecN. */
  private readonly following: (Instruction[] | undefined)[];
  private readonly names = new Map<Instruction, string>();
  private nextName = 0;

  constructor(
    private readonly shader: Shader,
    private readonly foldsIntoRegisters: boolean,
  ) {
    this.builder = new Builder(shader);
    this.prologue = new Builder(shader);
    this.uses = countUses(shader);
    this.accesses = new RegisterAccesses(shader.valueCount);
    this.positions = new Int32Array(shader.valueCount);
    this.following = new Array(shader.valueCount);
    for (const name of shader.names) {
      if (name?.[0] === 'r') {
        this.nextName = Math.max(this.nextName, Number(name.slice(1)) + 1 || 0);
      }
    }
  }

  run(): void {
    const { entry } = this.shader;
    for (const block of entry.blocks) this.lowerBlock(block);
    for (const block of entry.blocks) {
      const placed: Instruction[] = [];
      for (const instruction of block.instructions) {
        if (instruction.block) placed.push(instruction);
        for (const added of this.following[instruction.id] ?? []) placed.push(added);
      }
      setInstructions(block, placed);
    }
    insertAtStart(entry.blocks[0], this.prologue.take());
    applyReplacements(entry);
  }

  private lowerBlock({ instructions }: Block): void {
    for (let at = 0; at < instructions.length; at++) {
      const instruction = instructions[at];
      this.positions[instruction.id] = ++this.position;
      const store = isRegisterVec(instruction) ? storeOf(instructions, at, this.uses) : null;
      if (store) {
        this.lowerRegisterWrite(instruction, store);
        at++;
        continue;
      }
      if (!this.onlyKeepsComponents(instructions, at)) this.noteAccesses(instruction);
      if (isRegisterVec(instruction)) this.lowerValue(instruction);
    }
  }

  /** A register is read where it is loaded, and again by each user of the load. */
  private noteAccesses(instruction: Instruction): void {
    const { sources, origin } = instruction;
    this.noteRead(instruction, instruction);
    for (const { value } of sources) this.noteRead(value, instruction);
    if (!isIntrinsic(instruction, 'store_reg')) return;
    const mask = writeMaskOf(instruction, sources[0].swizzle.length);
    this.accesses.noteWrite(sources[1].value, mask, this.position, origin);
  }

  private noteRead(value: Instruction, reader: Instruction): void {
    const register = registerReadBy(value);
    if (register) this.accesses.noteRead(register, this.position, reader.origin);
  }

  /** Whether this is the `r0.x` of `r0 = vec2 r0.x, ...`, which moves nothing and so is no read. */
  private onlyKeepsComponents(instructions: readonly Instruction[], position: number): boolean {
    const load = instructions[position];
    const register = registerReadBy(load);
    if (!register) return false;
    let at = position + 1;
    while (at < position + 4 && at < instructions.length && registerReadBy(instructions[at])) at++;
    const vec = instructions.at(at);
    const store = vec && isRegisterVec(vec) && storeOf(instructions, at, this.uses);
    if (!store || store.sources[1].value !== register) return false;
    const part = partsOfStore(vec, store).find(({ value }) => value === load);
    return !!part && staysInPlace(part) && this.isOnlyUser(vec, load);
  }

  private isOnlyUser(vec: Instruction, value: Instruction): boolean {
    return this.uses[value.id] === vec.sources.filter((source) => source.value === value).length;
  }

  private lowerValue(vec: Instruction): void {
    this.prologue.origin = vec.origin;
    const register = declareRegister(this.prologue, vec);
    const unfolded = partsOf(vec.sources).filter((part) => {
      const refusal = this.refusalOf(vec, part);
      return !this.decide(vec, register, part, refusal);
    });
    this.emitMoves(vec, register, unfolded);
    replaceValue(vec, loadRegister(this.builder, register));
    this.following[vec.id] = this.builder.take();
  }

  private lowerRegisterWrite(vec: Instruction, store: IntrinsicInstruction): void {
    const register = store.sources[1].value as IntrinsicInstruction;
    const parts = partsOfStore(vec, store);
    const isOwn = ({ value }: Part): boolean => registerReadBy(value) === register;
    for (const part of parts) {
      if (!isOwn(part) || !staysInPlace(part)) this.noteRead(part.value, vec);
    }
    const unfolded = parts.filter((part) => {
      const refusal = this.refusalOf(vec, part) ?? this.hazardOf(vec, register, part);
      const folded = this.decide(vec, register, part, refusal);
      const position = folded ? this.positions[part.value.id] : this.position;
      this.accesses.noteWrite(register, part.mask, position, vec.origin);
      return !folded;
    });
    // What comes from the register itself must move before anything overwrites it.
    this.emitMoves(vec, register, [
      ...unfolded.filter(isOwn),
      ...unfolded.filter((part) => !isOwn(part)),
    ]);
    // Nothing uses this load: it lets the editor say where the vecN's components ended up.
    const { value } = loadRegister(this.builder, register);
    const componentOf = (component: number): number =>
      Math.max(
        0,
        store.sources[0].swizzle.findIndex(
          (from, to) => from === component && parts.some(({ mask }) => mask & (1 << to)),
        ),
      );
    replaceValue(vec, {
      value,
      swizzle: vec.sources.map((_, component) => componentOf(component)),
    });
    store.block = null;
    this.following[vec.id] = this.builder.take();
  }

  private refusalOf(vec: Instruction, { value }: Part): VecRefusal | null {
    if (!canWriteAnyComponents(value)) return { reason: 'not-component-wise' };
    return this.isOnlyUser(vec, value) ? null : { reason: 'other-uses' };
  }

  /** Folding moves the write up to the producer, which nothing in between may notice. */
  private hazardOf(
    vec: Instruction,
    register: Instruction,
    { value, mask }: Part,
  ): VecRefusal | null {
    if (!this.foldsIntoRegisters) return { reason: 'switched-off' };
    if (value.block !== vec.block) return { reason: 'other-block' };
    return this.accesses.hazardSince(this.positions[value.id], register, mask);
  }

  /** Records the decision, and folds the part unless it is refused. */
  private decide(
    vec: Instruction,
    register: IntrinsicInstruction,
    part: Part,
    refusal: VecRefusal | null,
  ): boolean {
    const { value, mask } = part;
    if (isLiteral(value) || registerReadBy(value)) return false;
    const about = { origin: value.origin, partner: vec.origin, register: this.nameOf(register) };
    const decision: VecDecision = refusal
      ? { kind: 'vec-not-folded', ...about, ...refusal }
      : { kind: 'vec-folded', ...about, mask };
    this.shader.decisions.push(decision);
    if (refusal) return false;
    this.builder.origin = value.origin;
    storeRegister(this.builder, register, { value, swizzle: part.swizzle }, mask);
    this.following[value.id] = this.builder.take();
    return true;
  }

  private emitMoves(
    vec: Instruction,
    register: IntrinsicInstruction,
    parts: readonly Part[],
  ): void {
    const { builder } = this;
    builder.origin = vec.origin;
    for (const { value, swizzle, mask } of parts) {
      if (!isLiteral(value)) {
        storeRegister(builder, register, builder.alu('mov', { value, swizzle }), mask);
      }
    }
    // One vector immediate can often hold all of the constants.
    const literals = parts.filter(({ value }) => isLiteral(value));
    if (literals.length === 0) return;
    const bits = literals[0].swizzle.map((_, component) => {
      const { value, swizzle } =
        literals.find(({ mask }) => mask & (1 << component)) ?? literals[0];
      return value.kind === 'constant' ? value.detail[swizzle[component]] : 0;
    });
    const mask = literals.reduce((all, part) => all | part.mask, 0);
    storeRegister(builder, register, builder.constant(bits, vec.bitSize), mask);
  }

  private nameOf(register: Instruction): string {
    const name =
      this.shader.names[register.id] ?? this.names.get(register) ?? `r${this.nextName++}`;
    this.names.set(register, name);
    return name;
  }
}

function isLiteral({ kind }: Instruction): boolean {
  return kind === 'constant' || kind === 'undefined';
}

function staysInPlace({ swizzle, mask }: Part): boolean {
  return swizzle.every((from, component) => from === component || !(mask & (1 << component)));
}

function partsOfStore(vec: Instruction, store: IntrinsicInstruction): Part[] {
  const { swizzle } = store.sources[0];
  const mask = writeMaskOf(store, swizzle.length);
  return partsOf(
    swizzle.map((from, component) => (mask & (1 << component) ? vec.sources[from] : null)),
  );
}

/** Takes the scalar for each component of the register, or null for a component that is not written. */
function partsOf(scalars: readonly (Source | null)[]): Part[] {
  const parts: Part[] = [];
  scalars.forEach((scalar, component) => {
    if (!scalar) return;
    const {
      value,
      swizzle: [from],
    } = scalar;
    let part = parts.find((earlier) => earlier.value === value);
    if (!part) parts.push((part = { value, swizzle: scalars.map(() => from), mask: 0 }));
    part.swizzle[component] = from;
    part.mask |= 1 << component;
  });
  return parts;
}
