/** Drivers add indices of their own, so an unknown one is let pass unless it looks like a typo. */
import { atomicOpNames } from '../../ops/intrinsics/atomics';
import { quote } from '../../syntax/line/scanner';
import type { IntrinsicStatement } from '../../syntax/statement';
import { closestName, didYouMean } from '../../syntax/suggest';
import { slotsByName } from '../io-slots';
import { rememberingClosest } from './closest';
import type { BuildContext } from './context';

/** Those that change the result when they are lost. */
const decisiveIndices = [
  'base',
  'component',
  'wrmask',
  'location',
  'atomic_op',
  'image_dim',
  'image_array',
  'stream_id',
  'reduction_op',
];
const closestIndex = rememberingClosest(decisiveIndices);

export function checkIndexSpelling(
  context: BuildContext,
  { opcode, detail }: IntrinsicStatement,
): void {
  const warn = (what: string, written: string, meant: string): void => {
    const message = `unknown ${what} ${quote(written)}, which is ignored${didYouMean(meant)}`;
    context.report(opcode, { severity: 'warning', code: 'syntax', message });
  };
  for (const key in detail) {
    const meant = decisiveIndices.includes(key) ? undefined : closestIndex(key);
    if (meant && !(meant in detail)) warn('index', key, meant);
  }
  const { location, atomic_op: atomic } = detail;
  if (typeof location === 'string' && !slotsByName.has(location)) {
    const meant = closestName(location, slotsByName.keys());
    if (meant) warn('location', location, meant);
  }
  if (typeof atomic === 'string' && !atomicOpNames.has(atomic)) {
    const meant = closestName(atomic, atomicOpNames);
    const message = `unknown atomic_op ${quote(atomic)}${didYouMean(meant)}`;
    if (meant) context.report(opcode, { severity: 'error', code: 'invalid-ir', message });
  }
}
