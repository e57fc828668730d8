/** The shapes of variables. Mesa prints no struct's members, so they are learnt from their uses. */
import { forEachInstruction } from '../queries';
import type { DerefDetail, Shader } from '../shader';
import { type GlslType, parseGlslType, type VectorType, withoutArrays } from '../types';

export interface Member {
  readonly field: string;
  readonly type: string;
}

/** One step from an aggregate to a part of it. */
export interface Part {
  readonly detail: DerefDetail;
  /** Null for a struct's member. */
  readonly index: number | null;
}

/** The longest array that is copied or initialised element by element. */
export const maxElements = 65536;

export class Shapes {
  private readonly types = new Map<string, GlslType>();
  /** By the struct's name, in the order of first use. */
  private readonly members = new Map<string, Member[]>();

  constructor(shader: Shader) {
    forEachInstruction(shader, (deref) => {
      if (deref.kind !== 'deref' || deref.detail.step !== 'struct') return;
      const parent = deref.sources[0].value;
      const struct = parent.kind === 'deref' && this.typeOf(parent.detail.type);
      if (!struct || struct.kind !== 'struct') return;
      const members = this.membersOf(struct.name);
      const { field, type } = deref.detail;
      if (members.some((member) => member.field === field) || this.holds(type, struct.name)) return;
      this.members.set(struct.name, [...members, { field: field!, type }]);
    });
  }

  typeOf(text: string): GlslType {
    const type = this.types.get(text) ?? parseGlslType(text);
    this.types.set(text, type);
    return type;
  }

  membersOf(struct: string): readonly Member[] {
    return this.members.get(struct) ?? [];
  }

  /** None for a vector, and null for an array of over `maxElements`. */
  partsOf({ mode, type: text }: DerefDetail): Part[] | null {
    const type = this.typeOf(text);
    const common = { variable: null, field: null, mode };
    if (type.kind === 'struct') {
      return this.membersOf(type.name).map((member) => ({
        detail: { ...common, step: 'struct', ...member },
        index: null,
      }));
    }
    if (type.kind !== 'array' && type.kind !== 'matrix') return [];
    if ((type.length ?? 0) > maxElements) return null;
    const element =
      type.kind === 'array' ? text.replace(/\[[^\]]*\]/, '') : columnName(type.element);
    const detail: DerefDetail = { ...common, step: 'array', type: element };
    return Array.from({ length: type.length ?? 0 }, (_, index) => ({ detail, index }));
  }

  /** Keeps a mistyped struct from containing itself. */
  private holds(text: string, struct: string): boolean {
    const type = withoutArrays(this.typeOf(text));
    if (type.kind !== 'struct') return false;
    return (
      type.name === struct ||
      this.membersOf(type.name).some((each) => this.holds(each.type, struct))
    );
  }
}

function columnName({ bitSize, components }: VectorType): string {
  return `${bitSize === 64 ? 'd' : bitSize === 16 ? 'f16' : ''}vec${components}`;
}
