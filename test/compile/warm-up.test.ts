import { warmUpText } from '../../server/src/host/warm-up';
import { targets } from '../../server/src/targets';
import { compileText } from '../support/compile';

describe('the shader that a compile thread warms up with', () => {
  for (const { name: target } of targets) {
    it(`passes through the whole compiler on ${target}`, () => {
      for (const allocator of ['gcra', 'ssa']) {
        compileText(warmUpText, { target, allocator, maxRegisters: 8 });
      }
    });
  }
});
