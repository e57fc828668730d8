/** Checks an intrinsic against its row, and each source against its role. */
import { counted } from '../../base/wording';
import { isBitSize, vectorSizes } from '../../ops/operation';
import { isWordPair } from '../operands';
import type { IntrinsicInstruction, NirFunction } from '../shader';
import { expectDeref, expectWordOrHalf, type Problems, refuseBoolean } from './problem';

const scalarSources = new Set([
  'offset',
  'address',
  'vertex',
  'index',
  'scalar_offset',
  'element',
  'distance',
  'condition',
  'data',
  'compare',
]);
/** Every other role is a number or a handle. */
const booleanSources = new Set(['condition', 'value', 'replacement', 'compared']);
const coordinateSources = new Set(['coord', 'barycentric', 'position']);
const derefSources = new Set(['deref', 'destination', 'source']);

export function checkIntrinsic(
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
  if (operation.hasResult !== instruction.components > 0) {
    const message = operation.hasResult
      ? `${name} gives a value, so it needs a definition such as '32 %name =' before it`
      : `${name} gives no value`;
    return problems.add(instruction, 'result', message);
  }
  if (operation.hasResult) checkResult(instruction, problems);
  for (let index = 0; index < sources.length; index++) {
    checkSourceShape(instruction, index, problems);
    checkSourceWidth(instruction, index, problems);
  }
  if (name === 'load_param' && Number(detail.param_idx ?? 0) >= owner.parameterCount) {
    const message = `${owner.name} has ${counted(owner.parameterCount, 'parameter')}, counted from 0`;
    problems.add(instruction, 'opcode', message);
  } else if (name === 'decl_reg') {
    checkRegisterDeclaration(instruction, problems);
  }
}

function checkSourceShape(
  instruction: IntrinsicInstruction,
  index: number,
  problems: Problems,
): void {
  const { operation, sources } = instruction;
  const { name } = operation;
  const role = operation.sources[index];
  if (role === 'address' && isWordPair(sources[index])) return;
  if (scalarSources.has(role)) {
    if (sources[index].swizzle.length !== 1) {
      problems.expectComponents(instruction, index, 1, `the ${role} of ${name}`);
    }
  } else if (role === 'barycentric' || role === 'position') {
    problems.expectComponents(instruction, index, 2, name);
  } else if (role === 'register') checkRegisterAccess(instruction, index, problems);
  else if (role === 'value' || role === 'replacement') {
    checkStoredValue(instruction, index, problems);
  } else if (derefSources.has(role)) expectDeref(instruction, index, problems);
}

function checkSourceWidth(
  instruction: IntrinsicInstruction,
  index: number,
  problems: Problems,
): void {
  const role = instruction.operation.sources[index];
  if (role === 'data' || role === 'compare') {
    problems.expectBits(instruction, index, instruction.bitSize, 'the result is');
  } else if (coordinateSources.has(role)) expectWordOrHalf(instruction, index, role, problems);
  else if (takesNumber(role)) refuseBoolean(instruction, index, role, problems);
}

function takesNumber(role: string): boolean {
  return !booleanSources.has(role) && !derefSources.has(role) && role !== 'register';
}

function checkResult(instruction: IntrinsicInstruction, problems: Problems): void {
  const { name, mostComponents, bitSizes } = instruction.operation;
  const { components, bitSize } = instruction;
  if (components > mostComponents) {
    const most = mostComponents === 1 ? '1 lane' : `up to ${mostComponents} lanes`;
    problems.add(instruction, 'result', `${name} gives ${most}, not ${components}`);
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
  if (instruction.components > 0) {
    problems.expectComponents(
      instruction,
      index,
      instruction.components,
      `this ${instruction.operation.name}`,
    );
    problems.expectBits(instruction, index, instruction.bitSize, 'the result is');
  } else if (swizzle.length > instruction.operation.mostComponents) {
    problems.expectComponents(
      instruction,
      index,
      instruction.operation.mostComponents,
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
    num_components: components,
    bit_size: bits,
    num_array_elems: elements = 0,
  } = instruction.detail;
  if (![1, ...vectorSizes].includes(Number(components)) || !isBitSize(Number(bits))) {
    problems.add(instruction, 'opcode', `no register has ${components} lanes of ${bits} bits`);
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
    num_components: components,
    bit_size: bitSize,
    num_array_elems: elements = 0,
  } = register.detail;
  if (Number(instruction.detail.base ?? 0) >= Math.max(1, Number(elements))) {
    problems.add(instruction, index, `${name} has no element ${instruction.detail.base}`);
  } else if (instruction.components === 0) {
    problems.expectBits(instruction, 0, Number(bitSize), `${name} holds`);
    if (instruction.sources[0].swizzle.length > Number(components)) {
      problems.expectComponents(instruction, 0, Number(components), name);
    }
  } else if (instruction.components !== components || instruction.bitSize !== bitSize) {
    problems.add(
      instruction,
      'result',
      `${name} holds ${counted(Number(components), 'lane')} of ${bitSize} bits`,
    );
  }
}
