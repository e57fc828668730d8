/** Checks one instruction against its row: the number of sources, and their widths and lanes. */
import { vectorSizes } from '../../ops/operation';
import { textureRoles } from '../../ops/textures';
import { counted } from '../../syntax/counted';
import { isBitSize } from '../../syntax/line/operands';
import { isWordPair } from '../operands';
import type {
  AluInstruction,
  Instruction,
  IntrinsicInstruction,
  NirFunction,
  TextureInstruction,
} from '../shader';
import type { Problems } from './problem';

export function checkOperation(
  instruction: Instruction,
  owner: NirFunction,
  problems: Problems,
): void {
  switch (instruction.kind) {
    case 'alu':
      return checkAlu(instruction, problems);
    case 'intrinsic':
      return checkIntrinsic(instruction, owner, problems);
    case 'texture':
      return checkLookup(instruction, problems);
    case 'constant':
      if (instruction.detail.length === instruction.lanes) return;
      return problems.add(
        instruction,
        'result',
        `the constant has ${counted(instruction.lanes, 'lane')}, but ${counted(instruction.detail.length, 'value')}`,
      );
    case 'phi':
      return instruction.sources.forEach((_, index) => {
        problems.expectBits(instruction, index, instruction.bitSize, 'the phi is');
        problems.expectLanes(instruction, index, instruction.lanes, 'the phi');
      });
    case 'deref':
      if (instruction.detail.step === 'var' || instruction.detail.step === 'cast') return;
      if (instruction.sources.length > 1) problems.expectLanes(instruction, 1, 1, 'an index');
      return expectDeref(instruction, 0, problems);
    case 'call':
      problems.expectCount(instruction, instruction.detail.parameterCount, instruction.detail.name);
      return;
    default:
      return;
  }
}

function checkAlu(instruction: AluInstruction, problems: Problems): void {
  const { operation, sources, bitSize } = instruction;
  const { inputs, output, name } = operation;
  if (!problems.expectCount(instruction, inputs.length, name)) return;
  if (output.lanes !== 0 && output.lanes !== instruction.lanes) {
    const message = `${name} gives ${counted(output.lanes, 'lane')}, not ${instruction.lanes}`;
    return problems.add(instruction, 'result', message);
  }
  if (output.bitSize !== 0 && output.bitSize !== bitSize) {
    return problems.add(
      instruction,
      'result',
      `${name} gives a ${output.bitSize}-bit value, not a ${bitSize}-bit one`,
    );
  }
  let unsized: number = output.bitSize === 0 ? bitSize : 0;
  for (let index = 0; index < inputs.length; index++) {
    const input = inputs[index];
    const { value, swizzle } = sources[index];
    if (input.bitSize === 0) unsized ||= value.bitSize;
    const expected = input.bitSize || unsized;
    if (value.bitSize !== expected) {
      const agreement = output.bitSize === 0 ? 'is declared as' : 'compares it with an operand of';
      const reason = `${name} ${input.bitSize ? 'takes' : agreement}`;
      problems.expectBits(instruction, index, expected, reason);
    } else if (input.base === 'float' && expected < 16) {
      const given = `${problems.nameOf(value)} is ${counted(expected, 'bit')} wide`;
      problems.add(instruction, index, `${given}, but ${name} takes floats of 16, 32 or 64 bits`);
    }
    const lanes = input.lanes || instruction.lanes;
    if (swizzle.length !== lanes) problems.expectLanes(instruction, index, lanes, `this ${name}`);
  }
}

const scalarSources = new Set([
  'offset',
  'address',
  'vertex',
  'index',
  'condition',
  'data',
  'compare',
]);
/** Every other role is a number or a handle. */
const booleanSources = new Set(['condition', 'value', 'replacement', 'compared']);
const coordinateSources = new Set(['coord', 'barycentric', 'position']);
const derefSources = new Set(['deref', 'destination', 'source']);

function checkIntrinsic(
  instruction: IntrinsicInstruction,
  owner: NirFunction,
  problems: Problems,
): void {
  const { operation, sources, detail } = instruction;
  const { name } = operation;
  if (sources.length !== operation.sources.length) {
    const roles = operation.sources.length > 0 ? ` (${operation.sources.join(', ')})` : '';
    problems.expectCount(instruction, operation.sources.length, name, roles);
    return;
  }
  if (operation.hasResult !== instruction.lanes > 0) {
    const message = operation.hasResult
      ? `${name} gives a value, so it needs a definition such as '32 %name =' before it`
      : `${name} gives no value`;
    return problems.add(instruction, 'result', message);
  }
  if (operation.hasResult) checkResult(instruction, problems);
  for (let index = 0; index < sources.length; index++) {
    const role = operation.sources[index];
    if (role === 'address' && isWordPair(sources[index])) continue;
    if (scalarSources.has(role)) {
      if (sources[index].swizzle.length !== 1) {
        problems.expectLanes(instruction, index, 1, `the ${role} of ${name}`);
      }
    } else if (role === 'barycentric' || role === 'position') {
      problems.expectLanes(instruction, index, 2, name);
    } else if (role === 'register') checkRegisterAccess(instruction, index, problems);
    else if (role === 'value' || role === 'replacement') {
      checkStoredValue(instruction, index, problems);
    } else if (derefSources.has(role)) expectDeref(instruction, index, problems);
    if (role === 'data' || role === 'compare') {
      problems.expectBits(instruction, index, instruction.bitSize, 'the result is');
    } else if (coordinateSources.has(role)) expectWordOrHalf(instruction, index, role, problems);
    else if (takesNumber(role)) refuseBoolean(instruction, index, role, problems);
  }
  if (name === 'load_param' && Number(detail.param_idx ?? 0) >= owner.parameterCount) {
    const message = `${owner.name} has ${counted(owner.parameterCount, 'parameter')}, counted from 0`;
    problems.add(instruction, 'opcode', message);
  } else if (name === 'decl_reg') {
    checkRegisterDeclaration(instruction, problems);
  }
}

function takesNumber(role: string): boolean {
  return !booleanSources.has(role) && !derefSources.has(role) && role !== 'register';
}

function refuseBoolean(user: Instruction, index: number, role: string, problems: Problems): void {
  const { value } = user.sources[index];
  if (value.bitSize !== 1) return;
  problems.add(user, index, `${problems.nameOf(value)} is a boolean, but the ${role} is a number`);
}

function expectWordOrHalf(
  user: Instruction,
  index: number,
  role: string,
  problems: Problems,
): void {
  const { value } = user.sources[index];
  if (value.bitSize === 16 || value.bitSize === 32) return;
  const given = `${problems.nameOf(value)} is ${counted(value.bitSize, 'bit')} wide`;
  problems.add(user, index, `${given}, but the ${role} takes 16 or 32 bits`);
}

function checkResult(instruction: IntrinsicInstruction, problems: Problems): void {
  const { name, mostLanes, bitSizes } = instruction.operation;
  const { lanes, bitSize } = instruction;
  if (lanes > mostLanes) {
    const most = mostLanes === 1 ? '1 lane' : `up to ${mostLanes} lanes`;
    problems.add(instruction, 'result', `${name} gives ${most}, not ${lanes}`);
  } else if (!bitSizes.includes(bitSize)) {
    problems.add(
      instruction,
      'result',
      `${name} gives ${bitSizes.join(' or ')} bits, not ${bitSize}`,
    );
  }
}

function checkStoredValue(
  instruction: IntrinsicInstruction,
  index: number,
  problems: Problems,
): void {
  const { value, swizzle } = instruction.sources[index];
  if (instruction.lanes > 0) {
    problems.expectLanes(
      instruction,
      index,
      instruction.lanes,
      `this ${instruction.operation.name}`,
    );
    problems.expectBits(instruction, index, instruction.bitSize, 'the result is');
  } else if (swizzle.length > instruction.operation.mostLanes) {
    problems.expectLanes(
      instruction,
      index,
      instruction.operation.mostLanes,
      instruction.operation.name,
    );
  } else if (Number(instruction.detail.wrmask ?? 0) >= 2 ** swizzle.length) {
    const given = `${problems.nameOf(value)} gives ${counted(swizzle.length, 'lane')}`;
    problems.add(instruction, index, `${given}, but wrmask names a later one`);
  }
}

const mostRegisterElements = 65_536;

function checkRegisterDeclaration(instruction: IntrinsicInstruction, problems: Problems): void {
  const {
    num_components: lanes,
    bit_size: bits,
    num_array_elems: elements = 0,
  } = instruction.detail;
  if (![1, ...vectorSizes].includes(Number(lanes)) || !isBitSize(Number(bits))) {
    problems.add(instruction, 'opcode', `no register has ${lanes} lanes of ${bits} bits`);
  } else if (Number(elements) < 0 || Number(elements) > mostRegisterElements) {
    problems.add(
      instruction,
      'opcode',
      `a register array has up to ${mostRegisterElements} elements`,
    );
  }
}

function checkRegisterAccess(
  instruction: IntrinsicInstruction,
  index: number,
  problems: Problems,
): void {
  const register = instruction.sources[index].value;
  const name = problems.nameOf(register);
  if (register.kind !== 'intrinsic' || register.operation.name !== 'decl_reg') {
    return problems.add(instruction, index, `${name} is not a register from decl_reg`);
  }
  const {
    num_components: lanes,
    bit_size: bitSize,
    num_array_elems: elements = 0,
  } = register.detail;
  if (Number(instruction.detail.base ?? 0) >= Math.max(1, Number(elements))) {
    problems.add(instruction, index, `${name} has no element ${instruction.detail.base}`);
  } else if (instruction.lanes === 0) {
    problems.expectBits(instruction, 0, Number(bitSize), `${name} holds`);
    if (instruction.sources[0].swizzle.length > Number(lanes)) {
      problems.expectLanes(instruction, 0, Number(lanes), name);
    }
  } else if (instruction.lanes !== lanes || instruction.bitSize !== bitSize) {
    problems.add(
      instruction,
      'result',
      `${name} holds ${counted(Number(lanes), 'lane')} of ${bitSize} bits`,
    );
  }
}

function expectDeref(instruction: Instruction, index: number, problems: Problems): void {
  const { value } = instruction.sources[index];
  if (value.kind === 'deref' || value.kind === 'unknown') return;
  problems.add(instruction, index, `${problems.nameOf(value)} is not a deref`);
}

const requiredRoles: Readonly<Record<string, readonly string[] | undefined>> = {
  txb: ['bias'],
  txl: ['lod'],
  txd: ['ddx', 'ddy'],
  txf_ms: ['ms_index'],
};

const scalarRoles = new Set(
  'projector comparator bias lod min_lod ms_index texture_offset sampler_offset'.split(' '),
);

function checkLookup(instruction: TextureInstruction, problems: Problems): void {
  const { operation, detail } = instruction;
  const { roles } = detail;
  roles.forEach((role, index) => {
    if (roles.indexOf(role) < index) problems.add(instruction, index, `a second (${role}) operand`);
    else if (scalarRoles.has(role)) problems.expectLanes(instruction, index, 1, `(${role})`);
    else if (role.endsWith('_deref')) expectDeref(instruction, index, problems);
    if (/_(handle|offset)$/.test(role)) refuseBoolean(instruction, index, role, problems);
    else if (textureRoles.has(role) && !/_deref$|^backend/.test(role)) {
      expectWordOrHalf(instruction, index, role, problems);
    }
  });
  const needsCoordinates = !operation.query || operation.implicitDerivatives;
  const required = [
    ...(needsCoordinates ? ['coord'] : []),
    ...(requiredRoles[operation.name] ?? []),
  ];
  const missing = required.find((role) => !roles.includes(role));
  if (missing) {
    problems.add(instruction, 'opcode', `${operation.name} needs a (${missing}) operand`);
  }
  if (instruction.lanes > 5) {
    problems.add(instruction, 'result', 'a lookup gives up to four lanes, and a fifth when sparse');
  }
}
