// Real VS Code, served by code-server, with the packaged extension installed.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';

export const onPath = (program: string) =>
  execFileSync('which', [program], { encoding: 'utf8' }).trim();

const settings = {
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'workbench.enableExperiments': false,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.colorTheme': 'Dark Modern',
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'files.hotExit': 'off',
  'security.workspace.trust.startupPrompt': 'never',
};

/** Without `asksForTrust`, every workspace is trusted. */
export function codeServer(folder: string, asksForTrust = false) {
  const program = process.env.CODE_SERVER ?? onPath('code-server');
  const [data, extensions] = [join(folder, 'data'), join(folder, 'extensions')];
  mkdirSync(join(data, 'User'), { recursive: true });
  writeFileSync(join(data, 'User/settings.json'), JSON.stringify(settings));
  // The launcher runs the first `node` on PATH, which must be its own.
  const env = {
    ...process.env,
    PATH: dirname(program) + delimiter + process.env.PATH,
    EXTENSIONS_GALLERY: '{}',
    XDG_CONFIG_HOME: folder,
    XDG_DATA_HOME: folder,
  };
  const folders = ['--user-data-dir', data, '--extensions-dir', extensions];
  execFileSync(program, [...folders, '--install-extension', resolve('nirls.vsix')], { env });

  async function start() {
    const flags = [
      '--bind-addr',
      '127.0.0.1:0',
      '--auth',
      'none',
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-proxy',
      ...(asksForTrust ? [] : ['--disable-workspace-trust']),
    ];
    const server = spawn(program, [...folders, ...flags], {
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const address = await new Promise<string>((found, failed) => {
      server.stdout.on('data', (output) => {
        const match = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(output);
        if (match) found(match[1]);
      });
      server.on('exit', (status) => failed(new Error(`code-server exited with ${status}`)));
    });
    const stop = async () => {
      process.kill(-server.pid!);
      await once(server, 'exit');
    };
    return { address, stop };
  }
  return {
    extensions,
    start,
    userSettings: () => JSON.parse(readFileSync(join(data, 'User/settings.json'), 'utf8')),
  };
}
