/** Joins neighbouring spills, or fills, of adjacent registers and slots into one wider access. */
import type { MachineInstruction, Operand, RegisterFile } from '../machine/program';
import { createFill, createSpill, FILL, SPILL, transferredValues } from '../machine/transfers';

/** Appends an instruction to `code`. Two joins in a row make four units of four single ones. */
export function appendWidened(
  code: MachineInstruction[],
  instruction: MachineInstruction,
  file: RegisterFile,
): void {
  const previous = code.at(-1);
  const joined =
    previous && (join(previous, instruction, file) ?? join(instruction, previous, file));
  if (!joined) {
    code.push(instruction);
    return;
  }
  code.pop();
  appendWidened(code, joined, file);
}

function join(
  low: MachineInstruction,
  high: MachineInstruction,
  file: RegisterFile,
): MachineInstruction | null {
  const { operation, origin } = low;
  if (operation !== high.operation || (operation !== SPILL && operation !== FILL)) return null;
  const [to, from] = [low.results[0], low.sources[0]];
  const size = 2 * to.size;
  const continues = (first: Operand, second: Operand): boolean =>
    first.file === second.file &&
    first.size === second.size &&
    second.register === first.register + first.size &&
    first.register % file.alignment(size) === 0;
  const areAdjacent = continues(to, high.results[0]) && continues(from, high.sources[0]);
  if (size > file.widestSpill || !areAdjacent) return null;
  const values = [...transferredValues(low), ...transferredValues(high)];
  const create = operation === SPILL ? createSpill : createFill;
  return create(to.file, to.register, from.register, size, values, origin);
}
