/**
 * What a build of nirls offers to programs, as a list of plain facts. `record.ts` saves the list of a release, and
 * the test demands each of its facts from today's build. Figures are left out, since a release may correct them.
 */
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Client } from '../lsp/client';

/** `root` is a built checkout, and `stored` the folder of what users could have saved with the release. */
export async function observe(root: string, stored: string): Promise<string[]> {
  const facts = await Promise.all([commandLine(root, stored), protocol(root, stored)]);
  return [...new Set([...facts.flat(), ...manifest(root)])].sort();
}

/** The type at each path. A null says only that the field is there. */
function shapeOf(path: string, value: unknown): string[] {
  if (Array.isArray(value)) {
    return [`${path}: array`, ...value.flatMap((each) => shapeOf(`${path}[]`, each))];
  }
  if (value === null) return [path];
  if (typeof value !== 'object') return [path, `${path}: ${typeof value}`];
  return [path, ...Object.entries(value).flatMap(([key, each]) => shapeOf(`${path}.${key}`, each))];
}

const linesOf = (text: string) => text.split('\n').filter(Boolean);

/** The calls share a folder, and run in the order of their file. */
async function commandLine(root: string, stored: string): Promise<string[]> {
  const cwd = mkdtempSync(join(tmpdir(), 'nirls-release-'));
  cpSync(stored, cwd, { recursive: true });
  const facts: string[] = [];
  for (const [index, call] of linesOf(readFileSync(join(stored, 'calls.txt'), 'utf8')).entries()) {
    const { status, stdout } = await new Promise<{ status; stdout: string }>((settle) =>
      execFile(
        process.execPath,
        [resolve(root, 'dist/nirls.js'), ...call.split(' ')],
        { cwd },
        (error, stdout) => settle({ status: error?.code ?? 0, stdout }),
      ),
    );
    facts.push(
      `nirls ${call}: exits with ${status}`,
      ...outputFacts(`call ${index + 1}`, call, stdout),
    );
  }
  facts.push(
    ...readdirSync(cwd)
      .filter((name) => name.startsWith('written'))
      .map((name) => `a call writes ${name}`),
  );
  rmSync(cwd, { recursive: true });
  return facts;
}

function outputFacts(label: string, call: string, output: string): string[] {
  const [command] = call.split(' ');
  if (call.endsWith('--help')) {
    return output.match(/(?<=^ {2}(-\w, )?)--?[\w-]+/gm)!.map((flag) => `${command} has ${flag}`);
  }
  if (command === 'stats' && !call.includes('--json')) {
    return linesOf(output).flatMap((line) => {
      const [name, fields] = line.split(' - ');
      const keys = fields.split(', ').map((field) => field.split(':')[0]);
      // Scripts for nouveau's lines rely on the order of the first six.
      return [
        `${label}: ${name} starts with ${keys.slice(0, 6).join()}`,
        ...keys.map((key) => `a line of stats has ${key}`),
      ];
    });
  }
  if (command === 'run') return shapeOf(`${label}: JSON`, JSON.parse(output));
  if (!call.includes('--json')) return output ? [`${label}: prints text`] : [];
  const records = linesOf(output).map((line) => JSON.parse(line));
  return records.flatMap((record) => [
    ...shapeOf(`${command} JSON`, record),
    `${label}: ${record.file} #${record.index} is ${record.status} on ${record.target} with ${record.allocator}`,
    ...record.diagnostics
      .filter(({ severity }) => severity === 'error')
      .map(({ code }) => `${label}: ${record.file} gets ${code}`),
  ]);
}

async function protocol(root: string, stored: string): Promise<string[]> {
  const client = await new Client({
    folder: resolve(root, 'dist'),
    initializationOptions: { showsLocations: true },
  }).start();
  const text = readFileSync(join(stored, 'examples/spill.nir'), 'utf8');
  const editor = client.open(text);
  const shader = { uri: editor.uri, line: 0 };
  const requests = {
    figures: {},
    catalogue: {},
    chart: {},
    budgetSweep: {},
    marks: {},
    listing: {},
    passes: {},
    passDump: { step: 1 },
    settingsEdit: { change: { target: 'gk104', maxRegs: null, enable: ['schedule'] } },
    compare: { left: shader, right: { text, choices: { allocator: 'ssa', maxRegs: 0 } } },
    looksLikeNir: { text },
  };
  await client.notify('nirls/visibleRanges', {
    uri: editor.uri,
    ranges: [{ firstLine: 0, lastLine: 9 }],
  });
  const facts = Object.keys(client.serverCapabilities).map((name) => `capability ${name}`);
  for (const [name, params] of Object.entries(requests)) {
    facts.push(...shapeOf(`nirls/${name}`, await editor.view(name, params)));
  }
  for (const command of ['nirls.showSpills', 'nirls.goToPeak']) {
    facts.push(
      ...shapeOf(
        command,
        await client.request('workspace/executeCommand', { command, arguments: [shader] }),
      ),
    );
  }
  facts.push(...shapeOf('nirls/figuresChanged', await client.awaited('nirls/figuresChanged')));
  for (const [kind, entries] of Object.entries(
    await editor.view<Record<string, { name?: string }[]>>('catalogue'),
  )) {
    facts.push(...entries.map((entry) => `${kind} has ${entry.name ?? entry}`));
  }
  facts.push(...(await settingFacts(client)));
  await client.stop();
  return facts;
}

async function settingFacts(client: Client): Promise<string[]> {
  const editor = client.open(
    '32 %a = @load_input (0) (base=0)\n@store_output (%a, 0) (wrmask=x, io location=FRAG_RESULT_DATA0)\n',
  );
  const describe = async () => {
    const { target, allocator, maxRegs, enabled } = (await editor.view<{ settings }>('figures'))
      .settings;
    const switches = ['schedule', 'gcm'].filter((name) => enabled.includes(name));
    return `${target}, ${allocator}, budget ${maxRegs}, ${switches.join()}, ${(await editor.inlays()).length > 0 ? 'inlays' : 'no inlays'}`;
  };
  const byDefault = await describe();
  await client.configure({
    target: 'gk104',
    allocator: 'ssa',
    maxRegs: 20,
    enable: ['schedule'],
    disable: ['gcm'],
    inlays: { registers: false, fates: false, demand: false, textures: false },
  });
  return [`without settings: ${byDefault}`, `with every setting: ${await describe()}`];
}

function manifest(root: string): string[] {
  const { contributes, bin } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const settings = [contributes.configuration]
    .flat()
    .flatMap(({ properties }) => Object.entries<{ type; enum? }>(properties));
  return [
    ...Object.keys(bin).map((name) => `the package installs ${name}`),
    ...contributes.commands.map(({ command }) => `VS Code has the command ${command}`),
    ...settings.flatMap(([name, { type, enum: values = [] }]) =>
      [type, ...values].map((each) => `${name} takes ${each}`),
    ),
  ];
}
