// A plug-in: powers with a small whole exponent become multiplications, which the GPU has more units for.
// Compare: nirls compile examples/fresnel.nir --plugin examples/small-powers.mjs
//          nirls compile examples/fresnel.nir

/** @type {import('nirls').Plugin} */
export default (nir) => {
  const roots = [nir.inexact('fpow(a, 0.5)', 'fsqrt(a)'), nir.inexact('fpow(a, -0.5)', 'frsq(a)')];

  /** By repeated squaring. */
  function power(builder, base, exponent) {
    if (exponent === 1) return base;
    const half = power(builder, base, exponent >> 1);
    const square = builder.alu('fmul', half, half);
    return exponent % 2 === 0 ? square : builder.alu('fmul', square, base);
  }

  function multiplyOut(instruction, builder) {
    // The product rounds differently, which an exact operation forbids.
    if (instruction.operation?.name !== 'fpow' || instruction.exact) return undefined;
    const [base, exponent] = instruction.sources;
    const value = nir.constantFloat(exponent);
    const isSmall = Number.isInteger(value) && value >= 1 && value <= 8;
    return isSmall ? power(builder, base, value) : undefined;
  }

  return [
    {
      name: 'small-powers',
      help: 'Turn powers up to the eighth into multiplications',
      run(shader) {
        nir.applyRules(shader, roots);
        nir.rewrite(shader, multiplyOut);
      },
    },
  ];
};
