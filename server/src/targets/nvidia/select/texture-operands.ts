/** Builds the words that a lookup's registers hold: layers, packed offsets and handles. */
import { Unsupported } from '../../../base/errors';
import { immediateOperand } from '../../../machine/operands';
import type { ValueId } from '../../../machine/program';
import { sourceWithRole } from '../../../nir/operands';
import type { Source, TextureInstruction } from '../../../nir/shader';
import type { LookupKind } from '../../../ops/operation';
import { axisCount } from '../../../ops/textures';
import { HANDLE_TEXTURE_BITS, textureHandles } from '../isa/constant-banks';
import { F2I } from '../isa/float';
import { noFields, truePredicate } from '../isa/instruction';
import { BFI, bitField, IADD, IMNMX } from '../isa/integer';
import { coordinateRoles, type TextureFields, type TextureRole } from '../isa/texture-fields';
import type { LookupTraits } from '../textures/forms';
import type { Selection } from './selection';
import { TableEntry } from './table-entry';

/** One field of a packed word: a constant, or the low bits of a register. */
interface Field {
  readonly content: number | { readonly value: ValueId };
  readonly position: number;
  readonly width: number;
}

const plainRoles: Partial<Record<TextureRole, string>> = {
  lod: 'lod',
  bias: 'bias',
  compare: 'comparator',
  sample: 'ms_index',
};

const usingSampler: ReadonlySet<LookupKind> = new Set(['sample', 'gather', 'lod']);

export class LookupOperands {
  readonly handleCause: LookupTraits['handle'];
  private readonly hasSampler: boolean;

  constructor(
    private readonly selection: Selection,
    private readonly lookup: TextureInstruction,
  ) {
    this.hasSampler = usingSampler.has(lookup.operation.reads);
    this.handleCause = this.findHandleCause();
  }

  source(role: string): Source | null {
    return sourceWithRole(this.lookup, role) ?? null;
  }

  /** The fields that say which texture is meant. */
  binding(): Pick<TextureFields, 'index' | 'sampler' | 'bindless'> {
    if (this.handleCause) return { index: null, bindless: this.isOneBindlessHandle() };
    const index = textureHandles.start / 4 + (this.knownIndex('texture') as number);
    const sampler = this.namesSampler ? this.knownIndex('sampler') : null;
    return { index, sampler: sampler ?? undefined };
  }

  valueOf(role: TextureRole, inTuple: boolean): ValueId {
    const plain = (name: string, position = 0): ValueId => {
      const source = this.source(name);
      if (!source || position >= source.swizzle.length) return this.selection.freshConstant(0);
      if (source.value.bitSize !== 32) {
        throw new Unsupported(`${source.value.bitSize}-bit texture operands`, this.lookup.origin);
      }
      return this.selection.inRegister(this.selection.word(source, position), inTuple);
    };
    const axisOf = (letter: string): number => coordinateRoles.findIndex((axis) => axis === letter);
    if (role.length === 1) return plain('coord', axisOf(role));
    if (role[2] === '/') return plain(`dd${role[4]}`, axisOf(role[1]));
    if (plainRoles[role]) return plain(plainRoles[role]);
    if (role === 'handle') return this.handle();
    if (role === 'offsets' || role === 'more offsets') {
      return this.pack(null, this.offsetFields(role, 0));
    }

    const { shape } = this.lookup.detail;
    const isArrayed = shape.array && !this.lookup.operation.query;
    const layer = isArrayed ? this.layer(plain('coord', axisCount(shape.dimension))) : null;
    if (role === 'layer+offsets') return this.pack(layer, this.offsetFields('offsets', 16));
    return this.pack(layer, role === 'layer' ? [] : this.indexFields());
  }

  /** Fermi has a field for the sampler. Later chips find it in the texture's handle. */
  private get namesSampler(): boolean {
    return this.selection.chip.textureLayout === 'fermi';
  }

  private knownIndex(which: 'texture' | 'sampler'): number | null {
    const offset = this.source(`${which}_offset`);
    const added = offset ? this.selection.constantOf(offset) : 0;
    const index = added === null ? null : this.lookup.detail[which] + added;
    return index !== null && index < textureHandles.entries ? index : null;
  }

  private findHandleCause(): LookupTraits['handle'] {
    if (this.source('texture_handle')) {
      if (this.namesSampler) throw new Unsupported('bindless textures', this.lookup.origin);
      return 'bindless';
    }
    if (this.hasSampler && this.source('sampler_handle')) {
      throw new Unsupported('bindless samplers on bound textures', this.lookup.origin);
    }
    const texture = this.knownIndex('texture');
    const sampler = this.hasSampler ? this.knownIndex('sampler') : texture;
    if (texture === null || sampler === null) return 'dynamic-index';
    return texture === sampler || this.namesSampler ? null : 'separate-sampler';
  }

  /** OpenGL's bindless handle names the sampler too. */
  private isOneBindlessHandle(): boolean {
    const [texture, sampler] = [this.source('texture_handle'), this.source('sampler_handle')];
    if (!texture || !this.hasSampler) return texture !== null;
    return sampler !== null && this.selection.word(sampler) === this.selection.word(texture);
  }

  private handle(): ValueId {
    const { selection, lookup } = this;
    const bindless = this.source('texture_handle');
    if (bindless) {
      const texture = selection.inRegister(selection.word(bindless), true);
      if (this.isOneBindlessHandle()) return texture;
      const sampler = this.source('sampler_handle');
      const content = sampler
        ? { value: selection.inRegister(selection.word(sampler)) }
        : lookup.detail.sampler;
      const width = 32 - HANDLE_TEXTURE_BITS;
      return this.insert(texture, { content, position: HANDLE_TEXTURE_BITS, width });
    }
    const load = (which: 'texture' | 'sampler'): ValueId =>
      new TableEntry(
        selection,
        textureHandles,
        lookup.detail[which],
        this.source(`${which}_offset`),
      ).value();
    const [textureOffset, samplerOffset] = ['texture_offset', 'sampler_offset'].map((role) => {
      const source = this.source(role);
      return source && selection.word(source);
    });
    const isCombined =
      lookup.detail.texture === lookup.detail.sampler && textureOffset === samplerOffset;
    const texture = load('texture');
    if (!this.hasSampler || isCombined) return texture;
    const field = { content: { value: texture }, position: 0, width: HANDLE_TEXTURE_BITS };
    return this.insert(load('sampler'), field);
  }

  private indexFields(): Field[] {
    const { selection } = this;
    const indexOf = (which: 'texture' | 'sampler'): Field['content'] => {
      const first = this.lookup.detail[which];
      const offset = this.source(`${which}_offset`);
      if (!offset) return first;
      const sources = [selection.read(offset), immediateOperand(first)];
      return {
        value: first === 0 ? sources[0].values[0] : selection.compute(IADD, noFields, sources),
      };
    };
    return [
      { content: indexOf('sampler'), position: 16, width: 7 },
      { content: indexOf('texture'), position: 23, width: 9 },
    ];
  }

  /** The hardware takes a 16-bit unsigned layer. */
  private layer(coordinate: ValueId): ValueId {
    const { selection } = this;
    const operand = selection.operand(coordinate);
    if (this.hasSampler) return selection.compute(F2I, { to: 'U16', from: 'F32' }, [operand]);
    return selection.compute(IMNMX, noFields, [operand, immediateOperand(0xffff), truePredicate()]);
  }

  /** Four bits an axis, or a byte in a gather. */
  private offsetFields(role: 'offsets' | 'more offsets', lowestBit: number): Field[] {
    const { selection, lookup } = this;
    const width = lookup.operation.name === 'tg4' ? 8 : 4;
    const pairs = lookup.detail.gatherOffsets;
    const contents: Field['content'][] = pairs
      ? (role === 'offsets' ? pairs.slice(0, 2) : pairs.slice(2)).flat()
      : selection
          .wordsOf(this.source('offset') as Source)
          .map((word) => word.bits ?? { value: word.value });
    return contents.map((content, axis) => ({
      content,
      position: lowestBit + axis * width,
      width,
    }));
  }

  /** Puts fields into zero, or above a 16-bit layer. The constant ones go in together. */
  private pack(layer: ValueId | null, fields: readonly Field[]): ValueId {
    let bits = 0;
    for (const { content, position, width } of fields) {
      if (typeof content === 'number') bits |= (content & ((1 << width) - 1)) << position;
    }
    let word = layer ?? this.selection.freshConstant(bits);
    if (layer !== null && bits !== 0) {
      word = this.insert(layer, { content: bits >>> 16, position: 16, width: 16 });
    }
    for (const field of fields) {
      if (typeof field.content !== 'number') word = this.insert(word, field);
    }
    return word;
  }

  private insert(into: ValueId, { content, position, width }: Field): ValueId {
    const { selection } = this;
    const value = typeof content === 'number' ? selection.constant(content) : content.value;
    const field = immediateOperand(bitField(position, width));
    return selection.compute(BFI, noFields, [
      selection.operand(value),
      field,
      selection.operand(into),
    ]);
  }
}
