import assert from 'node:assert/strict';
import { compileShader } from '../../server/src/compile/compile';
import { nouveauBaseline, shadersIn } from './corpus';
import { allocators, checkFolder } from './verify';

describe('gm107', () => {
  for (const allocator of allocators) {
    checkFolder('nouveau', { target: 'gm107', allocator }, { runs: true });
    checkFolder('nouveau', { target: 'gm107', allocator, maxRegisters: 24 }, { runs: true });
  }
  checkFolder(
    'nouveau',
    { target: 'gm107', allocator: 'ssa', enable: ['schedule'] },
    { runs: true },
  );
  checkFolder('forms', { target: 'gm107' }, { runs: true });

  it('has as many scalar lookups as nouveau in every shader', () => {
    const baseline = nouveauBaseline('gm107');
    const differing = shadersIn('nouveau').flatMap(({ file, syntax }) => {
      const { failed, texs, tlds, tld4s } = baseline.get(file)!;
      const ours = compileShader(syntax, { depth: 'figures' }).textures.filter(
        ({ scalar }) => scalar,
      ).length;
      const theirs = Number(texs) + Number(tlds) + Number(tld4s);
      return failed !== 'no' || ours === theirs ? [] : `${file}: ${ours} against ${theirs}`;
    });
    assert.deepEqual(differing, []);
  });
});
