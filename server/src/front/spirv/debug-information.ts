/** Names, lines and source text, from the core instructions and from the non-semantic debug set. */
import { type DebugPlace, nameIn, type Operation, stringAt } from './binary';
import { ById } from './ids';

export interface DebugFile {
  readonly name: string;
  /** Empty unless the module embeds it. */
  text: string;
  /** The highest line that the module names in it. */
  lastLine: number;
}

/**
 * A result keeps an entry for each source line, so a line number above this is ignored to bound the
 * memory.
 */
const mostLines = 1_000_000;

export class DebugInformation {
  /** By the id of the file's name. */
  readonly files = new Map<number, DebugFile>();
  readonly names: ById<string>;
  /** Where a variable is declared, which only the non-semantic set says. */
  readonly declaredAt = new Map<number, DebugPlace>();

  private place: DebugPlace | null = null;
  private lastFile: DebugFile | null = null;
  private linesInAll = 0;

  constructor(
    private readonly definitions: ById<Operation>,
    private readonly imports: ReadonlyMap<number, string>,
    idRoom: number,
  ) {
    this.names = new ById(idRoom);
  }

  /** Takes in a debug instruction, and returns true. Any other gets its place. */
  absorb(operation: Operation): boolean {
    const { name, operands } = operation;
    if (name === 'Line') this.place = this.placeAt(operands[0], operands[1], operands[2]);
    else if (name === 'Name') this.names.set(operands[0], stringAt(operation, 1));
    else if (name === 'Source') this.startFile(operands[2], stringAt(operation, 3));
    else if (name === 'SourceContinued') this.continueFile(stringAt(operation, 0));
    else if (
      name.startsWith('ExtInst') &&
      this.imports.get(operands[0])?.startsWith('NonSemantic.')
    ) {
      this.absorbNonSemantic(operation);
    } else if (name !== 'String' && name !== 'MemberName' && name !== 'NoLine') {
      // Code without a line of its own is shown with the line before it, within its function.
      if (name === 'FunctionEnd') this.place = null;
      operation.place = this.place;
      return false;
    }
    return true;
  }

  private absorbNonSemantic({ operands: [set, number, ...operands] }: Operation): void {
    if (!this.imports.get(set)?.startsWith('NonSemantic.Shader.DebugInfo')) return;
    switch (nameIn('DebugInfo', number)) {
      case 'DebugSource':
        return this.startFile(operands[0], this.string(operands[1]));
      case 'DebugSourceContinued':
        return this.continueFile(this.string(operands[0]));
      case 'DebugLine':
        this.place = this.placeIn(operands[0], operands[1], operands[3]);
        return;
      case 'DebugDeclare':
      case 'DebugValue':
        return this.nameAfter(operands[0], operands[1]);
    }
  }

  private nameAfter(localVariable: number, id: number): void {
    const [name, , source, line, column] =
      this.definitions.get(localVariable)?.operands.slice(2) ?? [];
    const place = this.placeIn(source, line, column);
    if (this.string(name)) this.names.set(id, this.string(name));
    if (place) this.declaredAt.set(id, place);
  }

  private string(id: number): string {
    const definition = this.definitions.get(id);
    return definition?.name === 'String' ? stringAt(definition, 0) : '';
  }

  private fileNamed(id: number): DebugFile {
    const file = this.files.get(id) ?? { name: this.string(id), text: '', lastLine: 0 };
    this.files.set(id, file);
    return file;
  }

  private startFile(id: number | undefined, text: string): void {
    this.lastFile = id === undefined ? null : this.fileNamed(id);
    if (this.lastFile && text) this.lastFile.text = text;
  }

  private continueFile(text: string): void {
    if (this.lastFile) this.lastFile.text += text;
  }

  /** In the non-semantic set, numbers are the ids of constants. */
  private placeIn(source: number, line: number, column: number): DebugPlace | null {
    const operand = (id: number, position: number): number =>
      this.definitions.get(id)?.operands[position] ?? 0;
    return this.placeAt(operand(source, 2), operand(line, 0), operand(column, 0));
  }

  private placeAt(id: number, line: number, column: number): DebugPlace | null {
    const file = this.fileNamed(id);
    const added = Math.max(0, line - file.lastLine);
    if (line === 0 || this.linesInAll + added > mostLines) return this.place;
    this.linesInAll += added;
    file.lastLine += added;
    return { file: id, line, column: column < mostLines ? column : 0 };
  }
}
