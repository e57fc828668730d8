import { firstBlock, jumpOf, lastBlock } from '../../nir/control-flow';
import type { Block, Loop } from '../../nir/shader';
import { isUnreachable } from '../prune';

/** The block before the loop. */
export function preheaderOf(loop: Loop): Block {
  return firstBlock(loop.body).predecessors[0];
}

export function outerLoop(loop: Loop): Loop | null {
  return preheaderOf(loop).loop;
}

export function runsOnce(loop: Loop): boolean {
  const last = lastBlock(loop.body);
  return jumpOf(last) === 'break' || isUnreachable(last);
}
