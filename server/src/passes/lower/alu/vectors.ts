/** Operations across the components of a vector. */
import { componentsOfSource, scalarsOf } from '../../../nir/edit/builder';
import type { Source } from '../../../nir/shader';
import { aluOperations } from '../../../ops/alu';
import { booleanSizes } from '../../../ops/alu/row';
import { vectorSizes } from '../../../ops/operation';
import { type Emitter, type Rule, type Rules, rulesFor } from './rule';

function combine({ op }: Emitter, name: string, terms: readonly Source[]): Source {
  return terms.reduce((total, term) => op(name, total, term));
}

/** Applies `pairwise` to each component of two vectors, and joins the results with `joiner`. */
function reduction(pairwise: string, joiner: string, conversion = 'b2b1'): Rule {
  return (to, a, b) => {
    const others = scalarsOf(b);
    const terms = scalarsOf(a).map((component, index) => to.op(pairwise, component, others[index]));
    const total = combine(to, joiner, terms);
    return conversion === 'b2b1' ? total : to.op(conversion, total);
  };
}

const bySize = rulesFor(vectorSizes, (components) => ({
  [`fdot${components}`]: reduction('fmul', 'fadd'),
  [`fsum${components}`]: (to, a) => combine(to, 'fadd', scalarsOf(a)),
  [`fall_equal${components}`]: reduction('feq', 'iand', 'b2f32'),
  [`fany_nequal${components}`]: reduction('fneu', 'ior', 'b2f32'),
  ...rulesFor(booleanSizes, (size) => {
    const prefix = size === 1 ? 'b' : `b${size}`;
    return {
      [`${prefix}all_fequal${components}`]: reduction('feq', 'iand', `b2b${size}`),
      [`${prefix}all_iequal${components}`]: reduction('ieq', 'iand', `b2b${size}`),
      [`${prefix}any_fnequal${components}`]: reduction('fneu', 'ior', `b2b${size}`),
      [`${prefix}any_inequal${components}`]: reduction('ine', 'ior', `b2b${size}`),
    };
  }),
}));

const replicated = rulesFor(
  [...aluOperations.values()].filter((operation) => operation.replicated),
  ({ name }) => ({ [name]: ({ op }, a, b) => op(name.replace('_replicated', ''), a, b) }),
);

const cubeFace: Rule = ({ op, float, vector }, direction) => {
  const [x, y, z] = scalarsOf(direction);
  const atLeast = (a: Source, b: Source): Source => op('fge', op('fabs', a), op('fabs', b));
  const onZ = op('iand', atLeast(z, x), atLeast(z, y));
  const onY = atLeast(y, x);
  const byAxis = (forX: Source, forY: Source, forZ: Source): Source =>
    op('bcsel', onZ, forZ, op('bcsel', onY, forY, forX));
  const major = byAxis(x, y, z);
  const negative = op('flt', major, 0);
  const mirrored = (value: Source): Source => op('bcsel', negative, op('fneg', value), value);
  return vector([
    byAxis(op('fneg', y), mirrored(z), op('fneg', y)),
    byAxis(mirrored(op('fneg', z)), x, mirrored(x)),
    op('fadd', major, major),
    op('fadd', byAxis(float(0, 32), float(2, 32), float(4, 32)), op('b2f32', negative)),
  ]);
};

export const vectorRules: Rules = {
  ...bySize,
  ...replicated,
  fdph: ({ op }, a, b) =>
    op('fadd', op('fdot3', a, componentsOfSource(b, 0, 3)), componentsOfSource(b, 3, 1)),
  imov: (_, a) => a,
  fmov: (_, a) => a,
  cube_amd: cubeFace,
};
