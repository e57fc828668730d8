// What the author of a shader does in real VS Code, in a workspace that starts untrusted.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { duringVisit, type Workbench } from './workbench';

const example = (name: string) => readFileSync(`examples/${name}`, 'utf8');

describe('GLSL in VS Code', () => {
  let code: Workbench;
  const files = {
    'blur.frag': example('blur.frag'),
    'colour.glsl': example('colour.glsl'),
    'histogram.comp': example('histogram.comp'),
    'gain.comp':
      '#version 450\n#include "gain.h"\nlayout(local_size_x = 64) in;\nvoid main() { float gain = GAIN; }\n',
    'gain.h': '#define GAIN 2.0\n',
    '.vscode/settings.json': JSON.stringify({
      'nirls.compiler': 'no-such-compiler',
      'nirls.plugins': ['faulty.mjs'],
    }),
    'faulty.mjs':
      "export default () => [{ name: 'faulty', run() { throw new Error('planted'); } }];",
    'fresnel.nir': example('fresnel.nir'),
    'fails.nir': example('spill.nir').replace('max-regs=12', 'target=navi21 max-regs=3'),
  };
  duringVisit(files, async (opened) => void (code = opened), true);
  const highlighted = (name: string) =>
    code.editor(name).locator('.view-overlays [class*="TextEditorDecorationType"]');

  async function hoverAt(line: number, column: number, expected: RegExp) {
    await code.goTo(line, column);
    await code.command('Show or Focus Hover');
    await code.page.locator('.monaco-hover', { hasText: expected }).first().waitFor();
  }

  it("shows figures, and does not run an untrusted workspace's compiler or plug-in", async () => {
    await code.status(/navi21 · \d+ regs · 6 waves/).waitFor();
    await code.lens(/navi21 · \d+ registers/).waitFor();
    await code.line('blur.frag', /texels:\s60\sregisters/).waitFor();
    await code.line('blur.frag', /peak,\sin\sthe\scall/).waitFor();
  });

  it('names the variables at the peak', async () => {
    await hoverAt(32, 26, /Peak demand[^]*texels\s*60/);
    await code.screenshot('glsl-peak');
    await code.page.keyboard.press('Escape');
  });

  it('does not offer to format GLSL', async () => {
    await code.command('Format Document');
    await code.page
      .getByText(/no formatter for 'glsl'/)
      .first()
      .waitFor();
    await code.page.keyboard.press('Escape');
  });

  it('applies a measured fix, and says what changed since the save', async () => {
    await code.goTo(24, 6);
    await code.command('Quick Fix');
    await code.page.locator('.action-widget', { hasText: /dont_unroll.*6 -> \d+ waves/ }).waitFor();
    await code.page.keyboard.press('Enter');
    await code.lens(/since saved: .*6 -> \d+ waves/).waitFor();
  });

  it('compares with the saved file', async () => {
    await code.command('Compare with Saved File');
    await code.webview.getByText('blur.frag as saved').waitFor();
    await code.screenshot('glsl-compare');
    await code.tab(/^Figures/).click({ button: 'middle' });
    await code.tab(/Comparison of the source/).click({ button: 'middle' });
    await code.open('blur.frag');
    await code.command('File: Revert File');
  });

  it('picks defines from the status bar', async () => {
    await code.status(/6 waves/).click();
    await code.pick('Defines');
    await code.quickInput.getByText('The shader tests RADIUS').waitFor();
    await code.answer('RADIUS=2');
    await code.status(/16 waves/).waitFor();
    await code.line('blur.frag', /texels:\s20\sregisters/).waitFor();
  });

  it("shows that shader's figures in the file that it includes", async () => {
    await code.open('colour.glsl');
    await code
      .lens(/figures of blur\.frag, the shader that was last in view: navi21.*16 waves/)
      .waitFor();
    await code.lens(/\d+ instructions \(\d+%\)/).waitFor();
    await code.screenshot('glsl-included');
  });

  for (const [command, view] of [
    ['Show Machine Code', 'code.nirasm'],
    ['Show Optimised NIR', 'NIR.nir'],
  ]) {
    it(`links its lines with what "${command}" shows`, async () => {
      await code.open('blur.frag');
      await code.command(command);
      await code.line(view, /blur\.frag,\snavi21/).waitFor();
      await code.goTo(26, 9);
      await highlighted(view).first().waitFor();
      await code.screenshot(`glsl-${view.split('.')[1]}`);
      await code.tab(view).click({ button: 'middle' });
    });
  }

  it('draws the chart', async () => {
    await code.command('Show Pressure Chart');
    await code.webview.locator('#pressure svg, #pressure canvas').first().waitFor();
    await code.webview.locator('#sweep svg, #sweep canvas').first().waitFor();
    await code.screenshot('glsl-chart');
    await code.tab(/^Pressure/).click({ button: 'middle' });
  });

  it('picks a specialisation constant and the wave size', async () => {
    await code.open('histogram.comp');
    await code.lens(/navi21/).waitFor();
    await code.status(/navi21/).click();
    await code.pick('Specialisation constants');
    await code.pick('id 0', '');
    await code.answer('8192');
    await code.line('histogram.comp', /nirls:\sspec=0=8192/).waitFor();
    await code.status(/navi21/).click();
    await code.pick('Wave size');
    await code.pick('32');
    await code.lens(/wave32/).waitFor();
  });

  it('counts unsaved edits of a header that VS Code takes for C++', async () => {
    await code.open('gain.comp');
    await code.lens(/navi21 · \d+ register/).waitFor();
    await code.open('gain.h');
    await code.goTo(1, 14);
    await code.page.keyboard.insertText('unknown + ');
    await code.status(/navi21 · invalid/).waitFor();
  });

  it('opens a module as NIR, changes its settings, and leads to its source', async () => {
    execFileSync('glslangValidator', ['-V', '-g', '-o', 'histogram.spv', 'histogram.comp'], {
      cwd: code.work,
    });
    await code.page.locator('.explorer-item', { hasText: 'histogram.spv' }).click();
    const shown = (text: RegExp) => code.page.locator('.view-line', { hasText: text }).first();
    await shown(/shader:\sMESA_SHADER_COMPUTE/).waitFor();
    await code.status(/navi21 · \d+ regs/).waitFor();
    await code.screenshot('spirv');
    await code.command('Change Allocator');
    await code.pick('gcra');
    await shown(/allocator=gcra/).waitFor();
    await shown(/\/\/\sat\s"histogram\.comp"/).click();
    await code.command('Go to Definition');
    await code.page.locator('.tab.active', { hasText: 'histogram.comp' }).waitFor();
  });

  it('reduces a shader that fails, into a new editor', async () => {
    await code.open('fails.nir');
    await code.status(/failed/).waitFor();
    await code.command('Go to Next Problem (Error, Warning, Info)');
    await code.command('Quick Fix');
    await code.page
      .locator('.action-widget .monaco-list-row', { hasText: 'Reduce to a small shader' })
      .click({ force: true });
    await code.page.locator('.tab.active', { hasText: 'Untitled' }).waitFor();
    await code.status(/navi21 · failed/).waitFor();
  });

  it("runs the workspace's compiler and plug-in once it is trusted", async () => {
    await code.command('Manage Workspace Trust');
    await code.page
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await code.open('blur.frag');
    await code.status(/navi21 · invalid/).waitFor();
    await code.open('fresnel.nir');
    await code.lens(/the compiler failed/).waitFor();
  });
});
