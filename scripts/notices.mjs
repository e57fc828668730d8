// The licences of the packages that went into the bundles.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export function noticesFor(inputs) {
  const folders = inputs.flatMap(
    (input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .map(noticeOf)
    .join(`\n${'-'.repeat(80)}\n\n`);
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice)(\.|$)/i.test(file))
    .map(read);
  // This package names its licence but does not hold it.
  if (name === '@webgpu/glslang') texts.push(readFileSync('licences/glslang.txt', 'utf8'));
  return [`${name} ${version}${license ? ` (${license})` : ''}\n`, ...texts].join('\n');
}
