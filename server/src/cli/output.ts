/** Diagnostics and JSON, as every command prints them. */
import { stripVTControlCharacters } from 'node:util';
import { describeRefusal } from '../ide/explain/texture';
import type { Diagnostic } from '../syntax/diagnostic';
import type { ShaderOutcome } from '../worker/stats-messages';
import { ExitStatus, raiseExitStatus } from './exit';

/** Keeps text from a user's file from acting on their terminal. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, ' ');
}

function messageOf({ credit, message }: Diagnostic): string {
  return credit && !message.includes(credit) ? `${credit}: ${message}` : message;
}

export function noteErrors(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.some(({ severity }) => severity === 'error'))
    raiseExitStatus(ExitStatus.ShaderError);
}

export function formatDiagnostics(
  file: string,
  firstLine: number,
  diagnostics: readonly Diagnostic[],
  errorsOnly = false,
): string {
  const lines = diagnostics
    .filter(({ severity }) => !errorsOnly || severity === 'error')
    .map((diagnostic) => {
      const { span, severity, code } = diagnostic;
      const message = messageOf(diagnostic).replace(/\s*\n\s*/g, ' ');
      return `${file}:${firstLine + span.line + 1}:${span.start + 1}: ${severity}: ${message} [${code}]\n`;
    });
  return plainText(lines.join(''));
}

export function formatJson(
  file: string,
  { index, firstLine, title, result, diagnostics, explanation }: ShaderOutcome,
): string {
  const { name, stage, target, allocator, status, stats, textures, listing, dumps } = result;
  const lineOf = (line: number): number => firstLine + line + 1;
  const record = {
    file,
    index,
    name,
    stage,
    target,
    allocator,
    status,
    stats: stats ?? undefined,
    textures: textures.map(({ line, form, scalar, refusal }) => ({
      line: lineOf(line),
      form,
      scalar,
      reason: refusal && describeRefusal(refusal),
    })),
    diagnostics: diagnostics.map((diagnostic) => {
      const { span, severity, code } = diagnostic;
      return {
        line: lineOf(span.line),
        column: span.start + 1,
        severity,
        code,
        message: messageOf(diagnostic),
      };
    }),
    line: lineOf(0),
    title: title ?? undefined,
    listing: listing?.map(({ text, line }) => ({ text, line: line < 0 ? null : lineOf(line) })),
    dumps: dumps.length > 0 ? dumps : undefined,
    explanation: explanation ?? undefined,
  };
  return `${JSON.stringify(record)}\n`;
}

export function formatDumps({ result }: Pick<ShaderOutcome, 'result'>): string {
  return plainText(
    result.dumps.map(({ pass, text }) => `// after ${pass}\n${text.trimEnd()}\n\n`).join(''),
  );
}
