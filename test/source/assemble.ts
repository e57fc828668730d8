/** A small assembler, for modules that glslang does not write. */
import grammar from '../../server/src/front/spirv/grammar.json';

const opcodes = new Map(
  Object.entries(grammar.opcodes).map(([number, [name, hasType]]) => [
    name,
    { number: Number(number), hasType },
  ]),
);

function wordsOfString(text: string) {
  const bytes = Buffer.alloc(4 * Math.floor(text.length / 4) + 4);
  bytes.write(text);
  return Array.from({ length: bytes.length / 4 }, (_, at) => bytes.readUInt32LE(4 * at));
}

/** Instructions end at a newline or a `;`, have no `Op` before their names, and take enumerants as numbers. */
export function assemble(text: string, nthId = (count: number) => count) {
  const ids = new Map<string, number>();
  const operandWords = (token: string) => {
    if (token.startsWith('"')) return wordsOfString(token.slice(1, -1));
    if (!token.startsWith('%')) return [Number(token)];
    if (!ids.has(token)) ids.set(token, nthId(ids.size + 1));
    return [ids.get(token)!];
  };
  const words = text.match(/("[^"]*"|[^\n;])+/g)!.flatMap((line) => {
    const tokens = line.match(/"[^"]*"|[^\s=]+/g) ?? [];
    if (tokens.length === 0) return [];
    const result = tokens[0].startsWith('%') ? tokens.splice(0, 1) : [];
    const { number, hasType } = opcodes.get(tokens.shift())!;
    const operands = tokens.toSpliced(hasType, 0, ...result).flatMap(operandWords);
    return [((operands.length + 1) << 16) | number, ...operands];
  });
  const bound = 1 + [...ids.values()].reduce((most, id) => Math.max(most, id), 0);
  return new Uint8Array(Uint32Array.from([0x07230203, 0x10300, 0, bound, 0, ...words]).buffer);
}

/** A compute shader of four invocations, which stores `%result` at its own index `%i`. */
export function assembleKernel(
  body: string,
  { header = '', globals = '', functions = '', nthId = undefined } = {},
) {
  return assemble(
    `
    Capability 1; MemoryModel 0 1; EntryPoint 5 %main "main" %index; ExecutionMode %main 17 4 1 1
    ${header}
    Decorate %index 11 29; Decorate %words 6 4; Decorate %block 2; MemberDecorate %block 0 35 0
    Decorate %outs 34 0; Decorate %outs 33 0
    %void = TypeVoid; %bool = TypeBool; %uint = TypeInt 32 0; %procedure = TypeFunction %void
    %words = TypeRuntimeArray %uint; %block = TypeStruct %words
    %blockPointer = TypePointer 12 %block; %wordPointer = TypePointer 12 %uint; %inputPointer = TypePointer 1 %uint
    %outs = Variable %blockPointer 12; %index = Variable %inputPointer 1
    %0 = Constant %uint 0; %1 = Constant %uint 1; %2 = Constant %uint 2; %10 = Constant %uint 10
    ${globals}
    %main = Function %void 0 %procedure; %start = Label; %i = Load %uint %index
    ${body}
    %place = AccessChain %wordPointer %outs %0 %i; Store %place %result; Return; FunctionEnd
    ${functions}`,
    nthId,
  );
}
