import { closestName, counted } from '../../../base/wording';
import type { Instruction, TextureDetail, TextureShape } from '../../../nir/shader';
import { coordinateCount, shapeName, shapeNamed, textureShapes } from '../../../nir/texture-shapes';
import type { TextureOperation } from '../../../ops/operation';
import { axisCount, takesFloat, textureOperations, textureRoles } from '../../../ops/textures';
import { quote } from '../line/scanner';
import type { Setting, Statement, TextureStatement } from '../statement';
import type { BuildContext } from './context';
import type { Destination } from './definitions';
import { fitsOperands, inferShapes, type LookupFacts } from './infer-shape';
import { anyWord, integerWord, type LiteralType } from './literals';
import { derefOfPath } from './named-variables';
import { unpackRadvOperands } from './radv-lookups';
import { readSource } from './sources';
import { buildUnknown } from './unknown';

export function buildLookup(
  context: BuildContext,
  statement: TextureStatement,
  destination: Destination,
): Instruction {
  const { operands, detail: printed } = statement;
  const operation = textureOperations.get(statement.opcode.text);
  if (!operation) return buildUnknown(context, statement, destination);
  const roles = operands.map((operand) => operand.label!.text);
  const reason = checkRoles(context, statement);
  if (reason) return buildUnknown(context, statement, destination, reason);

  const { components, bitSize } = destination;
  const texture = printed.texture ?? 0;
  const named = operands.map((operand) =>
    operand.kind === 'literal' ? null : readSource(context, operand, anyWord),
  );
  if (printed.variable) {
    const deref = derefOfPath(context, printed.variable.text);
    if (!deref) {
      const cause = `no declared sampler is ${quote(printed.variable.text)}`;
      return buildUnknown(context, statement, destination, cause);
    }
    roles.push('texture_deref', 'sampler_deref');
    named.push(deref, deref);
  }
  const dimension = printed.dimension
    ? (shapeNamed(printed.dimension.text)?.dimension ?? null)
    : null;
  if (!unpackRadvOperands(context, dimension, roles, named)) {
    return buildUnknown(
      context,
      statement,
      destination,
      "the lookup's operands are packed by a driver",
    );
  }
  const facts = {
    operation: operation.name,
    resultComponents: components,
    texture,
    printed: dimension,
    roles,
    sources: named,
  };
  const [shape, ...otherShapes] = shapesOf(context, statement, facts);
  const sources = named.map(
    (source, index) =>
      source ?? readSource(context, operands[index], literalType(operation, roles[index], shape)),
  );
  const detail: TextureDetail = {
    roles,
    shape,
    otherShapes: operation.query ? [] : otherShapes,
    resultType: sizedType(
      printed.resultType,
      bitSize,
      operation.query && !operation.implicitDerivatives,
    ),
    texture,
    sampler: printed.sampler ?? (operation.query || operation.reads === 'fetch' ? 0 : texture),
    gatherComponent: printed.gatherComponent,
    gatherOffsets: printed.gatherOffsets,
  };
  if (detail.gatherComponent > 3) {
    context.error(statement.opcode, 'gather_component is 0, 1, 2 or 3');
  }
  return context.emit('texture', operation, detail, sources, destination);
}

/** Returns why the operands cannot be understood. A role that looks misspelt is an error too. */
function checkRoles(context: BuildContext, { operands }: TextureStatement): string | null {
  const labels = operands.map((operand) => operand.label!);
  const strange = labels.find(({ text }) => !textureRoles.has(text));
  if (!strange) return null;
  const reason = `unknown role ${quote(strange.text)}`;
  const meant = closestName(strange.text, textureRoles.keys());
  // A role with one more word, such as `texture_2_handle`, is a new one and no slip.
  const wordsIn = (role: string): number => role.split('_').length;
  if (meant && wordsIn(meant) >= wordsIn(strange.text)) context.error(strange, reason, meant);
  return reason;
}

/** Old dumps print no type, or one without its width. */
function sizedType(printed: string | null, bitSize: number, integer: boolean): string {
  const type = printed ?? (integer ? 'int' : 'float');
  return /\d$/.test(type) ? type : `${type}${bitSize}`;
}

export function pinOf(statement: Statement): Setting | undefined {
  return statement.remarks?.settings?.findLast(({ key }) => key.text === 'dim');
}

/** Never empty. */
function shapesOf(
  context: BuildContext,
  statement: TextureStatement,
  facts: LookupFacts,
): readonly TextureShape[] {
  const pinned = pinnedShape(context, statement, facts);
  if (pinned) return [pinned];
  const shapes = inferShapes(facts, context.outer.samplers);
  if (shapes.length > 0) return shapes;
  const operands = describeOperands(facts);
  const coordinates = statement.operands[facts.roles.indexOf('coord')] ?? statement.opcode;
  context.error(
    coordinates,
    `no ${facts.printed ? `${facts.printed} ` : ''}texture takes ${operands}`,
  );
  return textureShapes.slice(0, 1);
}

function describeOperands({ roles, sources }: LookupFacts): string {
  return ['coord', 'offset', 'ddx', 'ddy']
    .filter((role) => roles.includes(role))
    .map(
      (role) =>
        `${counted(sources[roles.indexOf(role)]?.swizzle.length ?? 1, 'lane')} of (${role})`,
    )
    .join(' with ');
}

/** A bad setting is reported, and the lookup is read as if it had none. */
function pinnedShape(
  context: BuildContext,
  statement: TextureStatement,
  facts: LookupFacts,
): TextureShape | null {
  const pin = pinOf(statement);
  if (!pin) return null;
  const shape = shapeNamed(pin.value.text);
  if (shape && fitsOperands(shape, facts)) return shape;
  const message = shape
    ? `a ${shapeName(shape)} texture takes ${counted(coordinateCount(shape), 'coordinate')}, but this lookup has ${describeOperands(facts)}`
    : `dim is one of ${textureShapes.map(shapeName).join(', ')}`;
  context.report(pin.value.text ? pin.value : pin.key, {
    severity: 'warning',
    code: 'setting',
    message,
  });
  return null;
}

function literalType(operation: TextureOperation, role: string, shape: TextureShape): LiteralType {
  const components =
    role === 'offset' || role === 'ddx' || role === 'ddy' ? axisCount(shape.dimension) : 1;
  return { ...integerWord, base: takesFloat(operation, role) ? 'float' : 'int', components };
}
