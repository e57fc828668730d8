import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileKeepingState } from '../../server/src/compile/compile';
import type { Settings } from '../../server/src/compile/options';
import { parseDocument } from '../../server/src/front/text/document';
import { compareInterpreters } from './compare-interpreters';

/** Compiles the first shader of a text under `--verify`, whatever comes of it. */
export function tryCompile(text: string, overrides: Settings = {}) {
  return compileKeepingState(parseDocument(text).shaders[0], {
    overrides,
    verify: true,
    listing: true,
  });
}

/** The same, for a shader that must have status `ok`. */
export function compileText(text: string, overrides: Settings = {}) {
  const { result, compilation } = tryCompile(text, overrides);
  const why = JSON.stringify(result.failure ?? result.diagnostics.map(({ message }) => message));
  assert.equal(result.status, 'ok', why);
  return { result, stats: result.stats!, compilation: compilation! };
}

export function example(name: string) {
  return readFileSync(join('examples', `${name}.nir`), 'utf8');
}

/** Compiles a shader, and checks that its machine code computes what its NIR does. */
export function compileAndCompare(text: string, overrides: Settings = {}) {
  const compiled = compileText(text, overrides);
  const verdict = compareInterpreters(parseDocument(text).shaders[0], compiled.compilation);
  assert.equal(verdict.kind, 'same', JSON.stringify(verdict));
  return compiled;
}
