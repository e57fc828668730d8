/**
 * Gives a load the value that an earlier store or load of the same place had, and removes a store that
 * is overwritten in its block before anything could read it.
 */
import { firstBlock, lastBlock } from '../../../nir/control-flow';
import { wholeOf } from '../../../nir/create';
import { applyReplacements, currentSource, replaceValue } from '../../../nir/edit/rewrite';
import { componentsOfSource } from '../../../nir/edit/builder';
import { isReorderable } from '../../../nir/queries';
import type { Block, ControlNode, Instruction, Shader, Source } from '../../../nir/shader';
import { bytesOf } from '../../../nir/variables/layout';
import type { Pass } from '../../pass';
import {
  Anchor,
  isPlainAccess,
  isShared,
  isStore,
  isWhole,
  mayChangeMemory,
  mayOverlap,
  type Place,
  placeOf,
} from './places';

export const forwardStores: Pass = {
  name: 'forward-stores',
  switch: {
    name: 'forward-stores',
    help: 'Reuse what was last stored or loaded at a place, and remove overwritten stores',
    onByDefault: true,
  },
  needs: (each) => isPlainAccess(each) && !isReorderable(each),
  run: (shader) => new Forwarding(shader).run(),
};

interface Contents {
  /** Rises in the order of the code. */
  readonly number: number;
  readonly place: Place;
  readonly value: Source;
}

/** Each access is compared with those before it, so only this many are remembered. */
const mostRemembered = 128;

/** An access that may be forwarded, one that changes any memory, or neither. */
function classify(instruction: Instruction, root: Anchor): Place | 'anything' | null {
  if (!isPlainAccess(instruction)) return mayChangeMemory(instruction) ? 'anything' : null;
  if (isReorderable(instruction)) return null;
  return isShared(instruction) ? 'anything' : placeOf(instruction, root);
}

const covers = (outer: Place, inner: Place): boolean =>
  outer.origin === inner.origin && outer.start <= inner.start && inner.end <= outer.end;

/** What a store leaves known. Most overlap nothing, and then the list is not copied. */
function untouchedBy(store: Place, known: readonly Contents[]): readonly Contents[] {
  const stays = ({ place }: Contents): boolean => !mayOverlap(place, store);
  return known.every(stays) ? known : known.filter(stays);
}

function notReadBy(load: Place, stores: readonly Place[]): Place[] {
  return stores.filter((store) => !mayOverlap(store, load));
}

/** Both lists must be in the order of the code. */
function commonTo(one: readonly Contents[], other: readonly Contents[]): readonly Contents[] {
  if (one === other) return one;
  const common: Contents[] = [];
  let at = 0;
  for (const contents of one) {
    while (at < other.length && other[at].number < contents.number) at++;
    if (other[at] === contents) common.push(contents);
  }
  return common;
}

class Forwarding {
  private changed = false;
  private readonly root = new Anchor();
  private count = 0;

  constructor(private readonly shader: Shader) {}

  run(): boolean {
    this.walk(this.shader.entry.body, []);
    if (this.changed) applyReplacements(this.shader.entry);
    return this.changed;
  }

  /** Returns what is still known at the end. */
  private walk(nodes: readonly ControlNode[], known: readonly Contents[]): readonly Contents[] {
    for (const node of nodes) {
      if (node.kind === 'block') known = this.walkBlock(node, known);
      else if (node.kind === 'loop') {
        this.walk(node.body, (known = this.surviving(known, node.body)));
      } else known = commonTo(this.walk(node.thenArm, known), this.walk(node.elseArm, known));
    }
    return known;
  }

  /** What no trip of a loop can change. */
  private surviving(known: readonly Contents[], body: readonly ControlNode[]): readonly Contents[] {
    const { blocks } = this.shader.entry;
    for (
      let index = firstBlock(body).index;
      known.length > 0 && index <= lastBlock(body).index;
      index++
    ) {
      for (const instruction of blocks[index].instructions) {
        const place = classify(instruction, this.root);
        if (place === 'anything') return [];
        if (place && isStore(place)) known = untouchedBy(place, known);
      }
    }
    return known;
  }

  private walkBlock({ instructions }: Block, entering: readonly Contents[]): readonly Contents[] {
    let known = entering;
    let unread: Place[] = [];
    const remember = (place: Place, value: Source): void => {
      // The list that came in is shared with the blocks around this one.
      const own = known === entering ? known.slice() : (known as Contents[]);
      if (own.push({ number: this.count++, place, value }) > mostRemembered) own.shift();
      known = own;
    };
    for (const instruction of instructions) {
      const place = classify(instruction, this.root);
      if (place === 'anything') [known, unread] = [[], []];
      else if (place && isStore(place)) {
        known = untouchedBy(place, known);
        unread = this.withStore(unread, place);
        if (isWhole(place)) remember(place, currentSource(instruction.sources[0]));
      } else if (place && !this.forward(place, known)) {
        unread = notReadBy(place, unread);
        remember(place, wholeOf(instruction));
      }
    }
    return known;
  }

  /** The stores that nothing has read, once this one has joined them and removed those that it overwrites. */
  private withStore(unread: Place[], store: Place): Place[] {
    if (unread.length > mostRemembered) unread.shift();
    const kept = unread.filter((earlier) => !this.removeIfOverwritten(earlier, store));
    kept.push(store);
    return kept;
  }

  private removeIfOverwritten(earlier: Place, later: Place): boolean {
    if (!covers(later, earlier) || !isWhole(later)) return false;
    earlier.access.block = null;
    return (this.changed = true);
  }

  private forward(load: Place, known: readonly Contents[]): boolean {
    const size = bytesOf({ components: 1, bitSize: load.bitSize });
    const contents = known.findLast(
      ({ place }) =>
        covers(place, load) &&
        place.bitSize === load.bitSize &&
        (load.start - place.start) % size === 0,
    );
    if (!contents) return false;
    replaceValue(
      load.access,
      componentsOfSource(
        contents.value,
        (load.start - contents.place.start) / size,
        load.components,
      ),
    );
    return (this.changed = true);
  }
}
