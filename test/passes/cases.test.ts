/**
 * Runs each file in cases/ and its subfolders. A line of `// ---` divides a file into cases, each a
 * shader of its own. A `// run: FLAGS` line compiles its case, and the checks after it are matched
 * in order against the dump that `--print-after` names, or else against the listing:
 *
 *     // check: TEXT        a later line holds TEXT
 *     // check-next: TEXT   the next line does
 *     // check-not: TEXT    no line does between the matches around it
 *
 * Spacing is ignored, and a value's name matches only whole. `{{...}}` is a regular expression, and `[[name]]` stands for a value or a
 * register, the same one wherever the name recurs.
 */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { compileShader } from '../../server/src/compile/compile';
import { parseDocument } from '../../server/src/front/text/document';

const folder = join('test', 'passes', 'cases');

function linesFrom(text, flags) {
  const names = ['target', 'allocator', 'max-regs', 'enable', 'disable', 'print-after'];
  const { values } = parseArgs({
    args: flags.split(/\s+/).filter(Boolean),
    options: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
  });
  const result = compileShader(parseDocument(text).shaders[0], {
    verify: true,
    listing: true,
    printAfter: values['print-after'],
    overrides: {
      target: values.target,
      allocator: values.allocator,
      maxRegisters: values['max-regs'] && Number(values['max-regs']),
      enable: values.enable?.split(','),
      disable: values.disable?.split(','),
    },
  });
  assert.match(result.status, /^(ok|approximate)$/, JSON.stringify(result.diagnostics));
  const lines = values['print-after']
    ? result.dumps[0].text.split('\n')
    : result.listing.map((line) => line.text);
  return lines.map((line) => line.replace(/\s+/g, ' ').trim()).filter(Boolean);
}

function patternOf(text, bound) {
  const escape = (literal) => literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const seen = new Set();
  const parts = text.replace(/\s+/g, ' ').split(/(\{\{.*?\}\}|\[\[\w+\]\])/);
  return new RegExp(
    parts
      .map((part, position) => {
        if (position % 2 === 0) return escape(part);
        const inner = part.slice(2, -2);
        if (part.startsWith('{')) return `(?:${inner})`;
        if (inner in bound) return `${escape(bound[inner])}\\b`;
        return seen.has(inner) ? `\\k<${inner}>\\b` : seen.add(inner) && `(?<${inner}>[%$]?\\w+)`;
      })
      .join('') + (/%\w+$/.test(text) ? '\\b' : ''),
  );
}

function match(lines, checks) {
  assert.ok(checks.length > 0, 'a run has no checks');
  const bound = {};
  const fail = (problem) => assert.fail(`${problem} in:\n${lines.join('\n')}`);
  let next = 0;
  let forbidden = [];
  const checkGap = (end) => {
    for (const text of forbidden) {
      const pattern = patternOf(text, bound);
      if (lines.slice(next, end).some((line) => pattern.test(line))) fail(`found "${text}"`);
    }
    forbidden = [];
  };
  for (const [, kind, text] of checks) {
    if (kind === 'check-not') {
      forbidden.push(text);
      continue;
    }
    const pattern = patternOf(text, bound);
    const found = lines.findIndex((line, position) => position >= next && pattern.test(line));
    if (found < 0 || (kind === 'check-next' && found !== next)) {
      fail(`no match for ${kind} "${text}"`);
    }
    Object.assign(bound, pattern.exec(lines[found]).groups);
    checkGap(found);
    next = found + 1;
  }
  checkGap(lines.length);
}

/** Each case of a file, with the line that it starts at. */
function casesIn(file) {
  let nextLine = 1;
  return readFileSync(join(folder, file), 'utf8')
    .split(/^\/\/ ---$/m)
    .map((text) => {
      const place = `${file}:${nextLine}`;
      nextLine += text.split('\n').length - 1;
      return { place, text };
    });
}

describe('pass cases', () => {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
  for (const { place, text } of files.flatMap(casesIn)) {
    const runs = text.split(/^\/\/ run:/m).slice(1);
    assert.ok(runs.length > 0, `${place} has no run line`);
    for (const run of runs) {
      const flags = run.split('\n')[0].trim();
      const checks = [...run.matchAll(/^\s*\/\/ (check|check-next|check-not): *(.*\S)/gm)];
      it(`${place} ${flags}`, () => match(linesFrom(text, flags), checks));
    }
  }
});
