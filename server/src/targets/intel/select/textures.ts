/** Lookups, as sampler messages: the coordinates in one register, and the other operands after it. */
import type { Lookup } from '../../../nir/environment';
import type { TextureInstruction } from '../../../nir/shader';
import { axisCount, plainDimension, roundLayer } from '../../../ops/textures';
import { type Request, sends } from '../isa/send';
import { countTo, selectSend } from './messages';
import type { Selection } from './selection';
import { type Channel, immediateWord } from './word';

const messageNames: Readonly<Record<string, string>> = {
  tex: 'sample',
  txb: 'sample_b',
  txl: 'sample_l',
  txd: 'sample_d',
  txf: 'ld',
  txf_ms: 'ld2dms',
  tg4: 'gather4',
  txs: 'resinfo',
  lod: 'lod',
  query_levels: 'resinfo',
  texture_samples: 'sampleinfo',
};

/** The operands by role, packed in order. None is split between two registers. */
class Layout {
  readonly parts: Channel[][] = [];
  readonly roles: string[] = [];
  private readonly fields = new Map<string, (request: Request) => number[]>();

  add(role: string, words: readonly Channel[], startsRegister: boolean): void {
    if (startsRegister || (this.parts.at(-1)?.length ?? 4) + words.length > 4) {
      this.parts.push([]);
      this.roles.push('');
    }
    const part = this.parts.length - 1;
    const first = this.parts[part].push(...words) - words.length;
    this.roles[part] += this.roles[part] === '' ? role : `, ${role}`;
    this.fields.set(role, ({ parts }) => parts[part].slice(first, first + words.length));
  }

  /** For an operand that the header or the descriptor carries. */
  addConstant(role: string, words: readonly Channel[]): void {
    this.fields.set(role, () => words.map(({ index }) => index));
  }

  read(role: string, request: Request): number[] | undefined {
    return this.fields.get(role)?.(request);
  }
}

export function selectLookup(selection: Selection, lookup: TextureInstruction): void {
  const { operation, detail } = lookup;
  const isImplicit = operation.implicitDerivatives && selection.shader.info.stage === 'fragment';
  const atLevelZero = operation.name === 'tex' && !isImplicit;
  const stem = messageNames[atLevelZero ? 'txl' : operation.name];
  const kind = operation.reads;
  const name = detail.roles.includes('comparator') ? `${stem}_c` : stem;

  const layout = new Layout();
  const indices = { texture: immediateWord(0), sampler: immediateWord(0) };
  let followsCoordinates = false;
  const isCoordinate = (position: number): number => Number(detail.roles[position] === 'coord');
  for (const position of countTo(lookup.sources.length).sort(
    (a, b) => isCoordinate(b) - isCoordinate(a),
  )) {
    const role = detail.roles[position];
    const words = selection.wordsOf(lookup.sources[position]).slice(0, 4);
    if (role.startsWith('texture_')) indices.texture = words[0];
    else if (role.startsWith('sampler_')) indices.sampler = words[0];
    else if (role === 'offset' && words.every(({ place }) => place === 'immediate')) {
      layout.addConstant(role, words);
    } else {
      // A fetch has room for its level beside the coordinates.
      layout.add(role, words, followsCoordinates && kind !== 'fetch');
      followsCoordinates = role === 'coord';
    }
  }
  if (!detail.roles.includes('lod') && (atLevelZero || kind === 'fetch')) {
    layout.add('lod', [immediateWord(0)], followsCoordinates && atLevelZero);
  }
  const instruction = selectSend(selection, lookup, {
    name,
    row: isImplicit ? sends.convergent : sends.pure,
    indices: (['texture', 'sampler'] as const).map((resource) =>
      detail.roles.some((role) => role.startsWith(`${resource}_`))
        ? indices[resource]
        : immediateWord(detail[resource]),
    ),
    parts: layout.parts,
    serve(request) {
      const described = describe(lookup, layout, request);
      const { environment } = request;
      return countTo(lookup.components).map((component) =>
        detail.gatherOffsets
          ? environment.lookup({ ...described, offsets: detail.gatherOffsets[component] }, 3)
          : environment.lookup(described, component),
      );
    },
  });
  if (operation.query) return;
  selection.emitter.program.textures.push({
    instruction,
    form: name,
    scalar: false,
    refusal: null,
    mask: (1 << Math.min(lookup.components, 4)) - 1,
    roles: [['texture'], ['sampler'], layout.roles],
  });
}

function describe(
  { detail, operation }: TextureInstruction,
  layout: Layout,
  request: Request,
): Lookup {
  const kind = operation.reads;
  const { dimension, array } = detail.shape;
  const axes = axisCount(dimension);
  const words = (role: string): number[] | undefined => layout.read(role, request);
  const indexOf = (resource: 'texture' | 'sampler', position: number): number =>
    request.indices[position] +
    (detail.roles.includes(`${resource}_offset`) ? detail[resource] : 0);
  const coordinates = words('coord') ?? [];
  const layer = array && !operation.query ? coordinates.at(axes) : undefined;
  return {
    kind,
    dimension: plainDimension(dimension),
    texture: indexOf('texture', 0),
    sampler: indexOf('sampler', 1),
    coordinates: coordinates.slice(0, axes),
    layer: layer === undefined || kind === 'fetch' ? layer : roundLayer(layer),
    lod: words('lod')?.[0],
    bias: words('bias')?.[0],
    comparator: words('comparator')?.[0],
    sampleIndex: words('ms_index')?.[0],
    offsets: words('offset'),
    ddx: words('ddx')?.slice(0, axes),
    ddy: words('ddy')?.slice(0, axes),
    gatherComponent: detail.gatherComponent,
  };
}
