/** Asks for a target, a budget, an allocator, switches or a wave size, and for GLSL's defines and constants. */
import * as vscode from 'vscode';
import type { Catalogue, Choices, ShaderFigures } from '../../server/src/lsp/extensions';
import { withoutIcons } from './shader-documents';

export type InForce = Pick<
  ShaderFigures['settings'],
  'target' | 'maxRegs' | 'fullBudget' | 'enabled' | 'enabledByDefault'
> &
  Required<Pick<Choices, 'allocator'>> &
  Pick<ShaderFigures, 'glsl'> & { waveSize?: number };

export function inForceFor({ settings, glsl, stats }: ShaderFigures): InForce {
  return { ...settings, glsl, waveSize: stats?.waveSize };
}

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
  const byDefault = {
    name: 'default',
    description: 'gm107 for NIR, and navi21 for GLSL and SPIR-V',
  };
  const target = await pickOne('Target', [...targets, byDefault], inForce.target);
  return target === undefined ? undefined : { target };
};

export const pickAllocator: Picker = async ({ allocators, targets }, inForce) => {
  const own = targets.find(({ name }) => name === inForce.target)?.defaultAllocator;
  const byDefault = {
    name: 'default',
    description: own
      ? `The target's own, which is ${own} on ${inForce.target}`
      : "The target's own",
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
    prompt: `The most registers that the shader may use. Leave it empty for the target's own${most < Infinity ? `, ${most}` : ''}.`,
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

const pickWaveSize: Picker = async (_, { waveSize }) => {
  const sizes = ['32', '64'].map((name) => ({ name, description: 'lanes a wave' }));
  const size = await pickOne('Wave size', sizes, String(waveSize));
  return size === undefined ? undefined : { [size === '32' ? 'enable' : 'disable']: ['wave32'] };
};

/** A longer list would push the box off the screen. */
const mostMacrosNamed = 12;

const pickDefines: Picker = async (_, { glsl }) => {
  const { defines, macros } = glsl!;
  const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);
  const tested =
    macros.slice(0, mostMacrosNamed).join(', ') +
    (macros.length > mostMacrosNamed ? ' and more' : '');
  const text = await vscode.window.showInputBox({
    title: 'Defines',
    prompt: `NAME or NAME=VALUE, with spaces between.${tested && ` The shader tests ${tested}.`}`,
    value: defines.join(' '),
    validateInput: (typed) =>
      wordsOf(typed).every((word) => /^[A-Za-z_]\w*(=\S*)?$/.test(word))
        ? null
        : 'Expected NAME or NAME=VALUE.',
  });
  return text === undefined ? undefined : { defines: wordsOf(text) };
};

const pickConstant: Picker = async (_, { glsl }) => {
  const { constants } = glsl!;
  const items = constants.map((constant) => ({
    label: constant.name || `constant ${constant.id}`,
    description: `id ${constant.id}: ${constant.value ?? "the shader's own value"}`,
    constant,
  }));
  const picked = await vscode.window.showQuickPick(items, { title: 'Specialisation constants' });
  const value =
    picked &&
    (await vscode.window.showInputBox({
      title: picked.label,
      prompt: "Leave it empty for the shader's own value.",
      value: picked.constant.value ?? '',
      validateInput: (typed) =>
        /^\s*[\w.+-]*\s*$/.test(typed) ? null : 'Expected a number, true or false.',
    }));
  if (value === undefined) return undefined;
  const values = constants.map((each) => [
    each.id,
    each === picked!.constant ? value.trim() : each.value,
  ]);
  return { specializations: values.filter(([, set]) => set).map(([id, set]) => `${id}=${set}`) };
};

interface SettingItem extends vscode.QuickPickItem {
  readonly pick: Picker;
}

/** Asks which setting to change, then what to. */
export function settingMenu(title: string, lastItems: readonly SettingItem[] = []): Picker {
  return async (catalogue, inForce) => {
    const items = [...shaderItems(inForce), ...settingItems(catalogue, inForce), ...lastItems];
    return (await vscode.window.showQuickPick(items, { title }))?.pick(catalogue, inForce);
  };
}

function shaderItems({ glsl, waveSize }: InForce): SettingItem[] {
  const set = glsl?.constants
    .filter(({ value }) => value !== null)
    .map(({ id, name, value }) => `${name || id}=${value}`);
  return [
    glsl && {
      label: 'Defines',
      description: withoutIcons(glsl.defines.join(' ')) || 'none in this file',
      pick: pickDefines,
    },
    glsl?.constants.length && {
      label: 'Specialisation constants',
      description: withoutIcons(set!.join(' ')) || "the shader's own",
      pick: pickConstant,
    },
    waveSize && { label: 'Wave size', description: String(waveSize), pick: pickWaveSize },
  ].filter((item) => typeof item === 'object');
}

function settingItems(catalogue: Catalogue, inForce: InForce): SettingItem[] {
  const isOn = (name: string): boolean => inForce.enabled.includes(name);
  const switches = catalogue.switches
    .filter(({ name }) => isOn(name) !== inForce.enabledByDefault.includes(name))
    .map(({ name }) => `${name} ${isOn(name) ? 'on' : 'off'}`)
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
