// The whole server's memory while a large shader is edited.
import assert from 'node:assert/strict';
import { median } from 'simple-statistics';
import { openEditor } from './editor';
import { generateShader } from './shaders';
import { printRow } from './table';

const instructions = 20_000;
const allowedMebibytes = 300;

async function measureEditing() {
  const editor = await openEditor(generateShader(instructions));
  const sizes: number[] = [];
  while (sizes.length < 1000) {
    await editor.toInlays();
    sizes.push(editor.residentMebibytes());
  }
  const figure = 'Most resident memory over 1,000 edits, 20,000 instructions';
  printRow(figure, editor.peakMebibytes(), allowedMebibytes, 'MiB', 1);
  editor.close();
  printRow(
    'Its median in the last 200 edits, against edits 100 to 300',
    median(sizes.slice(-200)),
    median(sizes.slice(100, 300)),
    'MiB',
    1.1,
  );
}

/** Views compile on a second thread, as fixes do. */
async function measureViews() {
  const editor = await openEditor(generateShader(instructions));
  for (let round = 0; round < 10; round++) {
    for (const [view, params] of [
      ['listing'],
      ['budgetSweep'],
      ['passDump', { step: 1 }],
    ] as const) {
      for (let edit = 0; edit < 5; edit++) await editor.toInlays();
      assert.ok(await editor.view(view, params));
    }
  }
  printRow(
    'The same with views between the edits',
    editor.peakMebibytes(),
    allowedMebibytes,
    'MiB',
    1,
  );
  editor.close();
}

export async function measureMemory() {
  await measureEditing();
  await measureViews();
}
