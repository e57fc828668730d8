import {
  type MachineInstruction,
  type MachinePhi,
  type MachineProgram,
  PADDING,
  type ValueId,
} from './program';

/** Whether it is needed even when nothing reads its results. */
export function mustStay({ operation: { effect } }: MachineInstruction): boolean {
  return effect === 'write' || effect === 'barrier' || effect === 'terminator';
}

/** Removes instructions and phis whose results nothing needs, cycles of them included. */
export function removeDeadCode(program: MachineProgram): void {
  const needed = findNeededValues(program);
  const isNeeded = (value: ValueId): boolean => needed[value] === 1;
  for (const block of program.blocks) {
    block.phis = block.phis.filter((phi) => isNeeded(phi.result));
    block.instructions = block.instructions.filter(
      (instruction) =>
        mustStay(instruction) || instruction.results.some((result) => result.values.some(isNeeded)),
    );
  }
}

function findNeededValues(program: MachineProgram): Uint8Array {
  const needed = new Uint8Array(program.values.length);
  const definitions = new Array<MachineInstruction | MachinePhi | undefined>(program.values.length);
  const pending: ValueId[] = [];
  const need = (value: ValueId): void => {
    if (value === PADDING || needed[value]) return;
    needed[value] = 1;
    pending.push(value);
  };
  const needSources = ({ sources }: MachineInstruction): void => {
    for (const source of sources) for (const value of source.values) need(value);
  };

  for (const block of program.blocks) {
    for (const phi of block.phis) definitions[phi.result] = phi;
    for (const instruction of block.instructions) {
      if (mustStay(instruction)) needSources(instruction);
      for (const result of instruction.results) {
        for (const value of result.values) if (value !== PADDING) definitions[value] = instruction;
      }
    }
  }
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    const definition = definitions[value];
    if (definition && 'result' in definition) definition.sources.forEach(need);
    else if (definition) needSources(definition);
  }
  return needed;
}
