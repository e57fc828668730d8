/** The file of a GLSL shader that is in view. A result counts lines through all its files, and an editor within one. */

import type { Origin } from '../../base/locations';
import { placeOfLine, NO_ORIGIN, callsTo, lineOf } from '../../base/locations';
import type { SourceSubject } from '../explain/subject';

export class FileView {
  readonly file: number;
  /** For `rangeOf`, which adds this to a result's line. */
  readonly firstLine: number;
  readonly lineCount: number;

  constructor(private readonly subject: SourceSubject) {
    const { firstLines, lineCount } = subject.syntax.files;
    this.file = subject.view?.file ?? 0;
    this.firstLine = 0 - firstLines[this.file];
    this.lineCount = (firstLines[this.file + 1] ?? lineCount) - firstLines[this.file];
  }

  /** Whether a result's line lies in this file. */
  readonly holds = (line: number): boolean =>
    line >= 0 && placeOfLine(this.subject.syntax.files, line).file === this.file;

  /** A result's line, from the editor's. */
  fromEditor(line: number): number {
    return Math.min(line, this.lineCount - 1) - this.firstLine;
  }

  /** The lines of this file that lead to the peak, outermost first. The last may be the peak's own. */
  get linesToPeak(): number[] {
    const { pressure } = this.subject.result;
    return pressure ? [...pressure.peakCalls, pressure.peakLine].filter(this.holds) : [];
  }

  /** The lines of this file that lead to an instruction, outermost first. */
  linesTo(origin: Origin): number[] {
    const { locations } = this.subject.result;
    if (origin === NO_ORIGIN) return [];
    return [...callsTo(locations, origin), origin]
      .map((at) => lineOf(locations, at))
      .filter(this.holds);
  }
}

/** Says whose figures an included file shows. Null for the shader's own file. */
export function describeView({ view }: SourceSubject): string | null {
  return view ? `figures of ${view.shaderName}, the shader that was last in view` : null;
}
