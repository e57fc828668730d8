/** The lists after an intrinsic's operands, in the forms that Mesa has printed over the years. */
import type { Draft, IndexList, InstructionStatement } from '../statement';
import { noIndices, parseIndices } from './indices';
import { Char, type Scanner } from './scanner';

/**
 * Until 2021 indices were bare numbers. Releases only added to the end of these lists, and the
 * indices after those named here change nothing that we model.
 */
const leadingIndices: readonly [intrinsics: RegExp, keys: readonly string[]][] = [
  [/^load_(?:per_vertex_|interpolated_)?(?:in|out)put$/, ['base', 'component', 'type', 'io']],
  [/^store_(?:per_vertex_)?output$/, ['base', 'wrmask', 'component', 'type', 'io']],
  [/^load_(?:uniform|push_constant|constant)$/, ['base', 'range']],
  [/^(?:load_shared|shared_atomic_\w+)$/, ['base']],
  [/^store_shared$/, ['base', 'wrmask']],
  [/^store_(?:ssbo|global|deref|var)$/, ['wrmask']],
  [/^(?:load_(?:ubo|ssbo|global|deref|var)|(?:ssbo|global|deref)_atomic_\w+)$/, []],
  [/^load_barycentric_\w+$/, ['interp_mode']],
  [/^(?:emit_vertex|end_primitive)$/, ['stream_id']],
  [/^load_param$/, ['param_idx']],
];

/** `byKeyword` says that the line has the old dialect's `intrinsic`, and no `@`. */
export function readIndexLists(
  scanner: Scanner,
  draft: Draft<InstructionStatement>,
  byKeyword: boolean,
): IndexList {
  const start = scanner.position;
  const lists: string[] = [];
  while (scanner.at(Char.Open)) lists.push(scanner.group(Char.Open, Char.Close));
  let list: string | null = lists.at(-1) ?? '';
  if (/^\s*-?\d/.test(list)) {
    const inComments = scanner.trailer().match(/(?<=\/\* )[\w-]+=\S+/g);
    if (!inComments && !(byKeyword && /^[-\d\s,]+$/.test(list))) {
      scanner.fail('expected key=value in the index list', start, scanner.tokenEnd);
    }
    list = inComments?.join(', ') ?? nameByPosition(draft.opcode.text, list.split(',').map(Number));
    if (list === null) draft.unmodelled = "the intrinsic's indices have no names";
  }
  const indices = list ? parseIndices(list) : noIndices;
  if (typeof indices === 'string') {
    scanner.fail(indices, start, scanner.tokenEnd);
    return noIndices;
  }
  return byKeyword && lists.length === 2 ? { ...indices, variables: lists[0].trim() } : indices;
}

/** Null when the order is not known and matters, as it does unless every index is zero. */
function nameByPosition(intrinsic: string, values: readonly number[]): string | null {
  const keys = leadingIndices.find(([intrinsics]) => intrinsics.test(intrinsic))?.[1];
  if (!keys) return values.some((value) => value !== 0) ? null : '';
  return keys
    .slice(0, values.length)
    .flatMap((key, position) => entriesFor(key, values[position]))
    .join(', ');
}

function entriesFor(key: string, value: number): string[] {
  // Types were numbered differently from one release to the next.
  if (key === 'type') return [];
  // Seven bits hold the location, and the next six the number of slots.
  if (key === 'io') return [`location=${value & 0x7f}`, `slots=${(value >> 7) & 0x3f}`];
  return [`${key}=${value}`];
}
