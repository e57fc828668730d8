/** Stores each output once, in the last block, for stages whose outputs leave in registers. */
import { extended } from '../../base/objects';
import { isUnreachable } from '../../nir/control-flow';
import { Builder, scalarsOf } from '../../nir/edit/builder';
import { promoteRegisters } from '../../nir/edit/construct-ssa';
import { insertAtEnd, insertAtStart, rewriteInstructions } from '../../nir/edit/rewrite';
import { slotCountOf, slotOf } from '../../nir/io-slots';
import { numericIndex, writeMaskOf } from '../../nir/operands';
import { constantNumber, forEachInstruction, isIntrinsic } from '../../nir/queries';
import { declareRegister, loadRegister, storeRegister } from '../../nir/registers';
import type { Instruction, IntrinsicInstruction, Shader, Source } from '../../nir/shader';
import type { Capabilities, Pass } from '../pass';

interface Output {
  /** The last store, which lends its indices and origin to the one that is kept. */
  store: IntrinsicInstruction;
  offset: number;
  /** One for each component that is written. */
  readonly registers: (IntrinsicInstruction | undefined)[];
}

export const storeOutputsAtEnd: Pass = {
  name: 'outputs-at-end',
  needs: isOutputAccess,
  run(shader, { capabilities }) {
    if (!keepsOutputsToEnd(shader, capabilities) || storesOutputsOnceAtEnd(shader)) return false;
    new Gathering(shader).run();
    return true;
  },
};

/** In the other stages, a store is seen by a later `emit_vertex` or by other invocations. */
export function keepsOutputsToEnd({ info }: Shader, { outputsAtEnd }: Capabilities): boolean {
  return outputsAtEnd && info.stage !== 'geometry' && info.stage !== 'tess_ctrl';
}

export function storesOutputsOnceAtEnd(shader: Shader): boolean {
  const last = shader.entry.blocks.at(-1);
  const stored = new Set<number>();
  let holds = true;
  forEachInstruction(shader, (access, block) => {
    if (!isOutputAccess(access)) return;
    const slots = offsetsOf(access).map((offset) => slotAt(shader, access, offset));
    if (slots.some((slot) => stored.has(slot))) holds = false;
    if (access.components > 0) return;
    const isDirect = constantNumber(access.sources[1]) !== undefined && slots.length === 1;
    if (block !== last || !isDirect) holds = false;
    stored.add(slots[0]);
  });
  return holds;
}

function isOutputAccess(instruction: Instruction): instruction is IntrinsicInstruction {
  return isIntrinsic(instruction, 'store_output') || isIntrinsic(instruction, 'load_output');
}

/** The offsets that an access may have. One past the end of its array has none, and does nothing. */
function offsetsOf(access: IntrinsicInstruction): number[] {
  const known = constantNumber(access.sources.at(-1)!);
  if (known !== undefined) return known < slotCountOf(access) ? [known] : [];
  const length = Math.min(numericIndex(access.detail, 'slots', 1), 64);
  return Array.from({ length }, (_, slot) => slot);
}

function slotAt(shader: Shader, access: IntrinsicInstruction, offset: number): number {
  return slotOf(access, shader.info.stage) + offset;
}

class Gathering {
  private readonly outputs = new Map<number, Output>();
  private readonly prologue: Builder;

  constructor(private readonly shader: Shader) {
    this.prologue = new Builder(shader);
  }

  run(): void {
    const { shader, outputs, prologue } = this;
    forEachInstruction(shader, (access) => {
      if (isOutputAccess(access) && access.components === 0) this.declare(access);
    });
    const declarations = prologue.take() as IntrinsicInstruction[];
    const initialized = new Set<Instruction>();
    rewriteInstructions(shader, (access, builder) => {
      if (!isOutputAccess(access)) return undefined;
      if (access.components > 0) return this.load(access, initialized, builder);
      this.store(access, builder);
      return 'removed';
    });
    const { blocks } = shader.entry;
    insertAtStart(blocks[0], prologue.take());
    const last = blocks.at(-1)!;
    if (!isUnreachable(last)) {
      for (const output of outputs.values()) emitFinalStore(output, prologue);
      insertAtEnd(last, prologue.take());
    }
    promoteRegisters(shader, shader.entry, declarations);
  }

  private declare(store: IntrinsicInstruction): void {
    this.prologue.origin = store.origin;
    for (const offset of offsetsOf(store)) {
      const slot = slotAt(this.shader, store, offset);
      const registers = this.outputs.get(slot)?.registers ?? [];
      this.outputs.set(slot, { store, offset, registers });
      for (const [component] of writtenComponents(store)) {
        registers[component] ??= declareRegister(this.prologue, { components: 1, bitSize: 32 });
      }
    }
  }

  private store(store: IntrinsicInstruction, builder: Builder): void {
    for (const offset of offsetsOf(store)) {
      const { registers } = this.outputs.get(slotAt(this.shader, store, offset))!;
      for (const [component, value] of writtenComponents(store)) {
        const register = registers[component]!;
        const old = (): Source => loadRegister(builder, register);
        storeRegister(builder, register, whenAt(store, offset, value, old, builder));
      }
    }
  }

  /** Until it is written, an output reads as it did on entry: the framebuffer, for a fragment. */
  private load(
    load: IntrinsicInstruction,
    initialized: Set<Instruction>,
    builder: Builder,
  ): Source {
    const { sources, detail, components, bitSize } = load;
    const unwritten = scalarsOf(
      builder.intrinsic('load_output', sources, detail, components, bitSize),
    );
    this.prologue.origin = load.origin;
    const scalars = unwritten.map((fallback, position) => {
      const component = numericIndex(detail, 'component') + position;
      return offsetsOf(load).reduce((others, offset) => {
        const register = this.outputs.get(slotAt(this.shader, load, offset))?.registers[component];
        if (!register) return others;
        if (!initialized.has(register)) {
          const first = this.prologue.intrinsic(
            'load_output',
            [offset],
            extended(detail, { component }),
            1,
            bitSize,
          );
          storeRegister(this.prologue, register, first);
          initialized.add(register);
        }
        return whenAt(load, offset, loadRegister(builder, register), () => others, builder);
      }, fallback);
    });
    return builder.vector(scalars);
  }
}

/** `value` if the access is at this offset, and otherwise the other. */
function whenAt(
  access: IntrinsicInstruction,
  offset: number,
  value: Source,
  other: () => Source,
  builder: Builder,
): Source {
  const actual = access.sources.at(-1)!;
  if (constantNumber(actual) !== undefined) return value;
  return builder.alu('bcsel', builder.alu('ieq', actual, offset), value, other());
}

function writtenComponents(store: IntrinsicInstruction): [component: number, value: Source][] {
  const first = numericIndex(store.detail, 'component');
  const scalars = scalarsOf(store.sources[0]);
  const mask = writeMaskOf(store, scalars.length);
  return scalars.flatMap((scalar, component) =>
    mask & (1 << component) ? [[first + component, scalar]] : [],
  );
}

function emitFinalStore({ store, offset, registers }: Output, builder: Builder): void {
  const component = registers.findIndex(Boolean);
  if (component < 0) return;
  builder.origin = store.origin;
  const written = Array.from(registers.slice(component));
  const scalars = written.map((register) =>
    register ? loadRegister(builder, register) : builder.undefined(1, 32),
  );
  const wrmask = written.reduce(
    (mask, register, component) => (register ? mask | (1 << component) : mask),
    0,
  );
  const indices = extended(store.detail, { component, wrmask });
  builder.intrinsic('store_output', [builder.vector(scalars), offset], indices);
}
