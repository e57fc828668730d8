// A folder imports only the folders before it in this list.
const layers = [
  'base',
  'ops',
  'nir',
  'front',
  'passes',
  'machine',
  'regalloc',
  'targets',
  'run',
  'compile',
  'reduce',
  'ide',
  'host',
  'lsp',
  'cli',
  'library',
];

const folder = (...names) => `^server/src/(${names.join('|')})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    ...layers.slice(0, -1).map((layer, index) =>
      forbid(
        `${layer}-imports-downwards`,
        { path: folder(layer) },
        // The library's declarations hold no code, and say what the other folders must keep.
        { path: folder(...layers.slice(index + 1)), pathNot: 'library/nirls\\.d\\.ts$' },
      ),
    ),
    forbid(
      'core-knows-no-node',
      { path: '^server/src/[^/]+/', pathNot: folder('host', 'cli', 'library') },
      { dependencyTypes: ['core'] },
    ),
    forbid('cli-knows-no-protocol', { path: folder('cli') }, { path: folder('lsp') }),
    forbid(
      'only-lsp-knows-the-protocol',
      { path: '^server/src/[^/]+/', pathNot: folder('lsp') },
      { path: 'node_modules/vscode-(languageserver|jsonrpc)(-protocol|-types)?/' },
    ),
    forbid(
      'checker-shares-no-analysis',
      { path: '^server/src/machine/checker/' },
      { path: '^server/src/machine/(liveness|demand)' },
    ),
    forbid(
      'client-does-no-analysis',
      { path: '^client/' },
      {
        path: '^server/',
        pathNot: '^server/src/(lsp/extensions|ide/views/pressure-chart)\\.ts$',
        dependencyTypesNot: ['type-only'],
      },
    ),
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
