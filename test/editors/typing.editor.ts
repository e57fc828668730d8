import assert from 'node:assert/strict';
import { duringVisit, type Workbench } from './workbench';

/** Most lines end in a word that is the start of another in the text, or of an operation's name. */
const shader = `// which of two, xyzw
32x4 %ab = @load_frag_coord
32x4 %a = fneg %ab
32x4 %b = fadd %ab, %a
32 %k = fmul %a.y, %b.x
32 %m = fmin %k, %b.w
32 %info = fmax %m, inf
32x4 %texel = tex %b.xy (coord), 0 (texture), 0 (sampler), 2D
1 %dark = flt %texel.x, %info
loop {
    if %dark {
        break
    } else {
        @demote
    }
}
@store_output (%m, 0) (base=0, wrmask=x, io location=FRAG_RESULT_DATA0)`;

describe('typing in VS Code', () => {
  let code: Workbench;
  const suggestions = () => code.page.locator('.suggest-widget.visible .monaco-list-row');
  duringVisit({ 'typed.nir': '32 %start = undefined\n' }, async (opened) => {
    code = opened;
    await code.lens(/registers/).waitFor();
    await code.command('View: Toggle Primary Side Bar Visibility');
  });

  it('gives the text that was typed, though Enter meets the list of suggestions', async () => {
    const { keyboard } = code.page;
    await code.editor('typed.nir').click();
    await keyboard.press('Control+a');
    let lists = 0;
    for (const line of shader.split('\n')) {
      await keyboard.type(line.trim(), { delay: 25 });
      // The editor has closed the brace, which the text does itself further down.
      if (line.endsWith('{')) await keyboard.press('Delete');
      lists += await suggestions()
        .first()
        .waitFor({ timeout: 1500 })
        .then(
          () => 1,
          () => 0,
        );
      await keyboard.press('Enter', { delay: 300 });
    }
    assert.equal((await code.saved('typed.nir')).trimEnd(), shader);
    assert.ok(lists >= 4, `only ${lists} lines ended with a list open`);
    await code.screenshot('typed');
  });

  it('offers indices in their list, and no value after base=', async () => {
    const { keyboard } = code.page;
    await keyboard.type('@store_output (%m, 0) (', { delay: 25 });
    // On a busy machine the list for an earlier word may still be on its way, and would be kept.
    await code.page.waitForTimeout(1500);
    await keyboard.type('ba', { delay: 25 });
    await keyboard.press('Escape');
    await keyboard.press('Control+Space');
    await suggestions().filter({ hasText: 'base=' }).waitFor();
    await code.screenshot('indices');
    await keyboard.type('se=', { delay: 25 });
    await code.page.waitForTimeout(1500);
    assert.equal(await suggestions().count(), 0);
    await code.command('File: Revert File');
  });

  it('puts the error of a missing brace on its if', async () => {
    await code.goTo(15);
    await code.command('Delete Line');
    await code.goTo(1);
    await code.command('Go to Next Problem (Error');
    await code.page.locator('.marker-widget', { hasText: "this if has no '}'" }).waitFor();
    await code.cursorAt(11).waitFor();
    await code.screenshot('missing-brace');
    await code.page.keyboard.press('Escape');
    await code.command('File: Revert File');
  });

  it('keeps the chart and the listing, marked as stale, while a line is half typed', async () => {
    await code.command('NIR: Show Pressure Chart');
    await code.webview.locator('#title', { hasText: 'typed.nir' }).waitFor();
    const sweep = code.webview.locator('#sweep:not([data-points="0"])');
    await sweep.waitFor();
    await code.goTo(6);
    await code.page.keyboard.type('32 %half = fadd %k,\n');
    await code.webview.locator('#stale').waitFor();
    await sweep.waitFor();
    assert.notEqual(await code.webview.locator('#pressure').getAttribute('data-peak'), '');
    await code.screenshot('stale-chart');
    await code.command('File: Revert File');
    await code.webview.locator('#stale').waitFor({ state: 'hidden' });

    await code.command('NIR: Show Machine Code');
    await code.line('.nirasm', /typed\.nir/).waitFor();
    await code.goTo(6);
    await code.page.keyboard.type('32 %half = fadd %k,\n');
    await code.line('.nirasm', /Stale/).waitFor();
    await code.line('.nirasm', /TEXS/).waitFor();
    await code.screenshot('stale-listing');
    await code.command('File: Revert File');
    await code.line('.nirasm', /Stale/).waitFor({ state: 'detached' });
  });
});
