export const input = `32x2 %w = @load_barycentric_pixel (interp_mode=INTERP_MODE_SMOOTH)
32x4 %in = @load_interpolated_input (%w, 0) (base=0, io location=VARYING_SLOT_VAR0 slots=1)`;

export const output = (value: string) =>
  `@store_output (${value}, 0) (base=0, wrmask=x, io location=FRAG_RESULT_DATA0 slots=1)`;

/** Defines `count` values before it reads any, so its demand is about `count`. */
export function crowded(count: number) {
  const each = (line: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => line(index + 1));
  return [
    input,
    ...each((index) => `32 %v${index} = fadd %in.x, ${index}.5`),
    '32 %s0 = fmul %in.x, %in.x',
    ...each((index) => `32 %s${index} = fmax %s${index - 1}, %v${index}`),
    output(`%s${count}`),
    '',
  ].join('\n');
}

export function withHeader(name: string, body: string) {
  const code = body.trimEnd().replace(/^/gm, '    ');
  return `shader: MESA_SHADER_FRAGMENT\nname: ${name}\ndecl_function main () (entrypoint)\n\nimpl main {\n${code}\n}\n`;
}

export const branching = withHeader(
  'branching',
  `block b0:
${input}
32 %gain = fmul %in.x, 2.0
32 %unused = fadd %in.y, 1.0
1 %dark = flt %gain, 0.5
if %dark {
    block b1:
    32 %low = fsin %gain
} else {
    block b2:
    32 %high = fcos %gain
}
block b3:
32 %mixed = phi b1: %low, b2: %high
${output('%mixed')}`,
);

/** A lookup with these operands, of which the lanes in `read` are used. */
export function lookup(operands: string, read = 'xy') {
  return `${input}
32x2 %uv = vec2 %in.x, %in.y
32x3 %uvw = vec3 %in.x, %in.y, %in.z
32x4 %texel = ${operands}
32 %sum = fadd %texel.${read[0]}, %texel.${read[1]}
${output('%sum')}
`;
}

export const plainLookup = '(float32)tex %uv (coord), 0 (texture), 0 (sampler), 2D';
export const unstatedLookup = '(float32)txl %uvw (coord), %in.w (lod), 0 (texture), 0 (sampler)';
