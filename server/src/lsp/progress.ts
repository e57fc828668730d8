import type { WorkDoneProgressReporter } from 'vscode-languageserver';
import { fewShaders } from '../host/compile-queue';
import type { OpenFile } from '../host/open-file';
import type { Session } from './session';

interface Shown {
  readonly reporter: Promise<WorkDoneProgressReporter | null>;
  percentage: number;
}

/** Shows how far the compile of a log with many shaders has come. */
export class Progress {
  private readonly shown = new Map<OpenFile, Shown>();

  constructor(private readonly session: Session) {}

  update(file: OpenFile): void {
    const shown = this.shown.get(file);
    const total = file.document.shaders.length;
    const done = total - file.pending.size;
    const percentage = Math.floor((100 * done) / total);
    const message = `${done} of ${total} shaders`;
    if (!shown) {
      if (file.pending.size <= fewShaders || !this.session.capabilities.window?.workDoneProgress) {
        return;
      }
      const reporter = this.session.connection.window.createWorkDoneProgress().catch(() => null);
      void reporter.then((progress) => progress?.begin('Compiling NIR', percentage, message));
      this.shown.set(file, { reporter, percentage });
    } else if (done === total) {
      void shown.reporter.then((progress) => progress?.done());
      this.shown.delete(file);
    } else if (percentage > shown.percentage) {
      void shown.reporter.then((progress) => progress?.report(percentage, message));
      shown.percentage = percentage;
    }
  }
}
