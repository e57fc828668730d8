import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crowded, withHeader } from '../ide/shaders';
import { example } from '../support/compile';
import { duringVisit, type Workbench } from './workbench';

const dumpOf = (pass: string, count: number) => `${pass}\n${withHeader('a', crowded(count))}`;
const firstDump = `// nirls: max-regs=12\n${dumpOf('nir_lower_vars_to_explicit_types', 14)}`;
const passes = firstDump + dumpOf('nir_opt_peephole_select_and_more', 18);
const secondLine = firstDump.split('\n').length + 1;

describe('the views in VS Code', () => {
  let code: Workbench;
  const startWith = async (name: string) => {
    await code.command('View: Close All Editor Groups');
    await code.open(name);
    await code.command('View: Keep Editor');
    await code.status(/regs/).waitFor();
  };
  const files = {
    'passes.nir': passes,
    'motion.nir': example('code-motion'),
    'other.log': dumpOf('nir_first', 5) + dumpOf('nir_second', 14).replace('fmul', 'fadd'),
  };
  duringVisit(files, async (opened) => {
    code = opened;
    await code.lens(/Show\sspills/).waitFor();
  });

  it("shows a pass's change of the peak in a lens, and in the outline at its usual width", async () => {
    await code.goTo(secondLine);
    await code.lens(/peak\s15\s->\s19/).waitFor();
    await code.command('Explorer: Focus on Outline View');
    await code.page
      .locator('.outline-element .label-name', { hasText: /^peak 15 -> 19/ })
      .first()
      .waitFor();
    await code.screenshot('outline');
    await code.command('View: Toggle Primary Side Bar Visibility');
  });

  it('goes from the last spill of a shader to its first', async () => {
    await startWith('passes.nir');
    await code.goTo(secondLine - 2);
    await code.command('NIR: Go to Next Spill');
    await code.cursorAt('(?:\\d|1\\d)').waitFor();
  });

  it("resets the chart's zoom on request and for another shader, and marks where spills end", async () => {
    const reset = code.webview.locator('#reset');
    const zoom = async () => {
      await code.webview.locator('#pressure').hover();
      for (let notch = 0; notch < 5; notch++) await code.page.mouse.wheel(0, -240);
      await reset.waitFor();
    };
    await code.command('NIR: Show Pressure Chart');
    await code.webview.locator('#sweep[data-spills-end-at="15"]').waitFor();
    await code.tab('Pressure: passes.nir').waitFor();
    await zoom();
    await code.screenshot('zoom');
    await reset.click();
    await reset.waitFor({ state: 'hidden' });
    await zoom();
    await code.editor('passes.nir').click();
    await code.goTo(secondLine + 6);
    await code.webview.locator('#title', { hasText: 'peephole' }).waitFor();
    assert.ok(await reset.isHidden());
  });

  it('opens one listing, also when asked from the listing', async () => {
    await startWith('motion.nir');
    await code.command('NIR: Show Machine Code');
    await code.line('.nirasm', /motion\.nir/).click();
    await code.command('NIR: Show Machine Code');
    await code.page.waitForTimeout(1500);
    assert.equal(await code.tab('Machine code').count(), 1);
  });

  it('titles each pass diff by its own passes', async () => {
    await startWith('motion.nir');
    for (const pass of ['lower-alu', 'gcm']) {
      await code.command('NIR: Show Shader After a Pass');
      await code.quickInput.getByText('step 1', { exact: true }).waitFor();
      await code.pick(pass);
      await code.tab(`→ ${pass} (motion.nir)`).and(code.page.locator('.active')).waitFor();
    }
    await code.line('gcm.nir', /%scale\s=\sffma/).waitFor();
    await code.screenshot('second-pass');
  });

  it('asks which dump of a file to compare with, and marks the table when it goes stale', async () => {
    await startWith('passes.nir');
    await code.goTo(8);
    await code.command('NIR: Compare with Another Dump');
    await code.pick('A file…');
    await code.quickInput.locator('.monaco-list-row', { hasText: 'other.log' }).click();
    await code.quickInput.getByText('nir_first').waitFor();
    await code.pick('nir_second');
    await code.webview.locator('th', { hasText: /^After: other\.log, line \d\d/ }).waitFor();
    await code.line('after.nir', /%s0\s=\sfadd/).waitFor();
    await code.screenshot('compare-dumps');
    await code.webview.getByText('Diff of the machine code').click();
    await code.tab('Comparison of the machine code').waitFor();

    await code.tab(/^passes\.nir/).click();
    await code.goTo(8);
    await code.page.keyboard.insertText(' ');
    await code.webview.locator('.stale-note').waitFor();
    await code.screenshot('compare-stale');
    await code.command('File: Revert File');
  });

  it('reports no change since saved after a reload from disk', async () => {
    await startWith('motion.nir');
    writeFileSync(join(code.work, 'motion.nir'), crowded(30));
    await code.lens(/demand\s31/).waitFor();
    assert.equal(await code.lens(/since\ssaved/).count(), 0);
  });
});
