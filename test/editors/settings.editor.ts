import assert from 'node:assert/strict';
import { branching } from '../ide/shaders';
import { duringVisit, type Workbench } from './workbench';

describe('settings in VS Code', () => {
  let code: Workbench;
  const comment = (text: RegExp) => code.line('log.nir', text);
  const ownSettings = () =>
    Object.keys(code.userSettings()).filter((key) => key.startsWith('nirls'));
  const pickInMenu = async (...choices: string[]) => {
    await code.status(/regs/).click();
    for (const choice of choices) await code.pick(choice);
  };
  duringVisit({ 'log.nir': branching + branching, 'notes.md': '# Notes\n' }, async (opened) => {
    code = opened;
    await code.status(/gm107/).waitFor();
    await code.command('View: Toggle Primary Side Bar Visibility');
  });

  it("writes a pick to the shader's comment alone, where undo takes it back", async () => {
    await code.goTo(4);
    await code.page.keyboard.insertText('// pasted');
    await code.status(/regs/).click();
    await code.quickInput.getByText('For all files').waitFor();
    await code.screenshot('settings-menu');
    await code.pick('Target');
    await code.pick('gk104');
    await code.status(/gk104/).waitFor();
    for (const target of [/^gk104/, /^gm107/]) await code.lens(target).waitFor();
    await code.screenshot('pick-in-log');
    assert.deepEqual(ownSettings(), []);
    await code.page.keyboard.press('Control+z');
    await comment(/nirls:/).waitFor({ state: 'detached' });
    await comment(/pasted/).waitFor();
  });

  it('has a way back to the default allocator', async () => {
    await pickInMenu('Allocator', 'ssa');
    await comment(/allocator=ssa/).waitFor();
    await pickInMenu('Allocator', 'default');
    await comment(/nirls:/).waitFor({ state: 'detached' });
  });

  it('refuses a budget that the chip does not have, and takes an empty one for its own', async () => {
    await pickInMenu('Budget');
    await code.quickInput.getByText('The most registers').waitFor();
    await code.answer('300');
    await code.quickInput.getByText('At most 255 registers').waitFor();
    await code.screenshot('budget');
    await code.answer('32');
    await comment(/max-regs=32/).waitFor();
    await pickInMenu('Budget');
    await code.quickInput.getByText('The most registers').waitFor();
    await code.answer('');
    await comment(/nirls:/).waitFor({ state: 'detached' });
  });

  it('changes the settings for all files only when asked to, and says so', async () => {
    await pickInMenu('For all files');
    await code.quickInput.getByText('Compile all files with').waitFor();
    await code.pick('Target');
    await code.pick('gk110');
    await code.toast('for all files').waitFor();
    await code.status(/gk110/).waitFor();
    assert.deepEqual(ownSettings(), ['nirls.target']);
    assert.equal(await comment(/nirls:/).count(), 0);
  });

  it('leaves a hidden shader alone, and says that none is in view', async () => {
    await code.open('notes.md');
    await code.command('NIR: Change Budget');
    await code.toast('No shader is in view').waitFor();
    await code.command('Notifications: Clear All Notifications');
    await code.open('log.nir');
    await code.command('File: Revert File');
    await code.command('View: Close All Editor Groups');
  });

  it('keeps the walkthrough in sight beside its example and its chart', async () => {
    const step = async (title: string, button: string) => {
      await code.page.locator('.getting-started-step', { hasText: title }).click();
      await code.page.locator('.getting-started-step .monaco-button', { hasText: button }).click();
    };
    await code.command('Welcome: Open Walkthrough');
    await code.pick('Get started with NIR');
    await step('Change the budget', 'Change Budget');
    await code.toast('No shader is in view').waitFor();
    await step('Open an example', 'Open Example');
    await code.lens(/Show\sspills/).waitFor();
    await step('Look at the pressure', 'Show Pressure Chart');
    await code.tab('Pressure: Untitled').waitFor();
    assert.equal(await code.page.locator('.editor-group-container').count(), 3);
    await code.page.waitForTimeout(3000);
    await code.screenshot('walkthrough');
  });
});
