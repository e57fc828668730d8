/** Reads one entry point of a SPIR-V module as NIR: one function in SSA form, without variables. */
import { Malformed, Unsupported } from '../../base/errors';
import { addLocation, type Locations } from '../../base/locations';
import { bindingsLine } from '../../nir/bindings';
import { firstBlock, linkBlocks } from '../../nir/control-flow';
import { createBlock, createShader } from '../../nir/create';
import { scalarsOf } from '../../nir/edit/builder';
import { reshape } from '../../nir/edit/reshape';
import { insertAtStart } from '../../nir/edit/rewrite';
import { constantNumber } from '../../nir/queries';
import type { NirFunction, Shader, ShaderInfo } from '../../nir/shader';
import { validateAgainstStage } from '../../nir/validate/stage';
import { validateShader } from '../../nir/validate/validate';
import type { Stage } from '../../ops/operation';
import { nameIn, type Operation } from './binary';
import { readEntryPoint } from './control-flow';
import { blaming, readInstruction } from './instructions';
import type { EntryPoint, SpirvModule } from './module';
import { Reader, type ReadOptions } from './reader';
import { Structure } from './structure';
import { typeRules } from './types';
import { findIndexedTypes } from './variables';

const stages: Readonly<Record<string, Stage | undefined>> = {
  Vertex: 'vertex',
  Fragment: 'fragment',
  GLCompute: 'compute',
  Geometry: 'geometry',
  TessellationControl: 'tess_ctrl',
  TessellationEvaluation: 'tess_eval',
};

/** A stage that NIR's targets do not have counts as compute. It is refused when it is read. */
export function stageOf({ model }: EntryPoint): Stage {
  return stages[model] ?? 'compute';
}

const modelled = ['Vertex', 'Fragment', 'GLCompute'];

/** The capabilities that bring types or stages of their own. Any other is refused where it is used. */
const unmodelledCapability = /^(Kernel|Linkage|Addresses)$|Ray(Query|Tracing)|Cooperative|Tensor/;

/** Throws `Malformed`, `Unsupported`, `TooLarge` and `BadSpecialization`. */
export function readShader(
  module: SpirvModule,
  entryPoint: EntryPoint,
  locations: Locations,
  options: ReadOptions,
): Shader {
  const origin = addLocation(locations, { file: 0, line: 0, column: 0 });
  if (!modelled.includes(entryPoint.model)) {
    throw new Unsupported(`${entryPoint.model} shaders in SPIR-V`, origin);
  }
  const capability = module.capabilities.find((name) => unmodelledCapability.test(name));
  if (capability) throw new Unsupported(`modules with the capability ${capability}`, origin);
  const entry: NirFunction = {
    name: 'main',
    parameterCount: 0,
    locals: [],
    body: [createBlock(origin)],
    blocks: [],
    origin,
  };
  const info: ShaderInfo = {
    name: entryPoint.name,
    stage: stageOf(entryPoint),
    workgroupSize: null,
    sharedBytes: 0,
    scratchBytes: 0,
    header: new Map(),
  };
  const shader = createShader({ info, locations, variables: [], functions: [entry], entry });
  linkBlocks(entry);
  reshape(shader, entry, (declare) =>
    readBody(new Reader(module, shader, options, declare), entryPoint),
  );
  const [problem] = [...validateShader(shader), ...validateAgainstStage(shader)];
  if (problem) throw new Malformed(`it does not make valid NIR: ${problem.message}`);
  return shader;
}

function readBody(read: Reader, entryPoint: EntryPoint): void {
  const {
    shader: { entry, info },
    module,
    resources,
  } = read;
  const structure = new Structure(read);
  const modes = module.modes.filter(({ operands }) => operands[0] === entryPoint.function);
  read.isAllExact = modes.some((mode) => modeName(mode) === 'SignedZeroInfNanPreserve');
  read.inPrologue(() => module.declarations.forEach((declaration) => declare(read, declaration)));
  if (info.stage === 'compute') info.workgroupSize = workgroupSizeOf(read, modes);
  findIndexedTypes(read);
  entry.body = structure.collect(() => {
    readEntryPoint(read, structure, entryPoint.function);
    for (const storeOutputs of read.epilogue) storeOutputs();
  });
  insertAtStart(firstBlock(entry.body), read.prologue);
  resources.markReadOnlyLoads();
  const spaces = (['ubo', 'ssbo'] as const).filter((space) => resources.bindings[space].size > 0);
  info.header = new Map(
    spaces.map((space) => bindingsLine(space, [...resources.bindings[space].values()])),
  );
}

function declare(read: Reader, operation: Operation): void {
  const { name, result, operands } = operation;
  const typeRule = typeRules[name];
  if (typeRule) {
    read.types.set(
      result,
      blaming(operation, () => typeRule(read, operation)),
    );
  } else if (name === 'TypeForwardPointer') {
    const pointer = read.module.definitions.get(operands[0]);
    if (pointer?.name === 'TypePointer') declare(read, pointer);
  } else if (name !== 'Variable') readInstruction(read, operation);
}

function modeName({ operands }: Operation): string {
  return nameIn('ExecutionMode', operands[1]);
}

/** A constant that is decorated as the size beats the execution mode. */
function workgroupSizeOf(read: Reader, modes: readonly Operation[]): [number, number, number] {
  const { module } = read;
  const constant = module.declarations.find(({ result }) => {
    const builtIn = module.decorationsOf(result).get('BuiltIn');
    return (
      builtIn !== undefined &&
      nameIn('BuiltIn', builtIn) === 'WorkgroupSize' &&
      read.values.get(result)
    );
  })?.result;
  const mode = modes.find((each) => /^LocalSize(Id)?$/.test(modeName(each)));
  const given = mode?.operands
    .slice(2)
    .map((size) => (modeName(mode) === 'LocalSize' ? size : read.integer(size)));
  const [x, y, z] =
    constant === undefined ? (given ?? []) : scalarsOf(read.source(constant)).map(constantNumber);
  if (!x || !y || !z) {
    throw new Malformed('its compute shader has no size of workgroup, or one of 0');
  }
  return [x, y, z];
}
