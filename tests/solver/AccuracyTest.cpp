// Ill-conditioned matrices, beside the solvers that users come from.
#include <Eigen/CholmodSupport>
#include <Eigen/SparseCholesky>

#include "support/Solving.h"

namespace cufactor::test {
namespace {

/// Springs whose stiffness spreads over that many decades. `ground` holds the first point.
Matrix springs(const Shape& shape, double decades, double ground) {
  Matrix a = lowerMatrix(shape);
  a.coeffs() = -(-decades * std::log(10) * a.coeffs().abs()).exp();
  a.diagonal().setZero();
  const Eigen::VectorXd sums = a.selfadjointView<Eigen::Lower>() * Eigen::VectorXd::Ones(a.rows());
  a.diagonal() = -sums;
  a.coeffRef(0, 0) += ground;
  return a;
}

Matrix squared(const Matrix& lower) {
  const Matrix full = lower.selfadjointView<Eigen::Lower>();
  return full * full;
}

Matrix graded(const Matrix& a, double decades) {
  const Eigen::VectorXd scales = (decades / 4 * std::log(10) * randomDense(a.rows(), 1).array()).exp();
  return scales.asDiagonal() * a * scales.asDiagonal();
}

class Accuracy : public BackendTest {
 protected:
  template <class Peer>
  static void expectAsGood(const Matrix& wide, const char* name) {
    using Scalar = typename Peer::Scalar;
    const Sparse<Scalar>& a = wide.cast<Scalar>();
    const Peer peer(a);
    SupernodalLLT<Sparse<Scalar>> ours(options());
    ASSERT_EQ(peer.info(), Eigen::Success) << name;
    ASSERT_EQ(ours.compute(a).info(), Eigen::Success) << name;
    // Random right-hand sides have huge solutions, and those of random solutions do not.
    Dense<Scalar> b = randomDense<Scalar>(a.rows(), 8);
    b.leftCols(4) = (a.template selfadjointView<Eigen::Lower>() * b.leftCols(4)).eval();
    const double bound = 4 * backwardError<Scalar>(a, peer.solve(b), b);
    EXPECT_LE(backwardError<Scalar>(a, ours.solve(b), b), bound) << name;
    EXPECT_LE(backwardError<Scalar>(a, ours.solve(b.col(0)), b.col(0)), bound) << name;
  }

  static Shape mesh() { return grid(sized(40, 12), sized(30, 10), sized(4, 2)); }
};

TEST_P(Accuracy, DoubleIsAsGoodAsCholmod) {
  using Peer = Eigen::CholmodSupernodalLLT<Matrix>;
  expectAsGood<Peer>(springs(mesh(), 12, 1), "stiff springs");
  expectAsGood<Peer>(springs(mesh(), 0, 1e-10), "nearly floating");
  expectAsGood<Peer>(squared(springs(mesh(), 1, 1e-3)), "bi-Laplacian");
  expectAsGood<Peer>(squared(springs(band(1500, 1), 0, 1)), "beam");
  expectAsGood<Peer>(graded(springs(mesh(), 0, 1), 12), "graded");
}

TEST_P(Accuracy, LongSumsCostNoDigit) {
  if (sized(0, 1) == 1) GTEST_SKIP() << "too large for the simulator";
  expectAsGood<Eigen::CholmodSupernodalLLT<Matrix>>(lowerMatrix(dense(2500)), "dense");
}

TEST_P(Accuracy, FloatIsAsGoodAsSimplicialLlt) {
  using Peer = Eigen::SimplicialLLT<Sparse<float>>;
  expectAsGood<Peer>(springs(mesh(), 2, 1), "stiff springs");
  expectAsGood<Peer>(squared(springs(grid(8, 7), 0, 1)), "bi-Laplacian");
  expectAsGood<Peer>(graded(springs(mesh(), 0, 1), 5), "graded");
}

TEST_P(Accuracy, TheVerdictTurnsAtTheSmallestEigenvalue) {
  const Matrix floating = springs(mesh(), 3, 0);
  Solver solver(options());
  EXPECT_EQ(solver.setShift(1e-13).compute(floating).info(), Eigen::Success);
  EXPECT_EQ(solver.setShift(-1e-13).compute(floating).info(), Eigen::NumericalIssue);
}

TEST_P(Accuracy, RcondTellsASingularMatrix) {
  const Matrix floating = springs(mesh(), 0, 0);
  Solver solver(options());
  EXPECT_EQ(solver.rcond(), 0);
  EXPECT_LE(solver.compute(floating).rcond(), 1e-15);  // whichever way its last pivot was rounded
  // The largest eigenvalue is between 8 and 12.
  for (const double scale : {1e-290, 1.0, 1e290}) {
    for (const double smallest : {1e-13, 1e-4}) {
      const double rcond = solver.setShift(scale * smallest).compute(scale * floating).rcond();
      EXPECT_GE(rcond, smallest / 12);
      EXPECT_LE(rcond, smallest);
    }
  }
}

CUFACTOR_ON_BOTH_BACKENDS(Accuracy);

}  // namespace
}  // namespace cufactor::test
