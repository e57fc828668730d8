/** Turns a shader's syntax into NIR, and checks it. */
import type { Diagnostic, Span } from '../../../base/diagnostic';
import { addLocation, createLocations, type Locations } from '../../../base/locations';
import { createShader } from '../../../nir/create';
import type { NirFunction, Shader, Variable } from '../../../nir/shader';
import { validateAgainstStage } from '../../../nir/validate/stage';
import { type Problem, validateShader } from '../../../nir/validate/validate';
import type { Vendor } from '../../../ops/operation';
import { readInfo } from '../header';
import { LineDiagnostics } from '../line-diagnostics';
import type { Construct, ShaderSyntax } from '../shader-syntax';
import { type FunctionStatement, spanAt, type Statement } from '../statement';
import { buildFunction } from './build-function';
import { nameSpan, originOfLine, type ShaderContext } from './context';
import { declaredSampler } from './infer-shape';
import { pinOf } from './lookups';
import { TypeNames } from './type-names';
import { createVariable } from './variables';

export interface Built {
  /** Null on any error, and for a fragment. */
  readonly shader: Shader | null;
  /** All of the shader's, those of its syntax included. */
  readonly diagnostics: Diagnostic[];
  /** It has operations that are not known. */
  readonly approximate: boolean;
}

/** With a `vendor`, the intrinsics of the others count as unknown. */
export function buildShader(syntax: ShaderSyntax, vendor: Vendor | null): Built {
  if (!syntax.whole && !syntax.lacksBrace) {
    return { shader: null, diagnostics: [...syntax.diagnostics], approximate: false };
  }
  const diagnostics = new LineDiagnostics();
  for (const diagnostic of syntax.diagnostics) diagnostics.add(diagnostic);
  const { statements } = syntax;
  const extents = syntax.constructs.filter(({ kind }) => kind === 'function');
  const { types, variables, declaredModes, declarations } = readDeclarations(
    statements,
    extents,
    diagnostics,
  );
  const functions = extents.map((extent) =>
    createFunction(extent, declarations.get(extent.name), statements),
  );
  const shader = createShader({
    info: readInfo(syntax, statements),
    locations: locateLines(statements),
    variables,
    functions,
    entry:
      functions.find(({ name }) => declarations.get(name)?.entrypoint) ??
      functions.find(({ name }) => name === 'main') ??
      functions[functions.length - 1],
  });
  const callable = new Map<string, NirFunction | null>();
  for (const name of declarations.keys()) callable.set(name, null);
  for (const owner of functions) callable.set(owner.name, owner);
  const context: ShaderContext = {
    shader,
    types,
    statements,
    lineText: (line) => syntax.lineText(line),
    vendor,
    diagnostics,
    globals: new Map(variables.map((variable) => [variable.name, variable])),
    declaredModes,
    samplers: variables.flatMap((variable) => declaredSampler(variable) ?? []),
    functions: callable,
    muted: new Set(),
    doubtfulFlow: syntax.lacksBrace,
    approximate: false,
  };
  functions.forEach((owner, index) => buildFunction(context, owner, extents[index]));
  for (const problem of validateShader(shader)) reportProblem(context, problem);
  // Under a stage that is misspelt or not modelled, these would only follow from that.
  if (!diagnostics.hasErrorOn(0) || !syntax.hasHeader) {
    for (const problem of validateAgainstStage(shader)) reportProblem(context, problem);
  }
  const { approximate } = context;
  return {
    shader: diagnostics.hasErrors ? null : shader,
    diagnostics: diagnostics.sorted(),
    approximate,
  };
}

/** Each line gets the origin of the same number, which `originOfLine` relies on. */
function locateLines(statements: readonly Statement[]): Locations {
  const locations = createLocations(statements.length);
  for (let line = 0; line < statements.length; line++) {
    addLocation(locations, { file: 0, line, column: statements[line].start });
  }
  return locations;
}

interface Declarations {
  readonly types: TypeNames;
  readonly variables: Variable[];
  /** Those of local variables too. */
  readonly declaredModes: Set<string>;
  readonly declarations: Map<string, FunctionStatement>;
}

function readDeclarations(
  statements: readonly Statement[],
  extents: readonly Construct[],
  diagnostics: LineDiagnostics,
): Declarations {
  const found: Declarations = {
    types: new TypeNames(),
    variables: [],
    declaredModes: new Set(),
    declarations: new Map(),
  };
  let next = 0;
  for (let line = 0; line < statements.length; line++) {
    const statement = statements[line];
    if (statement.kind === 'function') {
      found.declarations.set(statement.name.text, statement);
    } else if (statement.kind === 'variable') {
      if (statement.mode) found.declaredModes.add(statement.mode);
      else found.declaredModes.add('function_temp').add('shader_temp');
      while (next < extents.length && extents[next].endLine < line) next++;
      const inFunction = next < extents.length && extents[next].line <= line;
      const local = inFunction && (statement.mode ?? 'function_temp') === 'function_temp';
      if (!local) {
        found.variables.push(
          createVariable(statement, found.types, 'shader_temp', originOfLine(line)),
        );
      }
    }
    const pin = statement.remarks && pinOf(statement);
    if (pin && (statement.kind !== 'instruction' || statement.form !== 'texture')) {
      diagnostics.report(
        'warning',
        'setting',
        spanAt(line, pin.key),
        'dim belongs at the end of a lookup',
      );
    }
  }
  return found;
}

function createFunction(
  extent: Construct,
  declaration: FunctionStatement | undefined,
  statements: readonly Statement[],
): NirFunction {
  let parameterCount = declaration?.parameterCount ?? 0;
  // Without a declaration, it has the parameters that it reads.
  for (let line = extent.line; !declaration && line <= extent.endLine; line++) {
    const statement = statements[line];
    if (
      statement.kind === 'instruction' &&
      statement.form === 'intrinsic' &&
      statement.opcode.text === 'load_param'
    ) {
      parameterCount = Math.max(parameterCount, Number(statement.detail.param_idx ?? 0) + 1);
    }
  }
  return {
    name: extent.name,
    parameterCount,
    locals: [],
    body: [],
    blocks: [],
    origin: originOfLine(extent.line),
  };
}

function reportProblem(context: ShaderContext, problem: Problem): void {
  const { diagnostics, statements, muted } = context;
  const { origin, related, message } = problem;
  if (muted.has(origin) || (problem.aboutFlow && context.doubtfulFlow)) return;
  // A definition that is wrong itself would be blamed again at each of its uses.
  const origins = problem.instruction?.sources.map(({ value }) => value.origin) ?? [
    related ?? origin,
  ];
  if (origins.some((line) => diagnostics.hasErrorOn(line))) return;
  const elsewhere = related !== undefined && related !== origin;
  diagnostics.add(
    {
      span: spanAt(origin, spanOfProblem(statements[origin], problem)),
      severity: 'error',
      code: 'invalid-ir',
      message,
      related: elsewhere
        ? [{ span: nameSpan(statements, related), message: 'defined here' }]
        : undefined,
    },
    origin,
  );
}

function spanOfProblem(statement: Statement, { part, instruction }: Problem): Span {
  if (statement.kind === 'if') return statement.condition ?? statement;
  if (statement.kind !== 'instruction') return statement;
  // One line can give several instructions, and only its own has the line's operands.
  const own = instruction?.operation ? instruction.operation.name === statement.opcode.text : true;
  if (!own) return statement;
  if (part === 'result') return statement.definition ?? statement.opcode;
  return part === 'opcode' ? statement.opcode : (statement.operands[part] ?? statement.opcode);
}
