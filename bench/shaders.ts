// Generated shaders in which nothing is dead, folds away or merges, at a steady peak demand.

export type Shape = 'straight' | 'nested' | 'spilling';

/** Each value reads the one before it and the one this far back, which sets the demand. */
const reach = { straight: 7, nested: 7, spilling: 100 };

/** Under `spilling`, this budget is a third of the demand. */
export const spillingBudget = 32;

export function generateShader(
  instructions: number,
  shape: Shape = 'straight',
  name = 'bench',
): string[] {
  const lines = [
    'shader: MESA_SHADER_FRAGMENT',
    `name: ${name}`,
    'decl_function main () (entrypoint)',
    'impl main {',
    'block b0:',
  ];
  let [values, blocks] = [0, 1];
  const define = (text: string, bits = 32) => {
    lines.push(`${bits} %${values} = ${text}`);
    return `%${values++}`;
  };
  const zero = define('load_const (0x00000000)');
  const chain = [
    define(`@load_input (${zero}) (base=0, component=0, io location=VARYING_SLOT_VAR0 slots=1)`),
  ];
  const extend = (count: number) => {
    for (let step = 0; step < count; step++) {
      chain.push(define(`fadd ${chain.at(-1)}, ${chain.at(-reach[shape]) ?? chain[0]}`));
    }
  };
  const branch = (depth: number) => {
    extend(8);
    const [before, entry] = [chain.length, chain.at(-1)];
    lines.push(`if ${define(`flt ${entry}, ${chain.at(-2)}`, 1)} {`, `block b${blocks++}:`);
    if (depth > 1) branch(depth - 1);
    extend(8);
    const inside = chain.splice(before).at(-1);
    lines.push('} else {', `block b${blocks}:`, '}', `block b${blocks + 1}:`);
    chain.push(define(`phi b${blocks - 1}: ${inside}, b${blocks}: ${entry}`));
    blocks += 2;
  };
  while (shape === 'nested' && values + 100 < instructions) branch(5);
  extend(instructions - values - 1);
  lines.push(
    `@store_output (${chain.at(-1)}, ${zero}) (base=0, wrmask=x, component=0, io location=FRAG_RESULT_DATA0 slots=1)`,
    '}',
  );
  return lines;
}

/** The same chain of additions for the peer. */
export function generateMlir(operations: number): string[] {
  const body = Array.from(
    { length: operations },
    (_, at) => `  %${at + 1} = arith.addf %${at}, %${Math.max(0, at - 6)} : f32`,
  );
  return ['func.func @main(%0: f32) -> f32 {', ...body, `  return %${operations} : f32`, '}'];
}
