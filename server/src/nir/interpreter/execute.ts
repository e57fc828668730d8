/** Runs one instruction that is not control flow, in the lanes that have reached it. */
import { derivativeIntrinsics, operandWidth } from '../../ops/alu';
import { derivativeNames } from '../../ops/alu/floats';
import { bitsToFloat, floatToBits, integerToBits, zeroBits } from '../../ops/bits';
import { intrinsicOperations, systemValues } from '../../ops/intrinsics';
import type { Bits, IntrinsicOperation, Stage } from '../../ops/operation';
import { subgroupOperations } from '../../ops/subgroups';
import { RunError, type InterpolationPoint } from '../environment';
import { slotOf } from '../io-slots';
import { numericIndex, sourceNamed } from '../operands';
import type { AluInstruction, CallInstruction, Instruction, IntrinsicInstruction } from '../shader';
import { access, loadFrom, slotCell, systemCell } from './cells';
import { writes, type Invocation } from './invocation';
import { addressedCell, memoryAccesses } from './memory-access';
import { runSubgroupOperation } from './subgroups';
import { runImageAccess, runLookup } from './textures';
import type { Variables } from './variables';
import { weightsFor } from './weights';

export interface Surroundings {
  readonly stage: Stage;
  readonly waveSize: number;
  readonly variables: Variables;
  readonly calls: () => readonly CallInstruction[];
}

type Lanes = readonly Invocation[];
type Handler = (intrinsic: IntrinsicInstruction, lanes: Lanes, around: Surroundings) => void;

export function execute(instruction: Instruction, lanes: Lanes, around: Surroundings): void {
  if (instruction.kind === 'alu') runAlu(instruction, lanes);
  else if (instruction.kind === 'intrinsic')
    handlers.get(instruction.operation)!(instruction, lanes, around);
  else if (instruction.kind === 'texture') {
    for (const invocation of lanes)
      runLookup(instruction, invocation, around.stage, around.variables);
  } else if (instruction.kind === 'unknown') {
    throw new RunError(`${instruction.detail.name} is an unknown operation, so it cannot be run`);
  }
}

function runAlu(alu: AluInstruction, lanes: Lanes): void {
  const { operation, sources } = alu;
  const derivative = derivativeIntrinsics.get(operation);
  if (derivative) return runDerivative(alu, derivative, lanes);
  const width = operandWidth(operation, sources);
  const inputs: Bits[] = [];
  for (const invocation of lanes) {
    for (let lane = 0; lane < alu.lanes; lane++) {
      let count = 0;
      for (let position = 0; position < sources.length; position++) {
        const size = operation.inputs[position].lanes;
        if (size === 0) inputs[count++] = invocation.read(sources[position], lane);
        for (let each = 0; each < size; each++)
          inputs[count++] = invocation.read(sources[position], each);
      }
      invocation.write(alu, lane, operation.evaluate(inputs, width, lane));
    }
  }
}

/** Every derivative is a fine one, which NIR allows for the coarse ones too. */
function runDerivative(result: Instruction, name: string, lanes: Lanes): void {
  const { bitSize, sources } = result;
  const bit = name.startsWith('ddx') ? 1 : 2;
  for (const invocation of lanes) {
    const partner = lanes.find(({ lane }) => lane === (invocation.lane ^ bit)) ?? invocation;
    const [even, odd] = invocation.lane & bit ? [partner, invocation] : [invocation, partner];
    const valueIn = (holder: Invocation, lane: number): number =>
      bitsToFloat(holder.read(sources[0], lane), bitSize);
    invocation.define(result, (lane) =>
      floatToBits(valueIn(odd, lane) - valueIn(even, lane), bitSize),
    );
  }
}

function inEachLane(
  run: (invocation: Invocation, intrinsic: IntrinsicInstruction, around: Surroundings) => void,
): Handler {
  return (intrinsic, lanes, around) => {
    for (const invocation of lanes) run(invocation, intrinsic, around);
  };
}

const accessSlots = inEachLane((invocation, intrinsic, { stage }) => {
  const [vertex, barycentric] = [
    sourceNamed(intrinsic, 'vertex'),
    sourceNamed(intrinsic, 'barycentric'),
  ];
  const cell = slotCell(invocation, {
    output: intrinsic.operation.name.endsWith('output'),
    vertex: vertex ? invocation.word(vertex) : 0,
    slot: slotOf(intrinsic, stage) + (invocation.word(sourceNamed(intrinsic, 'offset')!) | 0),
    component: numericIndex(intrinsic.detail, 'component'),
    weights: barycentric ? invocation.wordsOf(barycentric) : null,
  });
  access(cell, invocation, intrinsic);
});

/** Outside the array, a load gives zero and a store does nothing. */
const accessRegister = inEachLane((invocation, intrinsic) => {
  const register = sourceNamed(intrinsic, 'register')!.value as IntrinsicInstruction;
  const [index, value] = [sourceNamed(intrinsic, 'index'), sourceNamed(intrinsic, 'value')];
  const element =
    (numericIndex(intrinsic.detail, 'base') + (index ? invocation.word(index) : 0)) >>> 0;
  const exists = element < (numericIndex(register.detail, 'num_array_elems') || 1);
  const first = element * numericIndex(register.detail, 'num_components', 1);
  const { bitSize } = value?.value ?? intrinsic;
  if (!value) {
    return invocation.define(intrinsic, (lane) =>
      exists ? invocation.readAt(register, first + lane, bitSize) : zeroBits(bitSize),
    );
  }
  for (let lane = 0; exists && lane < value.swizzle.length; lane++) {
    if (writes(intrinsic.detail, lane))
      invocation.writeAt(register, first + lane, bitSize, invocation.read(value, lane));
  }
});

const discard = inEachLane((invocation, { sources }) => {
  if (sources.length === 0 || invocation.read(sources[0]))
    invocation.environment.discard(invocation.lane);
});

/** RADV numbers its arguments. Each is a system value, such as `scalar_arg_1`. */
const loadArgument = (kind: string): Handler =>
  inEachLane((invocation, intrinsic) => {
    const name = `${kind}_arg_${numericIndex(intrinsic.detail, 'base')}`;
    loadFrom(systemCell(invocation, name, 0), invocation, intrinsic);
  });

const byName: Readonly<Record<string, Handler | undefined>> = {
  decl_reg: () => {},
  load_scalar_arg_amd: loadArgument('scalar'),
  load_vector_arg_amd: loadArgument('vector'),
  shader_clock: inEachLane((invocation, intrinsic) =>
    loadFrom(systemCell(invocation, 'shader_clock', 0), invocation, intrinsic),
  ),
  is_helper_invocation: inEachLane((invocation, intrinsic) => {
    const { environment, lane } = invocation;
    const isHelper =
      environment.isDiscarded(lane) || environment.systemValue(lane, 'helper_invocation', 0) !== 0;
    invocation.write(intrinsic, 0, integerToBits(-Number(isHelper), intrinsic.bitSize));
  }),
  copy_deref: (intrinsic, lanes, { variables }) => variables.copy(intrinsic, lanes),
  load_param: inEachLane((invocation, intrinsic, { calls }) => {
    const argument = calls().at(-1)?.sources[numericIndex(intrinsic.detail, 'param_idx')];
    if (!argument) throw new RunError('load_param reads a parameter that no call gave');
    invocation.define(intrinsic, (lane) => invocation.read(argument, lane));
  }),
  get_ssbo_size: inEachLane((invocation, intrinsic) => {
    // A descriptor holds its buffer's size, in its third word.
    const [index, , bytes] = invocation.wordsOf(intrinsic.sources[0]) as (number | undefined)[];
    invocation.write(intrinsic, 0, bytes ?? invocation.environment.bufferBytes('ssbo', index!));
  }),
  emit_vertex: inEachLane(({ environment, lane }, { detail }) =>
    environment.emitVertex(lane, numericIndex(detail, 'stream_id')),
  ),
  end_primitive: inEachLane(({ environment, lane }, { detail }) =>
    environment.endPrimitive(lane, numericIndex(detail, 'stream_id')),
  ),
};

function handlerFor(operation: IntrinsicOperation): Handler {
  const { name, sources } = operation;
  const [memory, named] = [memoryAccesses.get(operation), byName[name]];
  const subject = name.replace(/^load_(barycentric_)?/, '');
  if (named) return named;
  if (subgroupOperations.includes(operation))
    return (intrinsic, lanes, { waveSize }) => runSubgroupOperation(intrinsic, lanes, waveSize);
  if (memory)
    return inEachLane((invocation, intrinsic) =>
      access(addressedCell(invocation, intrinsic, memory), invocation, intrinsic),
    );
  if (name.includes('barrier')) return () => {};
  if (name.includes('image_'))
    return inEachLane((invocation, intrinsic, { variables }) =>
      runImageAccess(intrinsic, invocation, variables),
    );
  if (sources.includes('deref'))
    return (intrinsic, lanes, { variables }) => variables.access(intrinsic, lanes);
  if (sources.includes('register')) return accessRegister;
  if (/(input|output)$/.test(name)) return accessSlots;
  if (/^(demote|terminate|discard)/.test(name)) return discard;
  if (derivativeNames.includes(name))
    return (intrinsic, lanes) => runDerivative(intrinsic, name, lanes);
  if (systemValues.has(subject)) {
    return inEachLane((invocation, intrinsic) =>
      loadFrom(systemCell(invocation, subject, 0), invocation, intrinsic),
    );
  }
  if (name.startsWith('load_barycentric_')) {
    return inEachLane((invocation, intrinsic) => {
      const weights = weightsFor(intrinsic, invocation, subject as InterpolationPoint);
      invocation.define(intrinsic, (lane) => weights[lane]);
    });
  }
  return () => {
    throw new RunError(`${name} depends on the driver or the hardware, so it cannot be run`);
  };
}

const handlers = new Map(
  [...intrinsicOperations.values()].map((operation) => [operation, handlerFor(operation)]),
);
