/** What became of one source value: its registers, how long it lives, and any spill. */
import { callsTo, lineOf, type Locations, type Origin } from '../../base/locations';
import { Fate } from '../../compile/result';
import { componentLetters, definitionAt } from '../statements';
import { type Holding, holdingsByCopy, registerName } from '../value-places';
import { code, lineLink, phrase, type Phrase, series } from './prose';
import type { Subject } from './subject';

const mostPlaces = 16;
const mostCalls = 4;

/** One sentence for each run of components, of each copy. */
export function describePlaces(subject: Subject, line: number): Phrase[] {
  const { values, locations } = subject.result;
  const copies = values ? holdingsByCopy(values, line) : [];
  const width = definitionAt(subject.syntax, line)?.components ?? 0;
  const sentences = copies.slice(0, mostPlaces).flatMap((places) =>
    places.map((place) => {
      const partial = places.length > 1 && width !== 1;
      const components = partial
        ? phrase`${code(`.${componentLetters(place.components, width)}`)}: `
        : [];
      const call = copies.length > 1 ? describeCalls(locations, place.origin) : [];
      return phrase`${call}${components}${describePlace(subject, line, place)}.`;
    }),
  );
  const unlisted = copies.length > mostPlaces ? [[`It has ${copies.length} copies in all.`]] : [];
  return [...sentences.slice(0, mostPlaces), ...unlisted];
}

/** Only the innermost calls, since a chain can be thousands long. */
function describeCalls(locations: Locations, origin: Origin): Phrase {
  const links = callsTo(locations, origin)
    .slice(-mostCalls)
    .map((call) => lineLink(lineOf(locations, call)));
  return phrase`Through the call${links.length > 1 ? 's' : ''} at ${series(links)}: `;
}

function describePlace({ syntax, result }: Subject, line: number, place: Holding): Phrase {
  const { fate, related, first, end, liveFrom, liveTo } = place;
  const registers = first < 0 ? null : code(registerName(result.files[place.file], first, end));
  const live = liveFrom < 0 ? [] : phrase`, live from ${lineLink(liveFrom)} to ${lineLink(liveTo)}`;
  // The SSA allocator may move a value while it is live.
  const held = result.allocator === 'ssa' ? 'Starts in' : 'In';
  switch (fate) {
    case Fate.Dead:
      return ['Dead: nothing that matters reads it'];
    case Fate.InRegister:
      return phrase`${held} ${registers ?? 'a register'}${live}`;
    case Fate.Spilled:
      return phrase`${registers ? phrase`Made in ${registers}, then spilled` : 'Spilled'}${live}`;
    case Fate.Remade:
      return ['Remade at its uses, so that it holds no register in between'];
    case Fate.Folded:
      return phrase`Needs no register: folded into ${related < 0 || related === line ? 'its use' : lineLink(related)}`;
    case Fate.Merged: {
      const other = definitionAt(syntax, related);
      const twin = other
        ? phrase`${code(other.name, related)}`
        : phrase`a result of ${lineLink(related)}`;
      return phrase`${registers ? phrase`${held} ${registers}, shared` : 'Merged'} with ${twin}${live}`;
    }
    case Fate.Constant:
      return ['Found to be a constant'];
    case Fate.InMemory:
      return ['Needs no register: it names a variable or a place in memory'];
  }
}
