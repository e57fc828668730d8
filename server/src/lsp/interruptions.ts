/** The two ways in which a request ends before it has an answer. */
import { type CancellationToken, LSPErrorCodes, ResponseError } from 'vscode-languageserver';

/** The text or the settings changed under a request, or it was cancelled. */
export class Overtaken extends ResponseError {
  constructor() {
    super(LSPErrorCodes.ContentModified, 'The text has changed');
  }
}

export function throwIfCancelled(token: CancellationToken): void {
  if (token.isCancellationRequested) {
    throw new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled');
  }
}
