/**
 * Inputs and outputs. As in a driver, the shader works on local copies: inputs are loaded before its code
 * and outputs stored after it, and the passes remove or move what is not needed there.
 */
import { Malformed } from '../../base/errors';
import { extended } from '../../base/objects';
import { slotName, slotsByName } from '../../nir/io-slots';
import type { Indices, Source, Width } from '../../nir/shader';
import { nameIn } from './binary';
import { builtInInput, builtInOutputs } from './built-ins';
import { LocalStorage, localPointer } from './local-storage';
import type { Decorations } from './module';
import { componentAt, conforming, mapParts, splitAtVector, stepInto } from './pointers';
import type { Reader } from './reader';
import { isList, type Numeric, type Type, typeName } from './types';
import type { Pointer, Storage } from './values';

/** One vector of an input or output variable. */
interface Port {
  readonly pointer: Pointer;
  readonly type: Numeric;
  /** The variable's, overridden by its member's. */
  readonly decorations: Decorations;
  /** The location, counted from the first generic one. For a built-in, the element of its array. */
  readonly location: number;
}

function portsOf(read: Reader, variable: Pointer, variableDecorations: Decorations): Port[] {
  const ports: Port[] = [];
  let location = variableDecorations.get('Location') ?? 0;
  const visit = (pointer: Pointer, decorations: Decorations): Pointer => {
    const { type } = pointer;
    if (type.kind === 'numeric') {
      ports.push({ pointer, type, decorations, location });
      location += type.bitSize === 64 && type.components > 2 ? 2 : 1;
      return pointer;
    }
    if (!isList(type) && type.kind !== 'struct') {
      throw new Malformed(`an input or output is of the kind ${type.kind}`);
    }
    mapParts(read, type, (index) => {
      const own: Decorations = type.kind === 'struct' ? type.members[index].decorations : new Map();
      location = own.get('Location') ?? (own.has('BuiltIn') ? 0 : location);
      return visit(stepInto(pointer, index), new Map([...decorations, ...own]));
    });
    return pointer;
  };
  visit(variable, variableDecorations);
  return ports;
}

const genericSlots = {
  vertex: ['VERT_ATTRIB_GENERIC', 'VARYING_SLOT_VAR'],
  fragment: ['VARYING_SLOT_VAR', 'FRAG_RESULT_DATA'],
};

function genericIndices(
  read: Reader,
  { location, decorations }: Port,
  direction: 'input' | 'output',
): Indices {
  const { stage } = read.shader.info;
  if (stage !== 'vertex' && stage !== 'fragment') {
    throw new Malformed(`a compute shader has an ${direction} that is not built in`);
  }
  // The second source of blending shares the first one's location.
  const number = location + (decorations.get('Index') ?? 0);
  const name = `${genericSlots[stage][direction === 'input' ? 0 : 1]}${number}`;
  if (!slotsByName.has(name)) {
    throw read.unsupported(`${stage} ${direction}s at location ${number}`);
  }
  return { base: number, component: decorations.get('Component') ?? 0, location: name, slots: 1 };
}

const weights: Width = { components: 2, bitSize: 32 };

export function barycentric(
  read: Reader,
  decorations: Decorations,
  point: string,
  sources: Source[] = [],
): Source {
  const mode = decorations.has('NoPerspective') ? 'NOPERSPECTIVE' : 'SMOOTH';
  return read.intrinsic(
    `load_barycentric_${point}`,
    sources,
    { interp_mode: `INTERP_MODE_${mode}` },
    weights,
  );
}

/** Gives the weights to interpolate with, in place of those that the input's decorations ask for. */
export type Interpolation = (decorations: Decorations) => Source;

function loadPort(read: Reader, port: Port, interpolation?: Interpolation): Source {
  const { type, decorations, location } = port;
  const builtIn = decorations.get('BuiltIn');
  if (builtIn !== undefined) {
    return conforming(builtInInput(read, nameIn('BuiltIn', builtIn), type, location), type);
  }
  const indices: Indices = extended(genericIndices(read, port, 'input'), {
    dest_type: typeName(type),
  });
  if (read.shader.info.stage === 'vertex' || type.bitSize === 64) {
    return read.intrinsic('load_input', [0], indices, type);
  }
  const isFlat = decorations.has('Flat') || type.base !== 'float';
  const point = decorations.has('Sample')
    ? 'sample'
    : decorations.has('Centroid')
      ? 'centroid'
      : 'pixel';
  const sources = isFlat
    ? [0]
    : [interpolation?.(decorations) ?? barycentric(read, decorations, point), 0];
  // Each component has a load of its own, so that it can move to its own first use.
  return read.vector(
    Array.from({ length: type.components }, (_, component) =>
      read.intrinsic(
        isFlat ? 'load_input' : 'load_interpolated_input',
        sources,
        extended(indices, { component: Number(indices.component) + component }),
        { ...type, components: 1 },
      ),
    ),
  );
}

export class InputStorage extends LocalStorage {
  ports: readonly Port[] = [];
}

export function inputStorage(read: Reader, id: number, type: Type): Storage {
  const storage = new InputStorage(read, read.module.debug.names.get(id) ?? '', 'input');
  storage.ports = portsOf(read, localPointer(storage, type), read.module.decorationsOf(id));
  for (const port of storage.ports) {
    read.copyOrigin();
    storage.store(port.pointer, loadPort(read, port));
  }
  return storage;
}

/** Loads an input again, at another point of the pixel. */
export function interpolate(read: Reader, pointer: Pointer, interpolation: Interpolation): Source {
  const split = splitAtVector(pointer);
  if (split) return componentAt(read, interpolate(read, split[0], interpolation), split[1]);
  const { storage, path } = pointer;
  const isSame = (port: Port): boolean =>
    port.pointer.path.length === path.length &&
    port.pointer.path.every(({ index }, at) => index === path[at].index);
  const port = storage instanceof InputStorage && storage.ports.find(isSame);
  if (!port) throw read.unsupported('interpolating what is not an input at a constant index');
  return loadPort(read, port, interpolation);
}

export function outputStorage(read: Reader, id: number, type: Type): Storage {
  const storage = new LocalStorage(read, read.module.debug.names.get(id) ?? '', 'output');
  const ports = portsOf(read, localPointer(storage, type), read.module.decorationsOf(id));
  read.epilogue.push(() => {
    for (const port of ports.filter(({ pointer }) => storage.isWritten(pointer))) {
      read.builder.origin = storage.lastStore;
      const value = storage.load(port.pointer);
      const indices = extended(outputIndices(read, port), {
        src_type: typeName(port.type),
        wrmask: 2 ** port.type.components - 1,
      });
      read.intrinsic('store_output', [value, 0], indices);
    }
  });
  return storage;
}

function outputIndices(read: Reader, port: Port): Indices {
  const builtIn = port.decorations.get('BuiltIn');
  if (builtIn === undefined) return genericIndices(read, port, 'output');
  const name = nameIn('BuiltIn', builtIn);
  const first = slotsByName.get(builtInOutputs[name] ?? '');
  if (first === undefined) throw read.unsupported(`${name} outputs`);
  // An array of distances fills the components of two slots.
  const location = slotName(first + (port.location >> 2), read.shader.info.stage, 'output');
  return { base: 0, component: port.location & 3, location, slots: 1 };
}
