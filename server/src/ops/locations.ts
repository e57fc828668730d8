/** Which stages have which inputs and outputs, by the names that Mesa prints for their locations. */
import { type Direction, type Stage, stages } from './operation';

type Users = Readonly<Record<Direction, readonly Stage[]>>;

/** The first prefix that fits decides. */
const families: readonly [prefix: string, Users][] = [
  ['VERT_ATTRIB_', { input: ['vertex'], output: [] }],
  ['FRAG_RESULT_', { input: [], output: ['fragment'] }],
  ['VARYING_SLOT_PATCH', { input: ['tess_eval'], output: ['tess_ctrl'] }],
  [
    'VARYING_SLOT_',
    {
      input: ['tess_ctrl', 'tess_eval', 'geometry', 'fragment'],
      output: ['vertex', 'tess_ctrl', 'tess_eval', 'geometry'],
    },
  ],
];

/** All stages when the location is a number, or a name that we do not know. */
export function stagesWithLocation(location: unknown, direction: Direction): readonly Stage[] {
  if (typeof location !== 'string') return stages;
  return families.find(([prefix]) => location.startsWith(prefix))?.[1][direction] ?? stages;
}

/** Null for a variable that is neither an input nor an output. */
export function directionOfMode(mode: string | null): Direction | null {
  if (mode === 'shader_in') return 'input';
  return mode === 'shader_out' ? 'output' : null;
}

/** Where GLSL's built-in inputs and outputs lie, for text that has lost their declarations. */
export const builtInLocations: ReadonlyMap<string, string> = new Map(
  Object.entries({
    gl_Vertex: 'VERT_ATTRIB_POS',
    gl_Position: 'VARYING_SLOT_POS',
    gl_PointSize: 'VARYING_SLOT_PSIZ',
    gl_Layer: 'VARYING_SLOT_LAYER',
    gl_ViewportIndex: 'VARYING_SLOT_VIEWPORT',
    gl_FragCoord: 'VARYING_SLOT_POS',
    gl_FrontFacing: 'VARYING_SLOT_FACE',
    gl_PointCoord: 'VARYING_SLOT_PNTC',
    gl_FragColor: 'FRAG_RESULT_COLOR',
    gl_FragData: 'FRAG_RESULT_DATA0',
    gl_FragDepth: 'FRAG_RESULT_DEPTH',
    gl_SampleMask: 'FRAG_RESULT_SAMPLE_MASK',
  }),
);
