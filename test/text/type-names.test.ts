import assert from 'node:assert/strict';
import { TypeNames } from '../../server/src/front/text/build/type-names';
import { Layout } from '../../server/src/nir/variables/layout';
import { shaderFrom } from '../support/nir';

const typeOf = (name) => new TypeNames().typeOf(name);

/** The type of `lights`, after derefs of these members of its first element. */
function lightsWith(...members) {
  const uses = members.map(
    ([field, type]) => `32 %${field} = deref_struct &%light->${field} (function_temp ${type})`,
  );
  const { entry } = shaderFrom(`impl main {
    decl_var INTERP_MODE_NONE none Light[2] lights
    32 %lights = deref_var &lights (function_temp Light[2])
    32 %light = deref_array &(*%lights)[0] (function_temp Light)
    ${uses.join('\n')}
  }`);
  return entry.locals[0].type;
}

describe('the types of a printed shader', () => {
  it('reads printed types', () => {
    const outer = typeOf('uint[3][5]');
    assert.deepEqual([outer.length, outer.element.length], [3, 5]);
    const shapeOf = ({ kind, length, components, bitSize, element }) =>
      element ? [kind, length, ...shapeOf(element)] : components ? [components, bitSize] : [kind];
    assert.deepEqual(
      ['mat4x16a0B[2]', 'mat2x3', 'dvec3', 'Light[8]', 'vec4[]'].map((text) =>
        shapeOf(typeOf(text)),
      ),
      [
        ['array', 2, 'matrix', 4, 4, 32],
        ['matrix', 2, 3, 32],
        [3, 64],
        ['array', 8, 'struct'],
        ['array', null, 4, 32],
      ],
    );
    assert.deepEqual(typeOf('samplerCubeArrayShadow'), {
      kind: 'sampler',
      name: 'samplerCubeArrayShadow',
      dimension: 'Cube',
      array: true,
      shadow: true,
    });
  });

  it('names the elements of an array as Mesa would', () => {
    const { element } = typeOf('dmat2x3[3][5]');
    assert.deepEqual(
      [element.name, element.element.name, element.element.element.name],
      ['dmat2x3[5]', 'dmat2x3', 'dvec3'],
    );
  });

  it("gives a variable's struct the members that derefs name, and so a layout", () => {
    const lights = lightsWith(['power', 'float'], ['colour', 'vec3']);
    assert.deepEqual(
      lights.element.members.map(({ field }) => field),
      ['power', 'colour'],
    );
    assert.deepEqual(
      ['packed', 'std430'].map((measure) => new Layout(measure).extentOf(lights).size),
      [32, 64],
    );
  });

  it('never lets a struct contain itself', () => {
    assert.deepEqual(lightsWith(['inner', 'Light[4]']).element.members, []);
  });
});
