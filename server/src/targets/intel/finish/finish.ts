/** Lays the allocated blocks out as structured code, and counts it. */
import type { Origin } from '../../../base/locations';
import { firstRegion } from '../../../machine/control-flow';
import { createInstruction } from '../../../machine/create';
import {
  type IfRegion,
  type LoopRegion,
  type MachineInstruction,
  type MachineOperation,
  MAIN_FILE,
  type Region,
  type UnpackedBlock,
  type UnpackedProgram,
} from '../../../machine/program';
import type { FileUsage, MachineCode, TargetContext } from '../../../machine/target';
import { INVERTED } from '../isa/alu';
import { BREAK, ELSE, ENDIF, IF, WHILE } from '../isa/control';
import { bytesPerRegister } from '../isa/registers';
import { Expander } from './expand';

class Layout {
  readonly expander = new Expander();
  private readonly code = this.expander.code;

  constructor(private readonly blocks: readonly UnpackedBlock[]) {}

  /** `breaks` collects those of the innermost loop, which still need their target. */
  placeList(nodes: readonly Region[], breaks: MachineInstruction[]): void {
    for (const node of nodes) {
      if (node.kind === 'if') this.placeIf(node, breaks);
      else if (node.kind === 'loop') this.placeLoop(node);
      else {
        if (node.id === null) return;
        this.expander.expandBlock(this.blocks[node.id].instructions);
        if (node.breakOrigin === null) continue;
        breaks.push(this.add(BREAK, node.breakOrigin));
        return;
      }
    }
  }

  private placeIf({ thenArm, elseArm, origin }: IfRegion, breaks: MachineInstruction[]): void {
    let { flags } = this.code.pop() as MachineInstruction;
    let [first, second] = [thenArm, elseArm];
    if (this.isEmpty(first) ? !this.onlyBreaks(first) : this.onlyBreaks(second)) {
      [first, second] = [second, first];
      flags ^= INVERTED;
    }
    if (this.onlyBreaks(first)) {
      breaks.push(this.add(BREAK, origin, flags));
      return this.placeList(second, breaks);
    }
    let skip = this.add(IF, origin, flags);
    this.placeList(first, breaks);
    if (!this.isEmpty(second) || this.onlyBreaks(second)) {
      const otherwise = this.add(ELSE, origin);
      skip.target = this.code.length;
      skip = otherwise;
      this.placeList(second, breaks);
    }
    skip.target = this.code.length;
    this.add(ENDIF, origin);
  }

  private placeLoop({ body, origin }: LoopRegion): void {
    const start = this.code.length;
    const breaks: MachineInstruction[] = [];
    this.placeList(body, breaks);
    this.add(WHILE, origin).target = start;
    for (const exit of breaks) exit.target = this.code.length;
  }

  /** Apart from a break. */
  private isEmpty(arm: readonly Region[]): boolean {
    const { id } = firstRegion(arm);
    return arm.length === 1 && id !== null && this.blocks[id].instructions.length === 0;
  }

  private onlyBreaks(arm: readonly Region[]): boolean {
    return this.isEmpty(arm) && firstRegion(arm).breakOrigin !== null;
  }

  private add(operation: MachineOperation, origin: Origin, flags = 0): MachineInstruction {
    const instruction = createInstruction(operation, [], [], origin, flags);
    this.code.push(instruction);
    return instruction;
  }
}

const bytesPerInstruction = 16;

export function finish(
  program: UnpackedProgram,
  usage: readonly FileUsage[],
  { info }: TargetContext,
): MachineCode {
  const layout = new Layout(program.blocks);
  layout.placeList(program.regions, []);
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
