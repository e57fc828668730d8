/** The shapes of variables. Mesa prints no struct's members, so they are learnt from their uses. */
import { parseGlslType, withoutArrays, type GlslType } from '../glsl-types';
import { forEachInstruction } from '../rewrite';
import type { Shader } from '../shader';

export interface Member {
  readonly field: string;
  readonly type: string;
}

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
