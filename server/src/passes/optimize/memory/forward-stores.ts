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
  run: (shader) => new Forwarding(shader).run(),
};

interface Contents {
  readonly place: Place;
  readonly value: Source;
}

/** Each access is compared with those before it, so only this many are remembered. */
const mostRemembered = 128;

/** An access that may be forwarded, one that changes any memory, or neither. */
function classify(instruction: Instruction): Place | 'anything' | null {
  if (!isPlainAccess(instruction)) return mayChangeMemory(instruction) ? 'anything' : null;
  if (isReorderable(instruction)) return null;
  return isShared(instruction) ? 'anything' : placeOf(instruction);
}

const covers = (outer: Place, inner: Place): boolean =>
  outer.origin === inner.origin && outer.start <= inner.start && inner.end <= outer.end;

class Forwarding {
  private changed = false;

  constructor(private readonly shader: Shader) {}

  run(): boolean {
    this.walk(this.shader.entry.body, []);
    if (this.changed) applyReplacements(this.shader.entry);
    return this.changed;
  }

  /** Returns what is still known at the end. */
  private walk(nodes: readonly ControlNode[], entering: readonly Contents[]): Contents[] {
    let known = [...entering];
    for (const node of nodes) {
      if (node.kind === 'block') known = this.walkBlock(node, known);
      else if (node.kind === 'loop') {
        this.walk(node.body, (known = this.surviving(known, node.body)));
      } else {
        const [afterThen, afterElse] = [node.thenArm, node.elseArm].map(
          (arm) => new Set(this.walk(arm, known)),
        );
        known = known.filter((contents) => afterThen.has(contents) && afterElse.has(contents));
      }
    }
    return known;
  }

  /** What no trip of a loop can change. */
  private surviving(known: Contents[], body: readonly ControlNode[]): Contents[] {
    const { blocks } = this.shader.entry;
    for (
      let index = firstBlock(body).index;
      known.length > 0 && index <= lastBlock(body).index;
      index++
    ) {
      for (const instruction of blocks[index].instructions) {
        const place = classify(instruction);
        if (place === 'anything') return [];
        if (place && isStore(place)) {
          known = known.filter((contents) => !mayOverlap(contents.place, place));
        }
      }
    }
    return known;
  }

  private walkBlock({ instructions }: Block, known: Contents[]): Contents[] {
    let unread: Place[] = [];
    for (const instruction of instructions) {
      const place = classify(instruction);
      if (place === 'anything') [known, unread] = [[], []];
      else if (place && isStore(place)) {
        known = known.filter((contents) => !mayOverlap(contents.place, place));
        unread = [
          ...unread
            .slice(-mostRemembered)
            .filter((earlier) => !this.removeIfOverwritten(earlier, place)),
          place,
        ];
        if (isWhole(place)) known.push({ place, value: currentSource(instruction.sources[0]) });
      } else if (place && !this.forward(place, known)) {
        unread = unread.filter((store) => !mayOverlap(store, place));
        known.push({ place, value: wholeOf(instruction) });
      }
      if (known.length > mostRemembered) known.shift();
    }
    return known;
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
