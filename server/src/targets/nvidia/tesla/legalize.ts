/** Rewrites what was selected as for Fermi into instructions that Tesla has. */
import { removeDeadCode } from '../../../machine/dead-code';
import { cloneOperand, constantOperand, valueOperand } from '../../../machine/operands';
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import type { Stage } from '../../../ops/operation';
import { ALD, ALD_OUTPUT, AST } from '../isa/attributes';
import { INPUT_BANK } from '../isa/constant-banks';
import { FSWZADD } from '../isa/float';
import {
  type Fields,
  fieldsOf,
  isZero,
  noFields,
  type Operation,
  operationOf,
} from '../isa/instruction';
import { IADD, IMAD, IMUL, ISCADD, MOV, SHL } from '../isa/integer';
import { LDS, STS } from '../isa/memory';
import { textureOf } from '../isa/texture-fields';
import { Conditions } from './conditions';
import { tieLookup } from './lookups';
import { expandMultiply } from './multiplies';
import { Rewriter } from './rewriter';
import { QUAD_X, QUAD_Y } from './rows';

/** These move 32 bits at a time. */
const narrowAccesses: ReadonlySet<unknown> = new Set([ALD, ALD_OUTPUT, AST, LDS, STS]);

export const legalize: MachinePass = {
  name: 'legalize',
  run(program, { info }) {
    const rewriter = new Rewriter(program);
    const conditions = new Conditions(rewriter);
    rewriter.run(
      (instruction) =>
        conditions.rewrite(instruction) || rewrite(rewriter, instruction, info.stage),
      () => conditions.enterBlock(),
    );
    removeDeadCode(program);
    program.textures.forEach((choice, at) => {
      program.textures[at] = {
        ...choice,
        roles: textureOf(program.table.detail(choice.instruction) as Fields).groups,
      };
    });
  },
};

function rewrite(rewriter: Rewriter, instruction: MachineInstruction, stage: Stage): boolean {
  const { results, sources } = instruction;
  const operation = operationOf(instruction);
  if (operation === IMUL || operation === IMAD) {
    expandMultiply(rewriter, instruction);
  } else if (operation === ISCADD) {
    rewriter.emit(IADD, noFields, results, [
      rewriter.compute(SHL, noFields, [sources[0], sources[2]]),
      sources[1],
    ]);
  } else if (operation === FSWZADD) {
    const shuffle = rewriter.definitionOf(sources[0]) as MachineInstruction;
    rewriter.emit(shuffle.sources[1].bits === 1 ? QUAD_X : QUAD_Y, noFields, results, [sources[1]]);
  } else if (narrowAccesses.has(operation)) {
    splitAccess(rewriter, instruction, stage);
  } else {
    if (operation && fieldsOf(instruction).texture) tieLookup(rewriter, instruction);
    return false;
  }
  return true;
}

function splitAccess(rewriter: Rewriter, access: MachineInstruction, stage: Stage): void {
  const { results, sources } = access;
  const operation = access.operation as Operation;
  const whole = fieldsOf(access);
  const { offset = 0, bytes = 4, varying } = whole;
  (results.at(0) ?? sources[1]).values.forEach((value, word) => {
    const data = valueOperand(rewriter.program, value);
    const part = varying && { slot: varying.slot, component: varying.component + word };
    const fields: Fields = {
      ...whole,
      offset: offset + 4 * word,
      bytes: Math.min(bytes, 4),
      varying: part,
    };
    const others: Operand[] = sources.map(cloneOperand);
    if (results.length === 0) rewriter.emit(operation, fields, [], others.with(1, data));
    else if (stage === 'vertex' && operation === ALD && part && isZero(sources[0])) {
      rewriter.emit(
        MOV,
        noFields,
        [data],
        [constantOperand(INPUT_BANK, 16 * part.slot + 4 * part.component)],
      );
    } else rewriter.emit(operation, fields, [data], others);
  });
}
