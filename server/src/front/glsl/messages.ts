/** Puts glslang's messages on the files and lines that the user wrote. */
import type { Diagnostic, Span } from '../../base/diagnostic';
import { type Expansion, splitLines } from './expand';

/** These only say that there were errors. */
const noise =
  /compilation terminated|compilation errors|missing #endif|extra tokens -- expected|^(Parse|Link) failed/;

export function diagnosticsFrom(output: string, expansion: Expansion): Diagnostic[] {
  const messages = splitLines(output).flatMap((line) => {
    const match = /^(ERROR|WARNING): (?:.*?:(\d+): )?(.*)/.exec(line);
    return match
      ? [{ isError: match[1] === 'ERROR', line: Number(match[2] ?? 0), text: match[3].trim() }]
      : [];
  });
  const telling = messages.filter(({ text }) => !noise.test(text));
  return (telling.some(({ isError }) => isError) ? telling : messages).map(
    ({ isError, line, text }) => {
      const [, token = '', rest = text] = /^'(.*?)' : +(.*)/.exec(text) ?? [];
      return {
        span: spanInExpansion(expansion, line, token),
        severity: isError ? 'error' : 'warning',
        code: 'source',
        message: token === '' || token === '#error' ? rest : `'${token}': ${rest}`,
      };
    },
  );
}

/** glslang gives no column, but names the token that it stopped at. */
export function spanInExpansion(
  { files, places }: Expansion,
  expandedLine: number,
  token = '',
): Span {
  const place = places[Math.min(expandedLine, places.length) - 1] ?? { file: 0, line: 0 };
  const line = files.firstLines[place.file] + place.line;
  const isName = /^\w+$/.test(token);
  const start = isName ? files.lineText(line).search(new RegExp(`\\b${token}\\b`)) : -1;
  return start < 0 ? files.spanOf(line) : { line, start, end: start + token.length };
}

const installed = 'an installed glslang (--compiler glslang, or the setting nirls.compiler)';

/** The errors that GLSL for OpenGL gets under Vulkan's rules. */
export const refusedOpenGl =
  /non-opaque uniforms outside a block|requires location|requires? layout\(binding|gl_(Vertex|Instance)ID|atomic counter/;

export const oldCompilerAdvice = `The built-in compiler is a glslang of 2020, so ${installed} may take this.`;

const advice: readonly (readonly [RegExp, string])[] = [
  [/extension not supported|version not supported|#version.*bad profile/, oldCompilerAdvice],
  [
    refusedOpenGl,
    `The built-in compiler takes only Vulkan's GLSL. With OpenGL's rules, ${installed} may take this.`,
  ],
];

/** Says, of an error of the built-in compiler, that another compiler may not mind it. */
export function withAdvice(diagnostic: Diagnostic): Diagnostic {
  const [, words] = advice.find(([pattern]) => pattern.test(diagnostic.message)) ?? [];
  return words && diagnostic.severity === 'error'
    ? { ...diagnostic, message: `${diagnostic.message.replace(/\.$/, '')}. ${words}` }
    : diagnostic;
}

/** Compilers agree on little more than a file's name with a line after it. */
export function diagnosticsOfOtherCompiler(
  output: string,
  file: string,
  spanAt: (line: number) => Span,
): Diagnostic[] {
  const name = file.split(/[\\/]/).at(-1)!;
  return splitLines(output).flatMap((text) => {
    const after = text.includes(name) ? text.slice(text.indexOf(name) + name.length) : '';
    const [, line, message] = /^[:(](\d+)[\d:,) ]*(?:error:? *)?(.*)/.exec(after) ?? [];
    if (!message || !/error/i.test(text) || noise.test(text)) return [];
    return [
      {
        span: spanAt(Number(line)),
        severity: 'error',
        code: 'source',
        message,
      },
    ];
  });
}
