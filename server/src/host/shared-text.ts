import type { Steps } from '../base/steps';
import { parseDocument } from '../front/text/document';
import type { NirDocument } from '../front/text/shader-syntax';
import type { Change } from './messages';

/** A thread that is further behind than this gets the whole text again. */
const mostChanges = 256;
const longestChange = 1 << 16;

/** A thread takes about a second to read so many. */
const manyLines = 200_000;

let nextId = 0;

/** A parsed text, with the recent changes that bring a compile thread's copy up to date. */
export class SharedText {
  readonly id = nextId++;
  readonly document: NirDocument;
  /** How many changes it has had. */
  revision = 0;
  private recent: Change[] = [];

  constructor(text: string) {
    this.document = parseDocument(text);
  }

  /** Such texts get threads of their own, so that no other waits while one is read. */
  get isHuge(): boolean {
    return this.document.lineCount > manyLines;
  }

  *change(change: Change): Steps {
    yield* this.document.change(change.range, change.text);
    this.revision++;
    if (!change.range || change.text.length > longestChange) this.recent = [];
    else if (this.recent.push(change) > mostChanges) this.recent.shift();
  }

  /** `revision` is undefined for a thread that has no copy. */
  changesSince(revision: number | undefined): Change[] {
    const behind = revision === undefined ? Infinity : this.revision - revision;
    if (behind > this.recent.length) return [{ text: this.document.text() }];
    return this.recent.slice(this.recent.length - behind);
  }
}
