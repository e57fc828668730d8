/**
 * V8 fixes the size of a class's objects once it has made seven. If a full collection falls between
 * those while the optimiser is at work on a long shader, Node 20 can emit code that crashes the
 * process. So a thread first compiles a tiny shader often enough to settle every class.
 */
import { compileShader } from '../compile/compile';
import type { CompileRequest } from '../compile/options';
import { resolveSettings } from '../compile/settings';
import type { CompileInput } from '../front/source-shader';
import { parseDocument } from '../front/text/document';

const rounds = 8;

/** It has a loop, a branch, a lookup and, under `tightBudget`, spills. */
export const warmUpText = `32x4 %in = @load_input (0) (base=0)
32x4 %kept = fsin %in
32x4 %more = fcos %in
32 %sum = @decl_reg (num_components=1, bit_size=32)
@store_reg (%in.x, %sum)
loop {
  32 %before = @load_reg (%sum)
  1 %done = flt %before, %in.y
  if %done {
    break
  }
  32x4 %texel = tex %before.xx (coord), 0 (texture), 0 (sampler) // nirls: dim=2D
  @store_reg (%texel.x, %sum)
}
32x4 %out = ffma %kept, %more, %in
@store_output (%out, 0) (base=0, wrmask=xyzw, io location=FRAG_RESULT_DATA0)`;

const tightBudget = 8;

const settled = new Set<string>();

/** Does nothing after the first call for a target and an allocator. */
export function warmUpFor(syntax: CompileInput, request: CompileRequest): void {
  const { target, allocator } = resolveSettings(syntax, request);
  const key = `${target.name} ${allocator}`;
  if (settled.has(key)) return;
  settled.add(key);
  const overrides = { target: target.name, allocator, maxRegisters: tightBudget };
  for (let round = 0; round < rounds; round++) {
    compileShader(parseDocument(warmUpText).shaders[0], { overrides });
  }
}
