/** Selects a shader's instructions, following its ifs and loops. */
import { createProgram } from '../../../machine/create';
import type { MachineBlock, MachineProgram } from '../../../machine/program';
import { expectedInstructions } from '../../../machine/select/emitter';
import { mirrorBlocks } from '../../../machine/select/mirror-blocks';
import { firstBlock, jumpOf, lastBlock } from '../../../nir/control-flow';
import { constantWords } from '../../../nir/operands';
import type { Block, ControlNode, If, Instruction, Loop, Shader } from '../../../nir/shader';
import { registerFiles } from '../isa/registers';
import { selectAlu, selectIf } from './alu';
import { findDeferred } from './deferral';
import { Emitter } from './emitter';
import { selectIntrinsic, selectOpaque } from './intrinsics';
import { endThread, findFinalStores } from './outputs';
import { planPayload } from './payload-plan';
import { type Arrival, RegisterVersions } from './register-versions';
import { Selection } from './selection';
import { selectLookup } from './textures';
import { immediateWord } from './word';

export function selectInstructions(shader: Shader): MachineProgram {
  const payload = planPayload(shader);
  const program = createProgram(registerFiles(payload.registers), expectedInstructions(shader));
  program.arrayBytes = shader.info.scratchBytes;
  const mirrors = mirrorBlocks(program, shader.entry);
  const emitter = new Emitter(program, payload, new RegisterVersions(shader, program));
  const selection = new Selection(shader, emitter, findDeferred(shader));
  const finalStores = findFinalStores(shader);
  new Walk(selection, mirrors, finalStores).visitList(shader.entry.body, []);
  if (mirrors.at(-1)) endThread(selection, finalStores);
  return program;
}

class Walk {
  private readonly registers: RegisterVersions;

  constructor(
    private readonly selection: Selection,
    private readonly mirrors: readonly (MachineBlock | null)[],
    private readonly finalStores: ReadonlySet<Instruction>,
  ) {
    this.registers = selection.emitter.registers;
  }

  /** `breaks` collects the ways out of the innermost loop. */
  visitList(nodes: readonly ControlNode[], breaks: Arrival[]): void {
    let arrivals: Arrival[] = [];
    for (const node of nodes) {
      if (node.kind === 'if') arrivals = this.visitIf(node, breaks);
      else if (node.kind === 'loop') arrivals = this.visitLoop(node);
      else {
        const mirror = this.mirrors[node.index];
        if (!mirror) return;
        if (arrivals.length > 0) this.registers.join(node, mirror, arrivals);
        this.selection.emitter.enterBlock(mirror);
        for (const instruction of node.instructions) this.visitInstruction(instruction);
        if (!jumpOf(node)) continue;
        breaks.push(this.registers.leaving(node.loop as Loop));
        return;
      }
    }
  }

  private visitIf(branch: If, breaks: Arrival[]): Arrival[] {
    this.selection.emitter.origin = branch.origin;
    selectIf(this.selection, branch.condition);
    const arrivals = [];
    for (const arm of [branch.thenArm, branch.elseArm]) {
      const mark = this.registers.mark();
      this.visitList(arm, breaks);
      const changes = this.registers.rewind(mark);
      if (this.fallsThrough(lastBlock(arm))) arrivals.push(changes);
    }
    return arrivals;
  }

  private visitLoop(loop: Loop): Arrival[] {
    const mark = this.registers.mark();
    const repeat = this.registers.enterLoop(
      loop,
      this.mirrors[firstBlock(loop.body).index] as MachineBlock,
    );
    const breaks: Arrival[] = [];
    this.visitList(loop.body, breaks);
    repeat();
    this.registers.rewind(mark);
    return breaks;
  }

  private fallsThrough(block: Block): boolean {
    return this.mirrors[block.index] !== null && !jumpOf(block);
  }

  private visitInstruction(instruction: Instruction): void {
    const { selection } = this;
    selection.emitter.origin = instruction.origin;
    switch (instruction.kind) {
      case 'alu':
        return selectAlu(selection, instruction);
      case 'constant':
      case 'undefined':
        return selection.define(instruction, constantWords(instruction).map(immediateWord));
      case 'intrinsic':
        return this.finalStores.has(instruction)
          ? undefined
          : selectIntrinsic(selection, instruction);
      case 'texture':
        return selectLookup(selection, instruction);
      case 'unknown':
        return selectOpaque(selection, instruction);
    }
  }
}
