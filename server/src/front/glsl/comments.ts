/** What a GLSL file says about how to compile it: its stage, and its `// nirls:` comments. */
import type { Diagnostic } from '../../base/diagnostic';
import { spanAt } from '../text/statement';
import { findSettings } from '../text/line/remarks';
import type { SettingsComment } from '../text/shader-syntax';
import { splitLines, withoutComments } from './expand';

/** By the names that glslang's file endings and `#pragma shader_stage` give them. */
const stagesByName = new Map([
  ...['vertex', 'fragment', 'compute'].flatMap(
    (stage) =>
      [
        [stage, stage],
        [stage.slice(0, 4), stage],
      ] as const,
  ),
  ...Object.entries({
    geometry: ['geom', 'geometry'],
    tessellation: ['tesc', 'tese', 'tesscontrol', 'tesseval', 'tess_ctrl', 'tess_eval'],
    mesh: ['mesh', 'task'],
    'ray-tracing': [
      'rgen',
      'rint',
      'rahit',
      'rchit',
      'rmiss',
      'rcall',
      'raygen',
      'intersect',
      'anyhit',
      'closest',
      'miss',
      'callable',
    ],
  }).flatMap(([stage, names]) => names.map((name) => [name, stage] as const)),
]);

/** `vertex`, `fragment`, `compute`, or the kind of a stage that is not modelled. */
export function glslStageNamed(name: string): string | undefined {
  return stagesByName.get(name.toLowerCase());
}

/** From `blur.frag` or `blur.frag.glsl`. */
export function stageInFileName(file: string): string | undefined {
  return glslStageNamed(/\.(\w{4,5})(?:\.glsl)?$/i.exec(file)?.[1] ?? '');
}

export function isGlslName(file: string): boolean {
  return /\.glsl$/i.test(file) || stageInFileName(file) !== undefined;
}

export const defineShape = /^[A-Za-z_]\w*(\([\w, ]*\))?(=[^\r\n]*)?$/;
export const specializationShape = /^(\d{1,9})=(\S+)$/;

/** It must have `specializationShape`. */
export function readSpecialization(text: string): [id: number, value: string] {
  const [, id, value] = specializationShape.exec(text)!;
  return [Number(id), value];
}

export interface GlslSettings {
  stage: string | undefined;
  readonly defines: string[];
  readonly specializations: Map<number, string>;
  /** With the keys that are not these. */
  readonly comments: SettingsComment[];
  readonly diagnostics: Diagnostic[];
}

/** Each returns false for a value that it cannot use. */
const readers = new Map<
  string,
  { expected: string; read: (settings: GlslSettings, value: string) => boolean }
>([
  [
    'stage',
    {
      expected: 'vertex, fragment or compute',
      read(settings, value) {
        settings.stage = glslStageNamed(value) ?? settings.stage;
        return glslStageNamed(value) !== undefined;
      },
    },
  ],
  [
    'define',
    {
      expected: 'NAME or NAME=VALUE',
      read: ({ defines }, value) => defineShape.test(value) && defines.push(value) > 0,
    },
  ],
  [
    'spec',
    {
      expected: 'ID=VALUE',
      read({ specializations }, value) {
        if (!specializationShape.test(value)) return false;
        specializations.set(...readSpecialization(value));
        return true;
      },
    },
  ],
]);

export function readGlslSettings(text: string): GlslSettings {
  const pragma = /^\s*#\s*pragma\s+shader_stage\s*\(\s*(\w+)/m.exec(withoutComments(text));
  const settings: GlslSettings = {
    stage: glslStageNamed(pragma?.[1] ?? ''),
    defines: [],
    specializations: new Map(),
    comments: [],
    diagnostics: [],
  };
  splitLines(text).forEach((lineText, line) => {
    const entries = findSettings(lineText);
    if (!entries) return;
    for (const { key, value } of entries) {
      const reader = readers.get(key.text);
      if (!reader || reader.read(settings, value.text)) continue;
      const message = `Setting ignored: ${key.text} takes ${reader.expected}, not "${value.text}"`;
      settings.diagnostics.push({
        span: spanAt(line, value),
        severity: 'warning',
        code: 'setting',
        message,
      });
    }
    settings.comments.push({ line, entries: entries.filter(({ key }) => !readers.has(key.text)) });
  });
  return settings;
}
