import { buildShader } from '../../server/src/front/text/build/build-shader';
import { parseDocument } from '../../server/src/front/text/document';
import { printShader } from '../../server/src/nir/print';
import { shaderFrom } from '../support/nir';

/** As Mesa 26 prints a shader. */
export const dump = `shader: MESA_SHADER_FRAGMENT
source_blake3: {0x00000001, 0x00000002, 0x00000003, 0x00000004, 0x00000005, 0x00000006, 0x00000007}
name: fade
min_subgroup_size: 1
decl_var uniform INTERP_MODE_NONE none sampler2DArray[2] layers_of_the_picture_that_fades (4, 0, 0)
decl_function main () (entrypoint)

impl main {
    block b0:   // preds:
    32     %0 = load_const (0x00000000)
    32x3   %1 = @load_input (%0 (0x0)) (base=0, range=1, component=0, dest_type=float32, io location=VARYING_SLOT_VAR0 slots=1)  // uvw
    32x2   %2 = load_const (0x3f000000, 0x40000000) = (0.500000, 2.000000)
                // succs: b1
    loop {
        block b1:   // preds: b0 b4
        32     %3 = phi b0: %0 (0x0), b4: %6
        1      %4 = fge %3, %2 (0.500000, 2.000000).y
                    // succs: b2 b3
        if %4  // don't flatten {
            block b2:// preds: b1
            break
            // succs: b5
        } else {
            block b3:  // preds: b1, succs: b4
        }
        block b4:   // preds: b3
        32     %5 = fmul %1.x, %1.y // exact
        32     %6 = ffma %5, %2 (0.500000, 2.000000).x, %3
                    // succs: b1
    }
    block b5:   // preds: b2
    32x4  %10 = (float32)txl %1 (coord), %3 (lod), 1 (texture), 1 (sampler), 2D
                @store_output (%10, %0 (0x0)) (base=0, range=1, wrmask=xyzw, component=0, src_type=float32, io location=FRAG_RESULT_DATA0 slots=1, xfb())
                // succs: b6
    block b6:
}
`;

/** As Mesa 22 prints one after leaving SSA. */
export const oldDump = `shader: MESA_SHADER_VERTEX
inputs: 1
decl_function main (0 params)

impl main {
\tdecl_reg vec4 32 r0
\tdecl_reg vec1 32 r1[4]
\tblock block_0:
\t/* preds: */
\tvec1 32 con ssa_0 = load_const (0x00000000 = 0.000000)
\tvec4 32 div ssa_1 = intrinsic load_input (ssa_0) (base=0, dest_type=float32 /*160*/, io location=15 slots=1 /*143*/)\t/* a */
\tr0.xz = fadd!.sat -ssa_1.xy, abs(ssa_1.ww)
\tr1[2 + ssa_0] = mov r0.z
\tintrinsic store_output (r0, ssa_0) (base=0, wrmask=xz /*5*/)
\t/* succs: block_1 */
\tblock block_1:
}
`;

export const printed = (text: string) => printShader(shaderFrom(text));

/** Each diagnostic of a text, with the document's line and the text that it underlines. */
export function findings(text: string, vendor = null) {
  const document = parseDocument(text);
  return document.shaders.flatMap((syntax) =>
    buildShader(syntax, vendor).diagnostics.map((diagnostic) => {
      const { line, start, end } = diagnostic.span;
      return {
        ...diagnostic,
        line: syntax.firstLine + line,
        at: syntax.lineText(line).slice(start, end),
      };
    }),
  );
}

export const eachLine = (text: string, change) => text.trimEnd().split('\n').map(change).join('\n');

export const cutAtColumn = (text: string, width: number) =>
  text.replace(new RegExp(`.{${width}}(?=.)`, 'g'), '$&\n');

export function wrapAtSpaces(text: string, width: number) {
  return eachLine(text, (line) => {
    const pieces = [];
    for (
      let cut;
      line.length > width && (cut = line.lastIndexOf(' ', width)) > line.search(/\S/);
    ) {
      pieces.push(line.slice(0, cut).trimEnd());
      line = line.slice(cut).trimStart();
    }
    return [...pieces, line].join('\n');
  });
}

const prefixed = (prefixOf) => (text) => eachLine(text, (line, index) => prefixOf(index) + line);

/** What happens to a dump on its way to us. */
export const damage = {
  crlf: (text) => text.replaceAll('\n', '\r\n'),
  'lone CR': (text) => text.replaceAll('\n', '\r'),
  'byte order mark': (text) => `\ufeff${text}`,
  'non-breaking spaces': (text) => text.replaceAll(' ', '\u00a0'),
  tabs: (text) => text.replace(/ {2,}/g, '\t'),
  'lost indentation': (text) => eachLine(text, (line) => line.trim().replace(/\s+/g, ' ')),
  'doubled line endings': (text) => text.replaceAll('\n', '\n\n'),
  'Markdown fence': (text) =>
    `It fails:\n\n\`\`\`nir\n${text}\n\`\`\`\n\nif you look at %3 it is odd.\n`,
  colours: (text) => text.replace(/%\d+|ssa_\d+|impl|shader:/g, '\x1b[1;32m$&\x1b[0m'),
  'colours without escapes': (text) => eachLine(text, (line) => `[0;33m${line}[0m`),
  'mail quoting': prefixed(() => '> > '),
  'mail wrapping': (text) => eachLine(wrapAtSpaces(text, 72), (line) => `> ${line}`),
  'terminal wrapping': (text) => cutAtColumn(text, 80),
  'Mesa logger': prefixed(() => 'MESA: error: '),
  logcat: prefixed((index) => `03-04 05:06:07.${100 + index}  812  ${990 + index} D MESA    : `),
  'brief logcat': prefixed(() => 'I/MESA    (  812): '),
  dmesg: prefixed((index) => `[${(98.5 + index).toFixed(6).padStart(12)}] `),
  journal: prefixed((index) => `Mar  4 05:06:${10 + (index % 50)} box gnome-shell[812]: `),
  'GitLab job': prefixed((index) => `2026-03-04T05:06:07.${100 + index}Z 01O `),
  compose: prefixed(() => 'piglit-1  | '),
  'a diff that adds it': prefixed(() => '+'),
  'line numbers': prefixed((index) => `${String(index + 1).padStart(6)}\t`),
};

export const codesOf = (text: string) => findings(text).map(({ code }) => code);
