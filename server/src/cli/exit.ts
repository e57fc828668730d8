import { printableName } from './terminal';

export enum ExitStatus {
  Success,
  /** A shader has an error, or a file holds none. */
  ShaderError,
  /** A wrong call or an unreadable file. */
  WrongCall,
  /** What a shell reports after Ctrl-C. */
  Interrupted = 130,
}

/** Ends a command with a message and no stack trace. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly status = ExitStatus.WrongCall,
  ) {
    super(message);
  }
}

/** The worst status wins, so one bad file does not hide behind the good ones after it. */
export function raiseExitStatus(status: ExitStatus): void {
  process.exitCode = Math.max(Number(process.exitCode ?? ExitStatus.Success), status);
}

export function warn(message: string): void {
  process.stderr.write(`nirls: ${printableName(message)}\n`);
}

export function reportCommandError({ message, status }: CommandError): void {
  warn(message);
  raiseExitStatus(status);
}
