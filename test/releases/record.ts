// Saves what a release offers. The folder needs its `calls.txt` and the files that those name.
// usage: npx tsx test/releases/record.ts BUILT_CHECKOUT test/releases/version-N
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { observe } from './observe';

const [root, stored] = process.argv.slice(2);
void observe(root, stored).then((facts) =>
  writeFileSync(join(stored, 'offered.txt'), `${facts.join('\n')}\n`),
);
