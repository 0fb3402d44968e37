// The factor and what follows from it, against dense computations.
#include <cufactor/SchurComplement.h>

#include <Eigen/Cholesky>
#include <numeric>

#include "support/Solving.h"

namespace cufactor::test {
namespace {

using Complex = std::complex<double>;
using ComplexSolver = SupernodalLLT<Sparse<Complex>>;

template <class Actual>
testing::AssertionResult isNear(const Actual& actual, const Dense<Complex>& expected, double tolerance = 1e-11) {
  const double difference = (Dense<Complex>(actual.template cast<Complex>()) - expected).norm();
  if (difference <= tolerance * expected.norm()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "off by " << difference << " in " << expected.norm();
}

Dense<Complex> solvedDensely(const Dense<Complex>& a, const Dense<Complex>& b) { return a.llt().solve(b); }

class Factor : public BackendTest {
 protected:
  /// Between them, these have fronts of every kind.
  static std::vector<Shape> shapes() {
    Shape stacked = withUnknowns(band(5, 2), sized(70, 45));
    return {grid(9, 8), medley(sized(400, 90), 3), std::move(stacked), withUnknowns(grid(sized(6, 3), 4, 3), 4)};
  }

  template <class Scalar>
  static void expectInverse(const Shape& shape, double tolerance) {
    const Sparse<Scalar> a = fullMatrix<Scalar>(shape);
    const Dense<Complex> dense = a.template cast<Complex>();
    const Dense<Complex> inverse = solvedDensely(dense, Dense<Complex>::Identity(shape.size, shape.size));
    SupernodalLLT<Sparse<Scalar>> solver(options());
    solver.compute(a * Scalar(2)).inverseDiagonal();
    solver.factorize(a);
    EXPECT_TRUE(isNear(solver.inverseDiagonal(), inverse.diagonal(), tolerance)) << shape.name;
    const Dense<Complex> onPattern = (dense.array() == Complex(0)).select(dense, inverse);
    EXPECT_TRUE(isNear(solver.inverseOnPattern(a), onPattern, tolerance)) << shape.name;
  }
};
CUFACTOR_ON_BOTH_BACKENDS(Factor);

TEST_P(Factor, IsTheCholeskyFactorOfThePermutedMatrix) {
  for (const Shape& shape : shapes()) {
    SCOPED_TRACE(shape.name);
    const Sparse<Complex> a = fullMatrix<Complex>(shape);
    ComplexSolver solver(options());
    solver.compute(a);
    const Dense<Complex> permuted = solver.permutationP() * Dense<Complex>(a) * solver.permutationPinv();
    const Dense<Complex> expected = permuted.llt().matrixL();
    const Sparse<Complex> l = solver.matrixL();
    Eigen::SparseMatrix<Complex, Eigen::RowMajor, long> u;
    u = solver.matrixU();
    EXPECT_TRUE(isNear(l, expected));
    EXPECT_TRUE(isNear(u, expected.adjoint()));
    EXPECT_EQ(l.nonZeros(), solver.stats().exactNonZeros);

    for (const int columns : {1, 9}) {
      const Dense<Complex> b = randomDense<Complex>(shape.size, columns);
      EXPECT_TRUE(isNear(l * solver.matrixL().solve(b), b));
      Dense<Complex> x(b.rows(), columns);
      solver.matrixU().solveInPlace(x = b);
      EXPECT_TRUE(isNear(u * x, b));
      EXPECT_LE(backwardError<Complex>(a, solver.solve(b), b), kTolerance);
    }
  }
}

TEST_P(Factor, IsRefusedUnlessItIsGood) {
  Solver solver(options());
  EXPECT_THROW(solver.permutationP(), Error);
  solver.compute(-lowerMatrix(grid(4, 4)));
  EXPECT_THROW(static_cast<void>(Matrix(solver.matrixL())), Error);
  EXPECT_THROW(solver.inverseDiagonal(), Error);
  EXPECT_TRUE(solver.matrixL().solve(Eigen::VectorXd::Ones(16)).array().isNaN().all());
  EXPECT_EQ(Matrix(solver.compute(Matrix(0, 0)).matrixL()).size() + solver.inverseDiagonal().size(), 0);
}

TEST_P(Factor, TheShiftMayScaleTheDiagonal) {
  for (const Shape& shape : {grid(7, 6), dense(140)}) {
    Matrix a = lowerMatrix(shape);
    Solver solver(options());
    solver.setShift(0.25, 3).compute(a);
    a.diagonal() = 3 * a.diagonal().array() + 0.25;
    EXPECT_TRUE(solves(solver, a));
  }
}

TEST_P(Factor, FollowsTheUsersPermutation) {
  const Matrix a = lowerMatrix(arrow(30, 1));
  Solver::Permutation p(30);
  Solver solver(options());
  p.setIdentity();
  EXPECT_EQ(solver.setPermutation(p).compute(a).stats().exactNonZeros, 30 * 31 / 2);
  std::rotate(p.indices().begin(), p.indices().end() - 1, p.indices().end());  // the hub goes last
  EXPECT_EQ(solver.setPermutation(p).compute(a).stats().exactNonZeros, 59);
  EXPECT_TRUE(solves(solver, a));

  for (const int wrong : {7, -1, 30}) {
    p.indices()[3] = wrong;
    EXPECT_EQ(solver.setPermutation(p).compute(a).info(), Eigen::InvalidInput);
    EXPECT_TRUE(mentions(solver.lastErrorMessage(), "permutation has " + std::to_string(wrong)));
  }
  p.setIdentity(29);
  EXPECT_EQ(solver.setPermutation(p).compute(a).info(), Eigen::InvalidInput);
  EXPECT_TRUE(solves(solver.setPermutation(Solver::Permutation()).compute(a), a));
}

TEST_P(Factor, GivesEntriesOfTheInverse) {
  for (const Shape& shape : shapes()) expectInverse<double>(shape, 1e-11);
  expectInverse<Complex>(shapes()[2], 1e-11);
  expectInverse<Complex>(shapes()[1], 1e-11);
  expectInverse<float>(shapes()[3], 1e-3);
}

TEST_P(Factor, HasNoInverseOutsideItsPattern) {
  Solver solver(options());
  solver.compute(lowerMatrix(copiesOf(dense(20), 2)));
  const Eigen::MatrixXd inverse = solver.inverseOnPattern(fullMatrix(dense(40)));
  EXPECT_TRUE(inverse.topLeftCorner(20, 20).allFinite() && inverse.topRightCorner(20, 20).array().isNaN().all());
  EXPECT_THROW(solver.inverseOnPattern(lowerMatrix(dense(39))), Error);
}

TEST_P(Factor, GivesTheSchurComplement) {
  SchurComplement<Sparse<Complex>> schur(options());
  for (const auto& [shape, count] :
       {std::pair(grid(9, 8), 1), {medley(90, 3), 13}, {grid(14, 12), 75}, {grid(3, 3), 9}}) {
    SCOPED_TRACE(count);
    std::vector<int> all(shape.size);
    std::ranges::iota(all, 0);
    std::ranges::sort(all, [](int a, int b) { return a * 37 % 211 < b * 37 % 211; });
    const std::vector<int> kept(all.begin(), all.begin() + count);
    const std::vector<int> rest(all.begin() + count, all.end());
    Sparse<Complex> a = fullMatrix<Complex>(shape);
    a.coeffRef(kept[0], kept[0]) = -1;  // only the rest need be definite
    const Dense<Complex> dense = a;
    const auto part = [&](const auto& rows, const auto& columns) { return Dense<Complex>(dense(rows, columns)); };
    const Dense<Complex> s = part(kept, kept) - part(kept, rest) * solvedDensely(part(rest, rest), part(rest, kept));
    ASSERT_EQ(schur.compute(a, kept).info(), Eigen::Success);
    schur.factorize(a);
    EXPECT_TRUE(isNear(schur.matrix(), s));

    const Dense<Complex> x = randomDense<Complex>(shape.size, count == 13 ? 1 : 3);
    const Dense<Complex> own = x(kept, Eigen::seqN(0, x.cols()));
    Dense<Complex> y = schur.solveForward(a * x);
    EXPECT_TRUE(isNear(y(kept, Eigen::seqN(0, x.cols())), s * own));
    y(kept, Eigen::seqN(0, x.cols())) = own;
    EXPECT_TRUE(isNear(schur.solveBackward(y), x));
  }
  EXPECT_EQ(schur.compute(lowerMatrix<Complex>(grid(3, 3)), std::array{2, 2}).info(), Eigen::InvalidInput);
}

}  // namespace
}  // namespace cufactor::test
