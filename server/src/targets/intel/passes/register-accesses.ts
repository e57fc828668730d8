/** The latest read and writes of each register, during a walk over the shader in text order. */
import type { Instruction, Origin, VecRefusal } from '../../../nir/shader';

interface Access {
  readonly position: number;
  readonly by: Origin;
}

export class RegisterAccesses {
  private readonly reads: (Access | undefined)[];
  /** For each register, by lane. */
  private readonly writes: (Access[] | undefined)[];

  constructor(valueCount: number) {
    this.reads = new Array(valueCount);
    this.writes = new Array(valueCount);
  }

  noteRead(register: Instruction, position: number, by: Origin): void {
    this.reads[register.id] = { position, by };
  }

  noteWrite(register: Instruction, mask: number, position: number, by: Origin): void {
    const lanes = (this.writes[register.id] ??= []);
    for (let lane = 0; lane < 4; lane++) if (mask & (1 << lane)) lanes[lane] = { position, by };
  }

  /** What forbids moving a write of these lanes from here back to the instruction at `position`. */
  hazardSince(position: number, register: Instruction, mask: number): VecRefusal | null {
    const read = this.reads[register.id];
    if (read && read.position > position) return { kind: 'register-read', by: read.by };
    const write = this.writes[register.id]?.find(
      (access, lane) => mask & (1 << lane) && access?.position > position,
    );
    return write ? { kind: 'register-written', by: write.by } : null;
  }
}
