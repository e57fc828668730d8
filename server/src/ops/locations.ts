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
