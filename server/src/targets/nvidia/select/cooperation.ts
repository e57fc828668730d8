/** What concerns other lanes: derivatives, discards and barriers. */
import { immediateOperand } from '../../../machine/operands';
import { hasScope } from '../../../nir/queries';
import { derivativeNames } from '../../../ops/alu/floats';
import { BAR, KIL, SHFL } from '../isa/control';
import { FSWZADD } from '../isa/float';
import { noFields } from '../isa/instruction';
import { MEMBAR } from '../isa/memory';
import type { IntrinsicSelector, IntrinsicSelectors } from './selection';

/** SHFL's third source: lanes exchange values only within their quad. */
const withinQuad = 0x1c03;

/** The hardware has only fine derivatives, which serve as coarse ones too. */
function derivative(partnerBit: number, pattern: number): IntrinsicSelector {
  return (selection, intrinsic) => {
    for (const word of selection.wordsOf(intrinsic.sources[0])) {
      const own = selection.inRegister(word);
      const sources = [
        selection.operand(own),
        immediateOperand(partnerBit),
        immediateOperand(withinQuad),
      ];
      const partner = selection.temporary(SHFL, { mode: 'BFLY' }, sources);
      selection.define(
        intrinsic,
        selection.compute(FSWZADD, { pattern }, [partner, selection.operand(own)]),
      );
    }
  };
}

const demote: IntrinsicSelector = (selection, { sources: [condition] }) => {
  const guard = condition && selection.readPredicate(condition);
  selection.emitUnder(guard, KIL, noFields, [], []);
};

const barrier: IntrinsicSelector = (selection, intrinsic) => {
  const reachesDevice = /DEVICE|QUEUE/.test(String(intrinsic.detail.memory_scope));
  if (hasScope(intrinsic, 'memory_scope')) {
    selection.emit(MEMBAR, { mode: reachesDevice ? 'GL' : 'CTA' }, [], []);
  }
  // A patch runs in one warp, so a control shader has nothing to wait for.
  if (hasScope(intrinsic, 'execution_scope') && selection.stage !== 'tess_ctrl') {
    selection.emit(BAR, noFields, [], []);
  }
};

export const cooperationSelectors: IntrinsicSelectors = {
  ...Object.fromEntries(
    derivativeNames.map((name) => [
      name,
      name.startsWith('ddx') ? derivative(1, 0x99) : derivative(2, 0xa5),
    ]),
  ),
  demote,
  demote_if: demote,
  barrier,
};
