/** The inputs that a case file gives. Whatever it leaves out comes from the seed. */
import { RunError } from '../../nir/environment';
import { slotsByName } from '../../nir/io-slots';
import { systemValues } from '../../ops/intrinsics/system-values';

export type WordsByName = Readonly<Record<string, readonly number[] | undefined>>;

export interface RunInput {
  /** By binding in a Vulkan shader, and otherwise by the NIR's index. A buffer is as long as its list. */
  readonly ssbo?: WordsByName;
  readonly ubo?: WordsByName;
  /** What `load_uniform` reads, four words a slot. */
  readonly uniforms?: readonly number[];
  readonly push?: readonly number[];
  /** The bits of specialisation constants, by their id. */
  readonly spec?: WordsByName;
  /** By location, and the same in every lane. */
  readonly inputs?: WordsByName;
  /** By the intrinsic's name without `load_`, and the same in every lane. */
  readonly system?: WordsByName;
}

type Reader = (value: unknown, path: string) => unknown;

function objectAt(value: unknown, path: string): Record<string, unknown> {
  if (typeof value === 'object' && value && !Array.isArray(value)) return { ...value };
  throw new RunError(`${path} must be an object`);
}

function readWords(value: unknown, path: string): number[] {
  if (!Array.isArray(value)) throw new RunError(`${path} must be a list of 32-bit words`);
  return value.map((word: number, index) => {
    if (Number.isInteger(word) && word >= -(2 ** 31) && word < 2 ** 32) return word >>> 0;
    throw new RunError(
      `${path}[${index}] is ${JSON.stringify(word)}, not a 32-bit integer (give a float as its bits)`,
    );
  });
}

function keyedBy(what: string, isKey: (key: string) => boolean): Reader {
  return (value, path) =>
    Object.fromEntries(
      Object.entries(objectAt(value, path)).map(([key, words]) => {
        if (!isKey(key)) throw new RunError(`${path} has the key "${key}", which is not ${what}`);
        return [key, readWords(words, `${path}.${key}`)];
      }),
    );
}

const whole = '(0|[1-9]\\d{0,8})';
const bufferKey = new RegExp(`^([1-9]\\d{0,8}\\.)?${whole}(\\[${whole}\\])?$`);
const readBuffers = keyedBy('a buffer index, or a binding such as 2, 1.2 or 2[1]', (key) =>
  bufferKey.test(key),
);

const readers = new Map<string, Reader>([
  ['ssbo', readBuffers],
  ['ubo', readBuffers],
  ['uniforms', readWords],
  ['push', readWords],
  ['spec', keyedBy("a constant's id", (key) => new RegExp(`^${whole}$`).test(key))],
  ['inputs', keyedBy('a location such as VARYING_SLOT_VAR0', (key) => slotsByName.has(key))],
  ['system', keyedBy('a system value such as vertex_id', (key) => systemValues.has(key))],
]);

function readRun(value: unknown, path: string): RunInput {
  // A case may keep its expected results beside its inputs.
  const fields = Object.entries(objectAt(value, path)).filter(([key]) => key !== 'expect');
  return Object.fromEntries(
    fields.map(([key, field]) => {
      const read = readers.get(key);
      if (read) return [key, read(field, `${path}.${key}`)];
      const known = [...readers.keys()].join(', ');
      throw new RunError(`${path} has the key "${key}", but a run can only give ${known}`);
    }),
  );
}

/** Throws a `RunError` that says what is wrong, and where. */
export function parseCase(text: string): RunInput[] {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new RunError(`the case is not JSON: ${(error as Error).message}`);
  }
  const { runs } = objectAt(json, 'the case');
  if (!Array.isArray(runs)) throw new RunError('the case needs a list called "runs"');
  return runs.map((run, index) => readRun(run, `runs[${index}]`));
}
