import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { compileShader } from '../../server/src/compile/compile';
import type { Settings } from '../../server/src/compile/options';
import { parseDocument } from '../../server/src/front/text/document';
import { samples } from '../amd/samples';
import { shadersIn } from './corpus';

/** Assembles a listing, and returns the size of each instruction. */
function assemble(listing: string, wave32: boolean) {
  const features = wave32
    ? '+wavefrontsize32,-wavefrontsize64'
    : '+wavefrontsize64,-wavefrontsize32';
  const { error, stdout, stderr } = spawnSync(
    process.env.LLVM_MC ?? 'llvm-mc',
    ['-triple=amdgcn', '-mcpu=gfx1030', `-mattr=${features}`, '-show-encoding'],
    { input: listing, encoding: 'utf8', maxBuffer: 2 ** 28 },
  );
  assert.ifError(error);
  assert.equal(stderr.slice(0, 1000), '');
  return [...stdout.matchAll(/encoding: \[(.*)\]/g)].map(([, bytes]) => bytes.split(',').length);
}

function check(name: string, syntax, overrides: Settings) {
  const { status, listing, stats } = compileShader(syntax, {
    overrides: { target: 'navi21', ...overrides },
    listing: true,
    depth: 'figures',
  });
  assert.equal(status, 'ok', name);
  const sizes = assemble(listing!.map(({ text }) => `${text}\n`).join(''), stats!.waveSize === 32);
  assert.deepEqual(
    { inst: stats!.inst, bytes: stats!.bytes },
    { inst: sizes.length, bytes: sizes.reduce((sum, size) => sum + size) },
    name,
  );
}

const variants: Record<string, Settings> = {
  'as the driver would': {},
  'wave32, spilling': { enable: ['wave32'], maxRegisters: 24, allocator: 'gcra' },
};

describe('llvm-mc', () => {
  for (const [variant, settings] of Object.entries(variants)) {
    it(`takes the listings of RADV's dumps, at the sizes that we count: ${variant}`, () => {
      for (const { file, syntax } of ['navi21', 'vulkan-nir'].flatMap(shadersIn)) {
        check(file, syntax, settings);
      }
    });

    it(`takes the instructions that those dumps lack: ${variant}`, () => {
      for (const [name, text] of Object.entries(samples)) {
        check(name, parseDocument(text).shaders[0], settings);
      }
    });
  }

  it('refuses an instruction that overloads the constant bus', () => {
    assert.throws(() => assemble('v_fma_f32 v0, s0, s1, s2\n', false), /constant bus/);
  });
});
