// Folders of GLSL on the disk, and shaders of our own for the tests of the editor.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** Gives a function that writes some files into a new folder. All are removed after the suite. */
export function folders() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'nirls-glsl-')));
  after(() => rmSync(root, { recursive: true, force: true }));
  let count = 0;
  return (files: Record<string, string | Uint8Array>) => {
    const folder = join(root, `project ${count++}`);
    const path = (name: string) => join(folder, name);
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), contents);
    }
    return { path, uri: (name = '') => pathToFileURL(path(name)).href };
  };
}

export function compute(body: string, declarations = '', size = 64) {
  return `#version 450
layout(local_size_x = ${size}) in;
layout(binding = 0) buffer Data { vec4 data[]; };
layout(push_constant) uniform Push { int count; float scale; };
${declarations}
void main() {
    uint id = gl_GlobalInvocationID.x;
${body}
}
`;
}

/** All of `held` is live at once, in the call of `weigh`. */
export const heavy = `#version 450
#include "weigh.glsl"
#ifndef COUNT
#define COUNT 12
#endif
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { vec4 data[]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    vec4 held[COUNT];
    for (int i = 0; i < COUNT; i++) {
        held[i] = data[id + 64 * i];
    }
    float weight = weigh(held[COUNT - 1], held[0]);
    for (int k = 0; k < COUNT; k++) {
        data[id + 64 * k] = held[k] * weight;
    }
}
`;

export const weigh = `float weigh(vec4 one, vec4 other) {
    vec4 turned = sin(one);
    vec4 mixed = turned * other.yzwx + turned.wzyx;
    return dot(mixed, turned);
}
`;
