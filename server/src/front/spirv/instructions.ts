/** The table of all opcodes that compute or do something, and how one is read. */
import { Malformed } from '../../base/errors';
import { arithmeticRules } from './arithmetic';
import { type Operation, opcodeName } from './binary';
import { compositeRules } from './composites';
import { constantRules } from './constants';
import { extendedInstruction } from './glsl-functions';
import { imageRules } from './images';
import { matrixRules } from './matrices';
import { conforming } from './pointers';
import type { Reader } from './reader';
import { subgroupRules } from './subgroups';
import { synchronizationRules } from './synchronization';
import { isSource, type Rule, type Value } from './values';
import { variableRules } from './variables';

/** Its operands are constants, so the instruction that it names folds to one. */
const specializationOperation: Rule = (read, operation) => {
  const [opcode, ...operands] = operation.operands;
  const name = opcodeName(opcode);
  const rule = arithmeticRules[name] ?? compositeRules[name];
  if (!rule || operands.length === 0) throw new Malformed(`Op${name} cannot make a constant`);
  return rule(read, { ...operation, name, operands });
};

const rules = new Map(
  Object.entries({
    ...constantRules,
    ...variableRules,
    ...compositeRules,
    ...arithmeticRules,
    ...matrixRules,
    ...imageRules,
    ...synchronizationRules,
    ...subgroupRules,
    ExtInst: extendedInstruction,
    SpecConstantOp: specializationOperation,
  }),
);

/** Says in a `Malformed` error which instruction it is about. */
export function blaming<Result>(operation: Operation, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw blamedOn(operation, error);
  }
}

function blamedOn({ name, position }: Operation, error: unknown): unknown {
  if (!(error instanceof Malformed) || error.cause) return error;
  return new Malformed(`in Op${name} at word ${position}, ${error.message}`, { cause: error });
}

export function readInstruction(read: Reader, operation: Operation): void {
  const { name, result, place } = operation;
  read.moveTo(place);
  const rule = rules.get(name);
  if (!rule) throw read.unsupported(`Op${name} instructions`);
  read.builder.exact = read.isAllExact || read.module.decorationsOf(result).has('NoContraction');
  try {
    define(read, operation, rule(read, operation) ?? undefined);
  } catch (error) {
    throw blamedOn(operation, error);
  }
}

export function define(
  read: Reader,
  { type: typeId, result }: Operation,
  value: Value | undefined,
): void {
  if (!value || result === 0) return;
  const type = read.type(typeId);
  read.values.set(result, type.kind === 'numeric' ? conforming(value, type) : value);
  if (!isSource(value)) return;
  // An optimised module has no variables left, but may still name its values.
  const isNew = value.value.kind !== 'constant' && value.value.origin === read.builder.origin;
  const name = isNew && read.module.debug.names.get(result);
  if (name) read.addVariable(name, 'local', read.builder.origin).values.push(value);
}
