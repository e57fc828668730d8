/** Inputs, outputs and system values. */
import { offsetOfSample } from '../../../nir/sample-offsets';
import { nirFunction } from '../../../ops/alu';
import { laneMaskRelations } from '../../../ops/intrinsics/subgroups';
import {
  defineOperation,
  type Operation,
  registerSlot,
  type SystemValue,
  type Varying,
} from './instruction';
import { computing, forEachLane, type Lane } from './lanes';

const [multiply, fuse] = ['fmul', 'ffma'].map((name) => nirFunction(name));

function systemValue({ wave, invocation }: Lane, name: string, component = 0): number {
  return wave.environment.systemValue(invocation, name, component);
}

function readSystem(lane: Lane, word = 0): number {
  const { name, component } = lane.fields.system as SystemValue;
  return systemValue(lane, name, component + word);
}

/** A run holds one primitive, so SR_INVOCATION_INFO, which locates its vertices, reads as zero. */
export const S2R = defineOperation(
  'S2R',
  { timing: 'variable' },
  computing((lane) => {
    if (lane.fields.mode === 'SR_LANEID') return lane.index;
    const relation = /^SR_(..)MASK$/.exec(lane.fields.mode ?? '')?.[1].toLowerCase();
    if (relation) return Number(laneMaskRelations[relation](1n << BigInt(lane.index)));
    return lane.fields.system ? readSystem(lane) : 0;
  }),
);

/** For the registers that change as the shader runs: the clock, and SR_THREAD_KILL. */
export const S2R_VOLATILE = defineOperation(
  'S2R',
  { timing: 'variable', effect: 'barrier' },
  computing((lane) => {
    if (lane.fields.system) return readSystem(lane);
    const isDiscarded = lane.wave.environment.isDiscarded(lane.invocation);
    return isDiscarded || systemValue(lane, 'helper_invocation');
  }),
);

/** OFFSET alone has a source: the sample whose place it gives. */
export const PIXLD = defineOperation(
  'PIXLD',
  { timing: 'variable' },
  computing((lane) =>
    lane.fields.mode === 'OFFSET' ? offsetOfSample(lane.word(0)) : readSystem(lane),
  ),
);

/** The slot and component of one word of an access. The first source counts further bytes. */
function varyingOf(lane: Lane, word: number): [slot: number, component: number] {
  const { slot, component } = lane.fields.varying as Varying;
  return [slot + ((lane.word(0) | 0) >> 4) + ((component + word) >> 2), (component + word) & 3];
}

function wordsOf({ fields }: Lane): number[] {
  return [0, 1, 2, 3].slice(0, (fields.bytes as number) / 4);
}

function outputVertex(lane: Lane, source: number): number {
  if (!lane.fields.perVertex) return 0;
  const own = systemValue(lane, 'invocation_id');
  const hasVertex = lane.instruction.sources[source].kind === 'register';
  return hasVertex ? (lane.word(source) - lane.index + own) >>> 0 : own;
}

const loadAttribute = forEachLane((lane) => {
  const { environment } = lane.wave;
  const read = (word: number): number => {
    if (lane.fields.system) return readSystem(lane, word);
    return lane.fields.output
      ? environment.loadOutput(lane.invocation, outputVertex(lane, 1), ...varyingOf(lane, word))
      : environment.input(lane.invocation, lane.word(1), ...varyingOf(lane, word));
  };
  lane.writeAll(wordsOf(lane).map(read));
});

/** Sources: the address, and the vertex. */
export const ALD = defineOperation('ALD', { timing: 'variable' }, loadAttribute);
export const ALD_OUTPUT = defineOperation(
  'ALD',
  { timing: 'variable', effect: 'read', space: 'output' },
  loadAttribute,
);

const writesOutput: Partial<Operation> = { timing: 'variable', effect: 'write', space: 'output' };

/** Sources: the address, the data, and the vertex or a geometry shader's handle. */
export const AST = defineOperation(
  'AST',
  writesOutput,
  forEachLane((lane) => {
    const vertex = outputVertex(lane, 2);
    for (const word of wordsOf(lane)) {
      const place = varyingOf(lane, word);
      lane.wave.environment.storeOutput(lane.invocation, vertex, ...place, lane.word(1, word));
    }
  }),
);

/** Turns `offset` plus a register into the physical address that an indexed ALD or AST needs. */
export const AL2P = defineOperation(
  'AL2P',
  { timing: 'variable' },
  computing((lane) => lane.word(0)),
);

/** Turns a vertex's number into the handle that ALD takes. */
export const ISBERD = defineOperation(
  'ISBERD',
  { timing: 'variable', slots: [registerSlot()] },
  computing((lane) => lane.word(0)),
);

/** EMIT or CUT. Sources: the handle of the vertex being written, and the stream. Gives the next handle. */
export const OUT = defineOperation(
  'OUT',
  writesOutput,
  computing((lane) => {
    const { environment } = lane.wave;
    if (lane.fields.mode === 'EMIT') environment.emitVertex(lane.invocation, lane.word(1));
    else environment.endPrimitive(lane.invocation, lane.word(1));
    return lane.word(0) + 1;
  }),
);

/**
 * Sources: the address, the multiplier, and OFFSET's place in the pixel.
 * PASS interpolates linearly and CONSTANT not at all.
 * MULTIPLY takes the attribute over w, which is what the hardware interpolates, times B.
 */
export const IPA = defineOperation(
  'IPA',
  { type: 'float', timing: 'variable', saturates: true },
  computing((lane) => {
    const { environment } = lane.wave;
    const { mode, system, atOffset, point = 'pixel' } = lane.fields;
    if (system) return readSystem(lane);
    if (mode === 'CONSTANT') return environment.input(lane.invocation, 0, ...varyingOf(lane, 0));
    const [i, j] = environment.barycentric(lane.invocation, point, atOffset ? lane.word(2) : 0);
    const [p0, p10, p20] = environment.inputPlane(...varyingOf(lane, 0));
    const value = fuse(j, p20, fuse(i, p10, p0));
    if (mode === 'PASS') return value;
    return multiply(value, multiply(systemValue(lane, 'frag_coord', 3), lane.word(1)));
  }),
);
