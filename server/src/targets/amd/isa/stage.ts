/** What a shader gets from the rest of the pipeline and hands on: arguments, inputs and exports. */
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import type { InterpolationPoint } from '../../../nir/environment';
import { nirFunction } from '../../../ops/alu';
import { VECTOR } from '../hardware';
import { tableAddress } from './descriptors';
import { createRow, type Row } from './row';
import { readWord, startLoad, stateOf, wordsFrom } from './wave-state';

/** A register that the wave starts with: a system value's name, or one of the three below. */
export interface Argument {
  readonly name: string;
  readonly component: number;
}

export const DESCRIPTOR_TABLE = 'descriptor_table';
/** Goes to M0, where interpolation finds its primitive's attributes by it. */
export const PRIMITIVE_MASK = 'primitive_mask';
export const PUSH_CONSTANTS = 'push_constants';
/** Starts the names of the arguments that only fixed hardware makes sense of. */
export const PRIMITIVE_SHADER = 'ngg_';
const BARYCENTRIC = 'barycentric_';

function argumentWord(
  { environment, firstLane }: Wave,
  lane: number,
  { name, component }: Argument,
): number {
  if (name === DESCRIPTOR_TABLE) return tableAddress[component];
  if (name === PRIMITIVE_MASK || name.startsWith(PRIMITIVE_SHADER)) return 0;
  if (name === PUSH_CONSTANTS) return environment.load('push', 0, 4 * component, 4, 0);
  if (!name.startsWith(BARYCENTRIC)) {
    return environment.systemValue(firstLane + lane, name, component);
  }
  return environment.barycentric(
    firstLane + lane,
    name.slice(BARYCENTRIC.length) as InterpolationPoint,
  )[component];
}

/** Defines the arguments, which its detail lists. It takes no room in the code. */
export const start = createRow({
  name: '//',
  family: 'note',
  effect: 'barrier',
  print({ results, detail }, nameOf) {
    const described = (detail as Argument[]).map(
      ({ name, component }, index) => `${nameOf(results[index])} = ${name}[${component}]`,
    );
    return `arguments: ${described.join(', ') || 'none'}`;
  },
  execute(wave, { results, detail }) {
    (detail as Argument[]).forEach((argument, index) => {
      const { file, register } = results[index];
      for (const lane of file === VECTOR ? wave.active : [0]) {
        wave.write(file, register, lane, argumentWord(wave, lane, argument));
      }
    });
  },
});

export interface Attribute {
  /** The number that the hardware knows the slot by. */
  readonly index: number;
  readonly slot: number;
  readonly component: number;
  /** For a read without interpolation: which of the primitive's vertices. */
  readonly vertex: number;
}

type Interpolate = (wave: Wave, attribute: Attribute, sources: number[], lane: number) => number;

function interpolation(name: string, interpolate: Interpolate): Row {
  return createRow({
    name: `v_interp_${name}_f32`,
    family: 'vintrp',
    effect: 'convergent',
    print({ results, sources, detail }, nameOf) {
      const { index, component, vertex } = detail as Attribute;
      return `${nameOf(results[0])}, ${sources.length > 0 ? nameOf(sources[0]) : ['p0', 'p10', 'p20'][vertex]}, attr${index}.${'xyzw'[component]}`;
    },
    execute(wave, { results, sources, detail }) {
      for (const lane of stateOf(wave).lanes) {
        const words = sources.map((source) => readWord(wave, source, lane));
        wave.write(
          VECTOR,
          results[0].register,
          lane,
          interpolate(wave, detail as Attribute, words, lane),
        );
      }
    },
  });
}

const multiplyAdd = nirFunction('ffma');

export const interpolateFirst = interpolation('p1', ({ environment }, { slot, component }, [i]) => {
  const [p0, p10] = environment.inputPlane(slot, component);
  return Number(multiplyAdd(i, p10, p0));
});

/** Its result is tied to the partial sum, its second source. */
export const interpolateSecond = interpolation(
  'p2',
  ({ environment }, { slot, component }, [j, partial]) =>
    Number(multiplyAdd(j, environment.inputPlane(slot, component)[2], partial)),
);

export const readFlatInput = interpolation('mov', (wave, { slot, component, vertex }, _, lane) =>
  wave.environment.input(wave.firstLane + lane, vertex, slot, component),
);

/** By how many components they load, less one. The sources are the vertex and the descriptor. */
export const attributeLoads: readonly Row[] = ['x', 'xy', 'xyz', 'xyzw'].map((components) =>
  createRow({
    name: `buffer_load_format_${components}`,
    family: 'mubuf',
    effect: 'none',
    print: ({ results, sources }, nameOf) =>
      `${[...results, ...sources].map(nameOf).join(', ')}, 0 idxen`,
    execute(wave, { results, sources }) {
      const slot = readWord(wave, sources[1]);
      startLoad(wave, 'vmcnt', results[0], (lane) =>
        wordsFrom(components.length, (component) =>
          wave.environment.input(wave.firstLane + lane, 0, slot, component),
        ),
      );
    },
  }),
);

export interface ExportDetail {
  readonly target: string;
  /** The output that each of the four sources is, where it is not `off`. */
  readonly outputs: readonly ({ readonly slot: number; readonly component: number } | undefined)[];
  /** Its flags, such as ` done vm`. */
  readonly suffix: string;
}

export const exportOutputs = createRow({
  name: 'exp',
  family: 'exp',
  effect: 'write',
  space: 'export',
  print({ sources, detail }: MachineInstruction, nameOf: (operand: Operand) => string) {
    const { target, suffix } = detail as ExportDetail;
    return `${target} ${sources.map(nameOf).join(', ')}${suffix}`;
  },
  execute(wave, { sources, detail }) {
    (detail as ExportDetail).outputs.forEach((output, channel) => {
      if (!output) return;
      for (const lane of stateOf(wave).lanes) {
        wave.environment.storeOutput(
          wave.firstLane + lane,
          0,
          output.slot,
          output.component,
          readWord(wave, sources[channel], lane),
        );
      }
    });
  },
});

/** A wave of fragments must export something, even when it has no outputs or none are left. */
export const emptyExport: ExportDetail = { target: 'null', outputs: [], suffix: ' done vm' };
