/**
 * Unties each masked write from the old value when nothing reads the channels that it would keep,
 * and removes what is then dead. Otherwise a register would be live from the shader's start.
 */
import { unpackProgram } from '../../../machine/create';
import { mustStay, removeDeadCode } from '../../../machine/dead-code';
import {
  type MachineInstruction,
  type MachinePhi,
  NONE,
  type UnpackedProgram,
  type ValueId,
} from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { isAluRow } from '../isa/alu';
import { IF } from '../isa/control';
import { channelsRead, XYZW } from '../isa/operands';
import { messageOf } from '../isa/send';

export const untieWrites: MachinePass = {
  name: 'untie-writes',
  run(program) {
    const unpacked = unpackProgram(program);
    const needed = findNeededChannels(unpacked);
    for (const { instructions } of unpacked.blocks) {
      for (const instruction of instructions) {
        const [result] = instruction.results;
        if (!result || result.tiedTo === NONE || needed[result.values[0]] & ~result.modifiers) {
          continue;
        }
        instruction.sources.pop();
        result.tiedTo = NONE;
        program.table.replace(instruction);
      }
    }
    removeDeadCode(program);
  },
};

function findNeededChannels(program: UnpackedProgram): Uint8Array {
  const needed = new Uint8Array(program.values.count);
  const definitions = new Array<MachineInstruction | MachinePhi>(program.values.count);
  const pending: ValueId[] = [];
  const need = (value: ValueId, channels: number): void => {
    if ((needed[value] | channels) === needed[value]) return;
    needed[value] |= channels;
    pending.push(value);
  };
  for (const block of program.blocks) {
    for (const phi of block.phis) definitions[phi.result] = phi;
    for (const instruction of block.instructions) {
      for (const { values } of instruction.results) {
        for (const value of values) definitions[value] = instruction;
      }
      if (mustStay(instruction.operation)) visitReads(instruction, need);
    }
  }
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    const definition = definitions[value];
    if ('result' in definition) {
      for (const source of definition.sources) need(source, needed[value]);
      continue;
    }
    visitReads(definition, need);
    const { tiedTo, modifiers } = definition.results[0];
    if (tiedTo !== NONE) need(definition.sources[tiedTo].values[0], needed[value] & ~modifiers);
  }
  return needed;
}

/** Leaves out the tied source. */
function visitReads(
  instruction: MachineInstruction,
  visit: (value: ValueId, channels: number) => void,
): void {
  const { operation, results, sources } = instruction;
  const message = messageOf(instruction);
  const row = isAluRow(operation) ? operation : null;
  const written = row ? results[0].modifiers : message || operation === IF ? 1 : XYZW;
  for (let position = 0; position < sources.length; position++) {
    const source = sources[position];
    if (source.values.length === 0 || position === results[0]?.tiedTo) continue;
    const width = row?.widths[position];
    if (position === message?.indexCount) {
      source.values.forEach((value, part) => visit(value, message.masks[part]));
    } else visit(source.values[0], channelsRead(source, width ? (1 << width) - 1 : written));
  }
}
