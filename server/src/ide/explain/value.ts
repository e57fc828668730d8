/** What became of one source value: its registers, how long it lives, and any spill. */
import { Fate } from '../../compile/result';
import { componentLetters, definitionAt } from '../statements';
import { type Holding, holdingsOf, registerName } from '../value-places';
import { code, lineLink, phrase, type Phrase } from './prose';
import type { Subject } from './subject';

const mostPlaces = 16;

/** One sentence for each run of components. */
export function describePlaces(subject: Subject, line: number): Phrase[] {
  const { values } = subject.result;
  if (!values) return [];
  const places = holdingsOf(values, line);
  const width = definitionAt(subject.syntax, line)?.components ?? 0;
  return places.slice(0, mostPlaces).map((place) => {
    const partial = places.length > 1 && width !== 1;
    const components = partial
      ? phrase`${code(`.${componentLetters(place.components, width)}`)}: `
      : [];
    return phrase`${components}${describePlace(subject, line, place)}.`;
  });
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
