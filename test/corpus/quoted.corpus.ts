import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { nirls } from '../support/command';
import { corpusPath } from './corpus';

describe('quoted NIR', () => {
  const cases = JSON.parse(readFileSync(corpusPath('quoted', 'expect.json'), 'utf8'));
  for (const { file, args, expect } of cases) {
    it(file, () => {
      const shaders = nirls([
        'stats',
        corpusPath('quoted', file),
        '--json',
        '--verify',
        ...args,
      ]).records();
      const field = (name) => shaders.map((shader) => shader[name]);
      assert.deepEqual(field('status'), expect.status);
      if (expect.stage) assert.deepEqual(field('stage'), expect.stage);
      const codes = field('diagnostics')
        .flat()
        .map(({ code }) => code);
      for (const code of expect.codes ?? []) assert.ok(codes.includes(code), `${code} is missing`);
      for (const code of expect.notCodes ?? []) {
        assert.ok(!codes.includes(code), `${code} is there`);
      }
    });
  }
});
