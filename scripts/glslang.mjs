// The built-in GLSL compiler looks for its WebAssembly beside the bundle that it is in.
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';

export function copyGlslangTo(folder) {
  mkdirSync(folder, { recursive: true });
  copyFileSync(
    'node_modules/@webgpu/glslang/dist/node-devel/glslang.wasm',
    join(folder, 'glslang.wasm'),
  );
}
