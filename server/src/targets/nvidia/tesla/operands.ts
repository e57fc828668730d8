/** Which sources need no register on Tesla: A can be an attribute, B a constant or an immediate. */
import { removeDeadCode } from '../../../machine/dead-code';
import { cloneOperand, immediateOperand } from '../../../machine/operands';
import type { MachineInstruction, Operand } from '../../../machine/program';
import { ABSOLUTE, NEGATE } from '../../../machine/select/folding';
import type { MachinePass } from '../../../machine/target';
import { exchangeSources, FSET, FSETP, ISET, ISETP, SEL } from '../isa/compare';
import { INPUT_BANK } from '../isa/constant-banks';
import { F2F, F2I, FADD, FFMA, FMNMX, FMUL, I2F, I2I, isFloatMove, RRO } from '../isa/float';
import {
  applyModifiers,
  HIGH_HALF,
  isZero,
  noFields,
  type Operation,
  zero,
} from '../isa/instruction';
import { IADD, IMNMX, LOP, MOV, SHL, SHR } from '../isa/integer';
import { foldOperandsSwitch } from '../passes/fold-operands';
import { Rewriter } from './rewriter';
import { MAD16, MUL16 } from './rows';

const INPUT = 1;
const CONSTANT = 2;
const IMMEDIATE = 4;

/** In bytes: an operand's field counts 127 words. */
const furthestConstant = 4 * 127;

const each = (operations: Operation[], ...slots: number[]): [unknown, number[]][] =>
  operations.map((operation) => [operation, slots]);

/** By source: what it takes besides a register and zero. */
const rules = new Map([
  ...each([FADD, FMUL, IADD], INPUT, CONSTANT | IMMEDIATE),
  ...each([FMNMX, IMNMX, FSET, FSETP, ISET, ISETP], INPUT, CONSTANT),
  ...each([FFMA], INPUT, CONSTANT, CONSTANT),
  ...each([LOP, SHL, SHR], 0, IMMEDIATE),
  ...each([F2F, F2I, I2F, I2I], INPUT),
  ...each([RRO], 0),
  ...each([SEL, MUL16], 0, 0),
  ...each([MAD16], 0, 0, 0),
]);

/** Selection and the folding of modifiers follow Fermi, which takes more. */
export const evictOperands: MachinePass = {
  name: 'evict-operands',
  run(program) {
    const rewriter = new Rewriter(program);
    rewriter.run((instruction) => {
      const { operation, sources } = instruction;
      rules.get(operation)?.forEach((allowed, position) => {
        const source = sources[position];
        if (source.kind !== 'register' && !isZero(source) && !(allowed & kindOf(source))) {
          const plain = Object.assign(cloneOperand(source), { modifiers: 0 });
          sources[position] = Object.assign(rewriter.compute(MOV, noFields, [plain]), {
            modifiers: source.modifiers,
          });
        }
        if (operation === FADD && source.modifiers & ABSOLUTE && !isFloatMove(instruction)) {
          sources[position] = rewriter.compute(FADD, noFields, [zero(NEGATE), sources[position]]);
        }
      });
      return false;
    });
  },
};

export const foldTeslaOperands: MachinePass = {
  name: 'fold-operands',
  switch: foldOperandsSwitch,
  run(program) {
    const rewriter = new Rewriter(program);
    rewriter.run((instruction) => {
      foldInto(instruction, rewriter);
      return false;
    });
    removeDeadCode(program);
  },
};

function kindOf(operand: Operand | undefined): number {
  if (operand?.kind === 'immediate') return isZero(operand) ? 0 : IMMEDIATE;
  if (operand?.kind !== 'constant') return 0;
  if (operand.file === INPUT_BANK) return INPUT;
  return operand.bits <= furthestConstant ? CONSTANT : 0;
}

function foldInto(instruction: MachineInstruction, rewriter: Rewriter): void {
  const { sources } = instruction;
  const operation = instruction.operation as Operation;
  // A lone negation or saturation is a conversion here.
  const slots = isFloatMove(instruction) ? [0, INPUT] : rules.get(operation);
  if (!slots) return;
  const movedInto = (position: number): Operand | undefined => {
    const definition = rewriter.definitionOf(sources[position]);
    return definition?.operation === MOV ? definition.sources[0] : undefined;
  };
  const fits = (from: number, into: number): number =>
    Number((kindOf(movedInto(from)) & slots[into]) !== 0);
  const mayExchange =
    slots.length > 1 && sources[1].kind === 'register' && /free|mirror/.test(operation.exchange);
  if (
    mayExchange &&
    !isFloatMove(instruction) &&
    fits(0, 1) + fits(1, 0) > fits(0, 0) + fits(1, 1)
  ) {
    exchangeSources(instruction);
  }

  let taken = sources.reduce((kinds, source) => kinds | kindOf(source), 0);
  slots.forEach((allowed, position) => {
    const moved = movedInto(position);
    if (!moved) return;
    const { modifiers } = sources[position];
    if (isZero(moved)) {
      sources[position] = zero(modifiers & ~HIGH_HALF);
      return;
    }
    const kind = kindOf(moved) & allowed;
    // An attribute and a constant go together, but an immediate leaves room for neither.
    if (kind === 0 || (taken !== 0 && (taken ^ kind) !== (INPUT | CONSTANT))) return;
    taken |= kind;
    sources[position] =
      kind === IMMEDIATE
        ? immediateOperand(applyModifiers(moved.bits, modifiers, operation.type))
        : Object.assign(cloneOperand(moved), { modifiers });
  });
}
