/** Operations on matrices, which are lists of their columns. */
import { Malformed } from '../../base/errors';
import { scalarsOf } from '../../nir/edit/builder';
import type { Source } from '../../nir/shader';
import { combine, dot } from './arithmetic';
import { asSource, type Reader } from './reader';
import { isComposite, onSources, type Rule, type Rules } from './values';

type Matrix = readonly Source[];

function matrixAt(read: Reader, id: number): Matrix {
  const value = read.value(id);
  const columns = isComposite(value) ? value.map(asSource) : [];
  if (
    columns.length < 2 ||
    columns.length > 4 ||
    columns.some(({ swizzle }) => swizzle.length !== columns[0].swizzle.length)
  ) {
    throw new Malformed(`%${id} is not a matrix`);
  }
  return columns;
}

function timesVector(read: Reader, matrix: Matrix, vector: Source): Source {
  const factors = scalarsOf(vector);
  if (factors.length !== matrix.length) {
    throw new Malformed('the sizes of its operands do not match');
  }
  return matrix.reduceRight<Source | null>((sum, column, index) => {
    const product = read.op('fmul', column, factors[index]);
    return sum ? read.op('fadd', product, sum) : product;
  }, null)!;
}

function transpose(read: Reader, matrix: Matrix): Matrix {
  const entries = matrix.map(scalarsOf);
  return entries[0].map((_, row) => read.vector(entries.map((column) => column[row])));
}

/** By column, then by row. */
type Entries = readonly (readonly Source[])[];

function cofactor(read: Reader, entries: Entries, column: number, row: number): Source {
  const minor = determinant(
    read,
    entries.toSpliced(column, 1).map((each) => each.toSpliced(row, 1)),
  );
  return (column + row) % 2 === 0 ? minor : read.op('fneg', minor);
}

/** Laplace's expansion along the first column. The minors that recur are merged by a later pass. */
function determinant(read: Reader, entries: Entries): Source {
  if (entries.length === 1) return entries[0][0];
  return combine(
    read,
    'fadd',
    entries[0].map((entry, row) => read.op('fmul', entry, cofactor(read, entries, 0, row))),
  );
}

function onSquare(rule: (read: Reader, entries: Entries) => Source | Matrix): Rule {
  return (read, { operands }) => {
    const entries = matrixAt(read, operands[0]).map(scalarsOf);
    if (entries.length !== entries[0].length) throw new Malformed('its matrix is not square');
    return rule(read, entries);
  };
}

export const determinantRule = onSquare(determinant);

export const inverseRule = onSquare((read, entries) => {
  const adjugate = entries.map((_, column) =>
    read.vector(entries.map((_, row) => cofactor(read, entries, row, column))),
  );
  const scale = read.op('frcp', determinant(read, entries));
  return adjugate.map((column) => read.op('fmul', column, scale));
});

export const matrixRules: Rules = {
  Transpose: (read, { operands }) => transpose(read, matrixAt(read, operands[0])),
  MatrixTimesScalar: (read, { operands: [matrix, scalar] }) =>
    matrixAt(read, matrix).map((column) => read.op('fmul', column, read.source(scalar))),
  MatrixTimesVector: (read, { operands: [matrix, vector] }) =>
    timesVector(read, matrixAt(read, matrix), read.source(vector)),
  VectorTimesMatrix: (read, { operands: [vector, matrix] }) =>
    read.vector(matrixAt(read, matrix).map((column) => dot(read, read.source(vector), column))),
  MatrixTimesMatrix: (read, { operands: [left, right] }) =>
    matrixAt(read, right).map((column) => timesVector(read, matrixAt(read, left), column)),
  OuterProduct: onSources((read, column, row) =>
    scalarsOf(row).map((factor) => read.op('fmul', column, factor)),
  ),
};
