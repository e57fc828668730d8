// NVIDIA's disassembler must read every word of our Maxwell binaries as our listing does.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compileKeepingState } from '../../server/src/compile/compile';
import type { Settings } from '../../server/src/compile/options';
import { parseDocument } from '../../server/src/front/text/document';
import { addressOf } from '../../server/src/targets/nvidia/maxwell/encode';
import { shadersIn } from './corpus';

function disassemble(binary: Buffer) {
  const folder = mkdtempSync(join(tmpdir(), 'nirls-'));
  try {
    writeFileSync(join(folder, 'code.bin'), binary);
    const text = execFileSync(
      process.env.NVDISASM ?? 'nvdisasm',
      ['-b', 'SM50', '-novliw', join(folder, 'code.bin')],
      { encoding: 'utf8', maxBuffer: 2 ** 30 },
    );
    return new Map(
      [...text.matchAll(/\/\*([0-9a-f]+)\*\/\s+([^;\n]*);/g)].map(([, address, line]) => [
        parseInt(address, 16),
        line,
      ]),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A run of the disassembler is slow to start, so all shaders go into one file. */
function findDisagreements(shaders: ReturnType<typeof shadersIn>, overrides: Settings) {
  const binaries: Uint8Array[] = [];
  const expected: { file: string; address: number; text: string }[] = [];
  let base = 0;
  for (const { file, syntax } of shaders) {
    const { result, compilation } = compileKeepingState(syntax, {
      overrides: { ...overrides, target: 'gm107' },
      binary: true,
      depth: 'figures',
    });
    assert.ok(
      result.binary && compilation?.code,
      `${file}: ${result.status} ${result.diagnostics.at(-1)?.message}`,
    );
    const { code, settings } = compilation;
    assert.equal(result.binary.length, Math.ceil(code.bytes / 32) * 32, file);
    assert.equal(code.instructions.length, code.instructionCount, file);
    const label = (index: number) => `0x${(base + addressOf(index)).toString(16)}`;
    code.instructions.forEach((instruction, index) =>
      expected.push({
        file,
        address: base + addressOf(index),
        text: settings.target.format(instruction, code, label),
      }),
    );
    binaries.push(result.binary);
    base += result.binary.length;
  }
  const decoded = disassemble(Buffer.concat(binaries));
  const squeezed = (text = '') => text.replace(/\s/g, '');
  const differing = expected.filter(
    ({ address, text }) => squeezed(decoded.get(address)) !== squeezed(text),
  );
  const byMnemonic = new Map(
    differing.map(({ file, address, text }) => [
      /[A-Z]{2}\S*/.exec(text)?.[0],
      `${file}: ${text}  <>  ${decoded.get(address)}`,
    ]),
  );
  return [...byMnemonic.values()];
}

describe('nvdisasm agrees with the listing', () => {
  it('on nouveau', () => assert.deepEqual(findDisagreements(shadersIn('nouveau'), {}), []));
  it('on nouveau, with spills and the SSA allocator', () =>
    assert.deepEqual(
      findDisagreements(shadersIn('nouveau'), { allocator: 'ssa', maxRegisters: 24 }),
      [],
    ));
  it('on the other forms and the execution cases', () =>
    assert.deepEqual(findDisagreements([...shadersIn('forms'), ...shadersIn('exec')], {}), []));
  it('on instructions that the corpus lacks', () => {
    const { shaders } = parseDocument(readFileSync('test/nvidia/rare-instructions.nir', 'utf8'));
    assert.deepEqual(
      findDisagreements(
        shaders.map((syntax) => ({ file: syntax.name, syntax })),
        {},
      ),
      [],
    );
  });
});
