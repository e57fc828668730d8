/** Asks for a target, a budget, an allocator or switches. */
import * as vscode from 'vscode';
import type { Catalogue, Choices, ShaderFigures } from '../../server/src/lsp/extensions';

export type InForce = Pick<
  ShaderFigures['settings'],
  'target' | 'maxRegs' | 'fullBudget' | 'enabled'
> &
  Required<Pick<Choices, 'allocator'>>;

/** Undefined when the user backs out. A budget of 0 is the target's own. */
export type Picker = (catalogue: Catalogue, inForce: InForce) => Promise<Choices | undefined>;

async function pickOne<Name extends string>(
  title: string,
  options: readonly { name: Name; description: string }[],
  inForce: string,
): Promise<Name | undefined> {
  const items = options.map(({ name, description }) => ({
    label: name,
    description: name === inForce ? `${description} (current)` : description,
  }));
  return (await vscode.window.showQuickPick(items, { title }))?.label;
}

export const pickTarget: Picker = async ({ targets }, inForce) => {
  const target = await pickOne('Target', targets, inForce.target);
  return target === undefined ? undefined : { target };
};

export const pickAllocator: Picker = async ({ allocators, targets }, inForce) => {
  const own = targets.find(({ name }) => name === inForce.target)?.defaultAllocator;
  const byDefault = {
    name: 'default',
    description: `The target's own, which is ${own} on ${inForce.target}`,
  } as const;
  const allocator = await pickOne('Allocator', [byDefault, ...allocators], inForce.allocator);
  return allocator && { allocator };
};

export const pickBudget: Picker = async ({ targets }, { target, maxRegs, fullBudget }) => {
  const most = fullBudget ?? targets.find(({ name }) => name === target)?.registers ?? Infinity;
  const problemWith = (typed: string): string | null => {
    if (!/^\s*\d*\s*$/.test(typed)) return 'Expected a whole number.';
    return Number(typed) > most
      ? `At most ${most} registers are available here on ${target}.`
      : null;
  };
  const text = await vscode.window.showInputBox({
    title: 'Budget',
    prompt: `The most registers that the shader may use. Leave it empty for the target's own, ${most}.`,
    value: String(maxRegs ?? ''),
    validateInput: problemWith,
  });
  return text === undefined ? undefined : { maxRegs: Number(text) };
};

export const pickSwitches: Picker = async ({ switches }, { enabled }) => {
  const items = switches.map(({ name, help }) => ({
    label: name,
    description: help,
    picked: enabled.includes(name),
  }));
  const picked = await vscode.window.showQuickPick(items, { title: 'Switches', canPickMany: true });
  const on = picked?.map(({ label }) => label);
  return (
    on && {
      enable: on.filter((name) => !enabled.includes(name)),
      disable: enabled.filter((name) => !on.includes(name)),
    }
  );
};

interface SettingItem extends vscode.QuickPickItem {
  readonly pick: Picker;
}

/** Asks which setting to change, then what to. */
export function settingMenu(title: string, lastItems: readonly SettingItem[] = []): Picker {
  return async (catalogue, inForce) => {
    const items = [...settingItems(catalogue, inForce), ...lastItems];
    return (await vscode.window.showQuickPick(items, { title }))?.pick(catalogue, inForce);
  };
}

function settingItems(catalogue: Catalogue, inForce: InForce): SettingItem[] {
  const changed = catalogue.switches.filter(
    ({ name, onByDefault }) => inForce.enabled.includes(name) !== onByDefault,
  );
  const switches = changed
    .map(({ name, onByDefault }) => `${name} ${onByDefault ? 'off' : 'on'}`)
    .join(', ');
  return [
    { label: 'Target', description: inForce.target, pick: pickTarget },
    {
      label: 'Budget',
      description: inForce.maxRegs === null ? "the target's own" : `${inForce.maxRegs} registers`,
      pick: pickBudget,
    },
    { label: 'Allocator', description: inForce.allocator, pick: pickAllocator },
    { label: 'Switches', description: switches || 'the defaults', pick: pickSwitches },
  ];
}
