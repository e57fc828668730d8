/** Lays the allocated blocks out as structured code, and counts it. */
import type { Origin } from '../../../base/locations';
import { createInstruction } from '../../../machine/create';
import {
  type MachineBlock,
  type MachineInstruction,
  type MachineOperation,
  type MachineProgram,
  MAIN_FILE,
} from '../../../machine/program';
import type { FileUsage, MachineCode, TargetContext } from '../../../machine/target';
import { firstBlock, jumpOf, lastBlock } from '../../../nir/control-flow';
import type { Block, ControlNode, If, Loop } from '../../../nir/shader';
import { INVERTED } from '../isa/alu';
import { BREAK, ELSE, ENDIF, IF, WHILE } from '../isa/control';
import { bytesPerRegister } from '../isa/registers';
import { Expander } from './expand';

export class Layout {
  readonly expander = new Expander();
  private readonly code = this.expander.code;
  /** By NIR block index. */
  private readonly mirrors: (MachineBlock | undefined)[] = [];

  constructor({ blocks }: MachineProgram) {
    for (const block of blocks) this.mirrors[(block.detail as Block).index] = block;
  }

  /** `breaks` collects those of the innermost loop, which still need their target. */
  placeList(nodes: readonly ControlNode[], breaks: MachineInstruction[]): void {
    for (const node of nodes) {
      if (node.kind === 'if') this.placeIf(node, breaks);
      else if (node.kind === 'loop') this.placeLoop(node);
      else {
        const mirror = this.mirrors[node.index];
        if (!mirror) return;
        this.expander.expandBlock(mirror.instructions);
        if (!jumpOf(node)) continue;
        breaks.push(this.add(BREAK, node.instructions[node.instructions.length - 1].origin));
        return;
      }
    }
  }

  private placeIf({ thenArm, elseArm, origin }: If, breaks: MachineInstruction[]): void {
    let { flags } = this.code.pop() as MachineInstruction;
    let [first, second] = [thenArm, elseArm];
    if (this.isEmpty(first) ? !jumpOf(firstBlock(first)) : this.onlyBreaks(second)) {
      [first, second] = [second, first];
      flags ^= INVERTED;
    }
    if (this.onlyBreaks(first)) {
      breaks.push(this.add(BREAK, origin, flags));
      return this.placeList(second, breaks);
    }
    let skip = this.add(IF, origin, flags);
    this.placeList(first, breaks);
    if (!this.isEmpty(second) || jumpOf(firstBlock(second))) {
      const otherwise = this.add(ELSE, origin);
      skip.target = this.code.length;
      skip = otherwise;
      this.placeList(second, breaks);
    }
    skip.target = this.code.length;
    this.add(ENDIF, origin);
  }

  private placeLoop({ body, origin }: Loop): void {
    const start = this.code.length;
    const breaks: MachineInstruction[] = [];
    this.placeList(body, breaks);
    this.add(WHILE, origin).target = start;
    for (const exit of breaks) exit.target = this.code.length;
  }

  /** Apart from a break. */
  private isEmpty(arm: readonly ControlNode[]): boolean {
    return arm.length === 1 && this.mirrors[lastBlock(arm).index]?.instructions.length === 0;
  }

  private onlyBreaks(arm: readonly ControlNode[]): boolean {
    return this.isEmpty(arm) && jumpOf(firstBlock(arm)) !== null;
  }

  private add(operation: MachineOperation, origin: Origin, flags = 0): MachineInstruction {
    const instruction = createInstruction(operation, [], [], origin, flags);
    this.code.push(instruction);
    return instruction;
  }
}

const bytesPerInstruction = 16;

export function finish(
  program: MachineProgram,
  usage: readonly FileUsage[],
  { info }: TargetContext,
): MachineCode {
  const layout = new Layout(program);
  layout.placeList(program.detail as ControlNode[], []);
  const { code, spills, fills } = layout.expander;
  const spillBytes = usage[MAIN_FILE].slots * bytesPerRegister;
  return {
    files: program.files,
    instructions: code,
    // A derivative needs a whole quad, so a fragment thread is given four lanes.
    waveSize: info.stage === 'fragment' ? 4 : 2,
    instructionCount: code.length,
    bytes: code.length * bytesPerInstruction,
    spills,
    fills,
    spillBytes,
    localBytes: spillBytes + program.arrayBytes,
    detail: null,
  };
}
