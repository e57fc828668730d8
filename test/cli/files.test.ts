import assert from 'node:assert/strict';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import manifest from '../../package.json';
import { withHeader } from '../ide/shaders';
import { nirls } from '../support/command';
import { example } from '../support/compile';
import { lines } from '../support/lines';

const spill = example('spill');
const untidy = `loop{\n${lines(900, () => '@demote')}\n}\n`;
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

/** Root reads any folder, unless it gives that power up. */
const withoutPrivilege =
  process.getuid?.() === 0 ? 'setpriv --bounding-set=-dac_override,-dac_read_search "$@"' : '"$@"';

describe('files', () => {
  let cwd;
  const path = (name) => join(cwd, name);
  const write = (name, contents) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), contents);
  };
  const namesIn = (stdout) => stdout.match(/^.*(?= - type)/gm);
  beforeEach(() => (cwd = mkdtempSync(join(tmpdir(), 'nirls-files-'))));
  afterEach(() => rmSync(cwd, { recursive: true }));

  it('stay whole when a write fails', () => {
    write('a.nir', untidy);
    for (const args of [
      ['fmt', '--write', 'a.nir'],
      ['compile', '-', '--chart', 'a.nir'],
    ]) {
      const { status, stderr } = nirls(args, { cwd, input: spill, shell: 'ulimit -f 2; "$@"' });
      assert.match(stderr, /nirls: cannot write a\.nir: file too large\n$/);
      assert.equal(status, 2);
      assert.equal(readFileSync(path('a.nir'), 'utf8'), untidy);
      assert.deepEqual(readdirSync(cwd), ['a.nir']);
    }
  });

  it('keep their mode and their link when they are rewritten', () => {
    write('real.nir', untidy);
    chmodSync(path('real.nir'), 0o660);
    symlinkSync('real.nir', path('link.nir'));
    assert.equal(nirls(['fmt', '--write', 'link.nir'], { cwd }).status, 0);
    assert.ok(lstatSync(path('link.nir')).isSymbolicLink());
    assert.equal(statSync(path('real.nir')).mode & 0o777, 0o660);
    assert.match(readFileSync(path('real.nir'), 'utf8'), /^loop \{\n {4}@demote[^]*\n\}\n$/);
  });

  it('are not replaced when they are read-only, or a pipe', () => {
    write('a.nir', untidy);
    chmodSync(path('a.nir'), 0o444);
    const { stderr } = nirls(['fmt', '--write', 'a.nir'], { cwd, shell: withoutPrivilege });
    assert.match(stderr, /cannot write a\.nir: permission denied/);
    const shell = 'mkfifo pipe; timeout 20 cat pipe > got.svg & "$@"; wait';
    nirls(['compile', '-', '--chart', 'pipe'], { cwd, input: spill, shell });
    assert.ok(statSync(path('pipe')).isFIFO());
    assert.match(readFileSync(path('got.svg'), 'utf8'), /^<svg/);
  });

  it('are read in UTF-16, as PowerShell writes them', () => {
    write('a.nir', spill);
    const { stdout } = nirls(['stats', 'a.nir'], { cwd });
    for (const encode of [utf16, (text) => utf16(text).swap16()]) {
      write('a.nir', encode(spill));
      assert.equal(nirls(['stats', 'a.nir'], { cwd }).stdout, stdout);
      write('run.txt', encode(stdout.replaceAll('\n', '\r\n')));
      assert.match(nirls(['report', 'run.txt', 'run.txt'], { cwd }).stdout, /^total gpr in/m);
      write('a.nir', encode('loop{\nbreak // é\n}'));
      nirls(['fmt', '--write', 'a.nir'], { cwd });
      assert.deepEqual(readFileSync(path('a.nir')), encode('loop {\n    break // é\n}'));
    }
  });

  it('are found past a folder that cannot be read, which is named', () => {
    for (const name of ['a.nir', 'closed/b.nir', 'open/c.nir']) write(`tree/${name}`, spill);
    chmodSync(path('tree/closed'), 0);
    const { status, stdout, stderr } = nirls(['stats', 'tree', '-q'], {
      cwd,
      shell: withoutPrivilege,
    });
    chmodSync(path('tree/closed'), 0o700);
    assert.deepEqual(namesIn(stdout), ['tree/a.nir', 'tree/open/c.nir']);
    assert.deepEqual([status, stderr], [2, 'nirls: cannot read tree/closed: permission denied\n']);
  });

  it('are found through linked folders, also where links form a circle', () => {
    write('tree/a.nir', spill);
    write('elsewhere/b.nir', spill);
    symlinkSync('../elsewhere', path('tree/linked'));
    symlinkSync('../tree', path('elsewhere/back'));
    const { status, stdout } = nirls(['stats', 'tree', '-q'], { cwd });
    assert.deepEqual([status, namesIn(stdout)], [0, ['tree/a.nir', 'tree/linked/b.nir']]);
  });

  it('cannot act on the terminal through their names', () => {
    const name = 'a\x1b]0;title\x07\x9b2J\n.nir';
    write(`tree/${name}`, spill);
    write(`tree/empty${name}`, '');
    for (const args of [
      ['stats', 'tree'],
      ['stats', 'tree', '--json'],
      ['compile', `tree/${name}`],
      ['stats', `--${name}`],
    ]) {
      const { stdout, stderr } = nirls(args, { cwd });
      assert.doesNotMatch(stdout + stderr, /[^\P{Cc}\n]/u);
    }
    assert.equal(nirls(['stats', 'tree', '--json'], { cwd }).records()[0].file, `tree/${name}`);
  });

  it('get a chart that is well-formed whatever the shader is called', () => {
    nirls(['compile', '-', '--chart', 'a.svg'], {
      cwd,
      input: withHeader('a\uFFFFb\uFFFE', '@demote'),
    });
    assert.match(readFileSync(path('a.svg'), 'utf8'), />a\uFFFDb\uFFFD on gm107/);
  });

  it('cost one message when the disk under standard output is full', () => {
    for (const shell of ['"$@" > /dev/full', 'ulimit -f 2; "$@" > out.txt']) {
      const { status, stderr } = nirls(['fmt', '-'], { cwd, input: untidy, shell });
      assert.match(stderr, /^nirls: cannot write standard output: [a-z ]+\n$/);
      assert.equal(status, 2);
    }
  });

  it('need not lie on a disk for the extension', () => {
    assert.equal(manifest.capabilities.virtualWorkspaces, true);
  });
});
