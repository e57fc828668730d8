/** GLSL as files: stages, includes, defines, messages and other compilers. */
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { translateEmbedded } from '../../server/src/host/sources/embedded-glslang';
import { nirls } from '../support/command';
import { compileOk, kernel, moduleOf, open, refusalOf, wordsWritten } from './support';

const empty = '#version 450\nvoid main() {}\n';

describe('GLSL', () => {
  const folder = mkdtempSync(join(tmpdir(), 'nirls-glsl-'));
  after(() => rmSync(folder, { recursive: true }));

  function write(files) {
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), contents);
    }
  }
  const openHere = (text, options = {}) => open(text, join(folder, 'main.comp'), options)[0];
  const valueOf = (declarations, options = {}) =>
    wordsWritten(openHere(kernel('outs[i] = VALUE;', declarations), options), 4, {}, [])[0];
  const run = (...args) => nirls(args, { cwd: folder });

  it('takes its stage from the flag, a comment, a pragma or its name, in that order', () => {
    const stageOf = (lines, file, stage) => open(`${empty}${lines}`, file, { stage })[0].stage;
    const pragma = '#pragma shader_stage(fragment)\n';
    assert.equal(stageOf('', 'a.vert.glsl'), 'vertex');
    assert.equal(stageOf(`/*\n${pragma}*/`, 'a.vert'), 'vertex');
    assert.equal(stageOf(pragma, 'a.vert'), 'fragment');
    assert.equal(stageOf(`${pragma}// nirls: stage=compute`, 'a.vert'), 'compute');
    assert.equal(stageOf(`${pragma}// nirls: stage=compute`, 'a.frag', 'vertex'), 'vertex');
    assert.match(refusalOf(open(empty, 'a.glsl')[0]).message, /stage is not known/);
    assert.match(refusalOf(open(empty, 'a.rgen')[0]).message, /Not supported: ray-tracing/);
  });

  it('gives the same result however the file was saved', () => {
    const text = `// é\n${readFileSync('examples/skinning.vert', 'utf8')}`;
    const listingOf = (contents) => compileOk(open(contents, 'a.VERT')[0]).result.listing;
    const forms = [
      `\ufeff${text}`,
      text.replaceAll('\n', '\r\n'),
      text.replaceAll('\n', '\r'),
      text.trimEnd(),
      Buffer.from(text, 'latin1'),
      Buffer.from(`\ufeff${text}`, 'utf16le'),
    ];
    for (const form of forms) assert.deepEqual(listingOf(form), listingOf(text));
  });

  it('skips comments of several lines, also inside a macro', () => {
    assert.equal(valueOf('/* Two\n#include "absent.h"\nlines. */ const uint VALUE = 7;'), 7);
    assert.equal(valueOf('#define VALUE /* a \\\n b */ 8 // c \\\n d'), 8);
    assert.equal(valueOf('#define VALUE 4 /* a\n b */ + 5\n/* c\n d */'), 9);
  });

  it('takes defines from comments, and from flags before those', () => {
    assert.equal(valueOf('// nirls: define=VALUE=3'), 3);
    assert.equal(valueOf('// nirls: define=VALUE=3', { defines: ['VALUE=4'] }), 4);
    assert.equal(valueOf('', { defines: ['VALUE'] }), 1);
  });

  it('looks for an include beside its file first, and with angle brackets only in the folders', () => {
    write({
      'value.h': '#define VALUE 1',
      'library/value.h': '#define VALUE 2',
      'library/outer.h': '#include "value.h"',
    });
    const options = { includeFolders: [join(folder, 'library')] };
    assert.equal(valueOf('#include "value.h"', options), 1);
    assert.equal(valueOf('#include <value.h>', options), 2);
    assert.equal(valueOf('#include "outer.h"', options), 2);
  });

  it('lets guarded files include each other, and names a cycle without a guard', () => {
    write({
      'one.h': '#pragma once\n#include "two.h"\nconst uint VALUE = 5;',
      'two.h': '#include "./one.h"',
      'loop.h': '#include "loop.h"',
    });
    assert.equal(valueOf('#include "one.h"\n#include "one.h"'), 5);
    assert.match(
      refusalOf(openHere(kernel('', '#include "loop.h"'))).message,
      /'loop.h' includes itself/,
    );
  });

  it('misses an include only where the preprocessor gets to it', () => {
    assert.equal(
      valueOf('#define VALUE 6\n#if 0\n#include "absent.h"\n#endif\n// #include "absent.h"'),
      6,
    );
    const { message, line } = refusalOf(
      openHere('#version 450\n\n#include "absent.h"\nvoid main() {}'),
    );
    assert.deepEqual([line, /cannot find 'absent.h'/.test(message)], [2, true]);
  });

  it('puts an error on its own file and line', () => {
    write({
      'broken.h': '\n\nfloat f() { return missing; }',
      'a.frag': '#version 450\n#include "broken.h"\nvoid main() {}',
    });
    const { status, stderr } = run('compile', 'a.frag', '-D', 'UNUSED');
    assert.equal(status, 1);
    assert.match(stderr, /^broken\.h:3:20: error.*'missing': undeclared identifier/m);
  });

  it('says when an installed glslang may take what the built-in one refuses', () => {
    const loose = '#version 450\nuniform float gain;\nvoid main() {}';
    assert.match(refusalOf(open(loose, 'a.frag')[0]).message, /--compiler glslang/);
    assert.match(
      refusalOf(
        open(empty.replace('\n', '\n#extension GL_EXT_spirv_intrinsics : require\n'), 'a.frag')[0],
      ).message,
      /--compiler glslang/,
    );
    const miscompiled = kernel(
      'kept = given;',
      'layout(binding = 2) uniform A { bool given[2][3]; }; layout(binding = 3) buffer B { bool kept[2][3]; };',
    );
    assert.match(refusalOf(openHere(miscompiled)).message, /malformed.*--compiler glslang/);
    assert.doesNotMatch(refusalOf(open(`${empty}}`, 'a.frag')[0]).message, /--compiler/);
  });

  it('stops the built-in compiler when it hangs, and can use it again', () => {
    const macros = Array.from({ length: 40 }, (_, at) => `#define M${at + 1} M${at} M${at}`);
    const { breakdown } = translateEmbedded(
      ['#version 450', '#define M0', ...macros, 'M40', 'void main() {}'].join('\n'),
      'vertex',
      0.2,
    );
    assert.match(breakdown!, /was stopped after/);
    compileOk(open(empty, 'a.vert')[0]);
  });

  it('goes through another compiler, whose arguments no shell reads', () => {
    write({
      'made.spv': moduleOf(kernel('outs[i] = 1;')),
      'a $(b).hlsl': 'first\nsecond',
      'compiler.cjs': `const fs = require('fs'), [mode, input, , output, define] = process.argv.slice(2);
        if (mode === 'crash') process.kill(process.pid, 'SIGSEGV');
        if (mode === 'refuse') console.error(input + ':2:1: error: no such type'), process.exit(1);
        if (fs.existsSync(input) && define === '-DN=1') fs.copyFileSync('made.spv', output);`,
    });
    const compile = (mode) =>
      run(
        'compile',
        'a $(b).hlsl',
        '--json',
        '-D',
        'N=1',
        '--compiler',
        `"${process.execPath}" compiler.cjs ${mode}`,
      ).records()[0];
    assert.equal(compile('work').status, 'ok');
    assert.deepEqual(
      compile('refuse').diagnostics.map(({ code, line, message }) => [code, line, message]),
      [['source', 2, 'no such type']],
    );
    assert.match(compile('crash').diagnostics[0].message, /crashed \(SIGSEGV\)/);
    assert.match(
      refusalOf(openHere(empty, { compiler: 'nirls-absent-compiler' })).message,
      /is not installed/,
    );
  });

  it('is found by stats only with --sources, and a module is known by its magic number', () => {
    write({
      'tree/a.vert': empty,
      'tree/b.spv': moduleOf(empty, 'fragment'),
      'tree/c.nir': '32 %a = undefined',
      'shader.bin': moduleOf(empty, 'vertex'),
    });
    const languagesOf = (...args) =>
      run('stats', '--json', ...args)
        .records()
        .map(({ language, target }) => `${language} ${target}`);
    assert.deepEqual(languagesOf('tree'), ['nir gm107']);
    assert.deepEqual(languagesOf('tree', '--sources'), [
      'glsl navi21',
      'spirv navi21',
      'nir gm107',
    ]);
    assert.deepEqual(languagesOf('shader.bin'), ['spirv navi21']);
  });

  it('is not rewritten by fmt', () => {
    write({ 'kept.vert': empty });
    const { status, stderr } = run('fmt', '--write', 'kept.vert');
    assert.deepEqual([status, /only NIR/.test(stderr)], [1, true]);
  });

  it('has demand by line, and a peak that names its variables', () => {
    const [{ lines, peak, stats }] = nirls(['compile', 'examples/blur.frag', '--json']).records();
    assert.equal(Math.max(...lines.map(({ demand }) => demand)), stats.demand);
    assert.deepEqual(
      [...new Set(lines.map(({ file }) => file))],
      ['examples/blur.frag', 'examples/colour.glsl'],
    );
    assert.equal(peak.live[0].name, 'texels');
    assert.equal(
      peak.live.reduce((sum, { registers }) => sum + registers, 0),
      stats.demand,
    );
  });
});
