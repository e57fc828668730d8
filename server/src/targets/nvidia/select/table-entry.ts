import { constantOperand, immediateOperand } from '../../../machine/operands';
import type { Operand, ValueId } from '../../../machine/program';
import type { Source } from '../../../nir/shader';
import { DRIVER_BANK, type DriverTable, tableOffset } from '../isa/constant-banks';
import { noFields } from '../isa/instruction';
import { IADD, MOV } from '../isa/integer';
import { LDC } from '../isa/memory';
import { addressOperand, shiftLeft } from './addresses';
import type { Selection } from './selection';

/** One entry of a table in the driver's bank. */
export class TableEntry {
  private readonly register: ValueId | null;
  private readonly entry: number;

  /** The entry's number is `first`, plus `index` if there is one. */
  constructor(
    private readonly selection: Selection,
    private readonly table: DriverTable,
    first: number,
    index: Source | null,
  ) {
    const added = index ? selection.constantOf(index) : 0;
    const known = first + (added ?? 0);
    // An entry past the table's end would lie in another table, so it goes into the register.
    const isInTable = known < table.entries;
    this.entry = isInTable ? known : 0;
    const { entryShift } = table;
    if (added !== null) {
      this.register = isInTable ? null : selection.constant(known << entryShift);
      return;
    }
    const scaled = shiftLeft(selection, selection.inRegister(selection.word(index!)), entryShift);
    const terms = [selection.operand(scaled), immediateOperand(known << entryShift)];
    this.register = isInTable ? scaled : selection.compute(IADD, noFields, terms);
  }

  /** The offset of the entry in the bank, or null when it is only known as the shader runs. */
  get offset(): number | null {
    return this.register === null ? tableOffset(this.table, this.entry) : null;
  }

  /** A constant operand where possible, and otherwise the register that it was loaded into. */
  operand(word = 0): Operand {
    const offset = tableOffset(this.table, this.entry, word);
    if (this.register === null) return constantOperand(DRIVER_BANK, offset);
    const address = [this.selection.operand(this.register)];
    return this.selection.temporary(LDC, { bank: DRIVER_BANK, offset, bytes: 4 }, address);
  }

  /** Loads this word and the next into a pair. */
  pair(word: number): ValueId[] {
    const { selection } = this;
    const values = selection.newValues(2);
    const fields = {
      bank: DRIVER_BANK,
      offset: tableOffset(this.table, this.entry, word),
      bytes: 8,
    };
    selection.emit(
      LDC,
      fields,
      [selection.tuple(values)],
      [addressOperand(selection, this.register)],
    );
    return values;
  }

  value(word = 0): ValueId {
    const operand = this.operand(word);
    return operand.values[0] ?? this.selection.compute(MOV, noFields, [operand]);
  }
}
