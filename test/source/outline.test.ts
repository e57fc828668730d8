import assert from 'node:assert/strict';
import { splitLines } from '../../server/src/front/glsl/expand';
import { declarationAt, outlineOfFiles } from '../../server/src/front/glsl/outline';
import { SourceFiles } from '../../server/src/front/source-shader';

function outline(text: string) {
  const files = new SourceFiles();
  files.add('', splitLines(text));
  return outlineOfFiles(files);
}

describe('the outline of GLSL', () => {
  it('finds declarations in every form, and no uses', () => {
    const { declarations } = outline(`void f(in float a, REF(node) b, float[2] c) {
      float d = g(a, e), h[2], i; // float commented;
      if (d) assigned = 1; else other = 2;
      #define M float inMacro; \\
        float continued;
      return result;
    }`);
    assert.deepEqual([...declarations.keys()].sort(), ['a', 'b', 'c', 'd', 'h', 'i']);
  });

  it('gives a name the innermost declaration before it', () => {
    const found = outline('float x;\nvoid f() {\nx = 1.;\nfor (int x = 0; ; )\nx++;\nx = 2.;\n}');
    assert.deepEqual(
      [2, 4, 5].map((line) => declarationAt(found, 'x', line)!.span.line),
      [0, 3, 0],
    );
  });

  it('pairs braces that the branches of an #if each open', () => {
    const { functions } = outline(
      '#if A\nvoid f(int a) {\n#else\nvoid f() {\n#endif\n}\nvoid main()\n{\n}',
    );
    assert.deepEqual(
      functions.map(({ name, span, lastLine }) => [name, span.line, lastLine]),
      [
        ['f', 1, 5],
        ['f', 3, 5],
        ['main', 6, 8],
      ],
    );
  });

  it('finds the ends of statements without braces, and the condition of a do', () => {
    const { constructs } = outline(
      'void f() {\nfor (;;)\nif (a)\nb();\nelse\nc();\ndo {\n} while (d\n> 1);\n}',
    );
    assert.deepEqual(
      constructs.map(({ kind, span, header, lastLine }) => [kind, span.line, ...header, lastLine]),
      [
        ['loop', 1, 1, 1, 5],
        ['if', 2, 2, 2, 3],
        ['loop', 6, 7, 8, 8],
      ],
    );
  });

  it('survives every cut of a text, and a very long chain of ifs', () => {
    const text = 'void f(int a) { do { if (a) for (;;) [[x]] b[1] = (c); } while (a); }';
    for (let cut = 0; cut < text.length; cut++) {
      for (const part of [text.slice(0, cut), text.slice(cut)]) outline(part);
    }
    assert.equal(
      outline(`void f() { ${'if (a) b(); else '.repeat(20_000)} c(); }`).constructs.length,
      20_000,
    );
  });
});
