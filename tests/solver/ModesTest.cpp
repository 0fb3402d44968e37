// Batches, mixed precision, and work that is watched or cancelled.
#include <cufactor/BatchedLLT.h>

#include "support/Solving.h"

namespace cufactor::test {
namespace {

using Batch = BackendTest;
CUFACTOR_ON_BOTH_BACKENDS(Batch);

TEST_P(Batch, EachMatrixHasItsOwnSolutionAndStatus) {
  for (const Shape& shape : {grid(9, 8), withUnknowns(band(4, 2), 45)}) {
    const int count = sized(37, 3);
    std::vector<Matrix> matrices(count);
    Eigen::MatrixXd values(lowerMatrix(shape).nonZeros() + 3, count);
    for (int k = 0; k < count; ++k) {
      matrices[k] = lowerMatrix(shape, k);
      values.col(k).head(matrices[k].nonZeros()) = matrices[k].coeffs();
    }
    BatchedLLT<Matrix> batch(options());
    batch.analyzePattern(matrices[0], count);
    for (const int bad : {1, -1}) {
      Eigen::MatrixXd spoilt = values;
      if (bad >= 0) spoilt(0, bad) = -1;
      batch.factorize(spoilt.topRows(values.rows() - 3));
      EXPECT_EQ(batch.info(), bad < 0 ? Eigen::Success : Eigen::NumericalIssue);
      const Eigen::MatrixXd b = randomDense(shape.size, 2 * count);
      const Eigen::MatrixXd x = batch.solve(b);
      const Eigen::VectorXd logs = batch.logDeterminants();
      for (int k = 0; k < count; ++k) {
        EXPECT_EQ(batch.info(k), k == bad ? Eigen::NumericalIssue : Eigen::Success);
        if (k == bad) {
          EXPECT_TRUE(x.middleCols(2 * k, 2).array().isNaN().all() && std::isnan(logs[k]));
          continue;
        }
        EXPECT_LE(backwardError<double>(matrices[k], x.middleCols(2 * k, 2), b.middleCols(2 * k, 2)), kTolerance);
        EXPECT_NEAR(logs[k], Solver(optionsFor(Backend::Host)).compute(matrices[k]).logDeterminant(), 1e-9);
      }
    }
  }
}

TEST_P(Batch, WrongShapesThrow) {
  const Matrix a = lowerMatrix(grid(3, 3));
  BatchedLLT<Matrix> batch(options());
  EXPECT_THROW(batch.factorize(Eigen::MatrixXd(a.nonZeros(), 1)), Error);
  EXPECT_THROW(batch.analyzePattern(a, 0), Error);
  batch.analyzePattern(a, 4);
  EXPECT_THROW(batch.factorize(Eigen::MatrixXd(a.nonZeros(), 3)), Error);
  EXPECT_THROW(batch.solve(Eigen::MatrixXd(9, 6)), Error);
  EXPECT_THROW(batch.info(4), Error);
  EXPECT_TRUE(batch.solve(Eigen::MatrixXd::Ones(9, 4)).array().isNaN().all());
}

class Mixed : public BackendTest {
 protected:
  static Options mixed() {
    Options result = options();
    result.precision = Precision::Mixed;
    return result;
  }
  static Shape mesh() { return grid(sized(40, 7), sized(30, 6)); }

  /// A Laplacian, which is singular.
  static Matrix floating() {
    Matrix a = -fullMatrix(mesh()).cwiseAbs();
    a.diagonal().setZero();
    a.diagonal() = -(a * Eigen::VectorXd::Ones(a.rows())).eval();
    return a;
  }
};
CUFACTOR_ON_BOTH_BACKENDS(Mixed);

TEST_P(Mixed, ReachesDoubleAccuracyAtAnyScale) {
  for (const double scale : {1.0, 1e200, 1e-200}) {
    Sparse<std::complex<double>> a = scale * lowerMatrix<std::complex<double>>(mesh());
    SupernodalLLT<decltype(a)> solver(mixed());
    solver.setShift(scale, 2).compute(a);
    a.diagonal() = 2 * a.diagonal().array() + scale;
    Dense<std::complex<double>> b = randomDense<std::complex<double>>(a.rows(), sized(35, 3));
    b.col(1) *= 1e-60;
    EXPECT_LE(backwardError<std::complex<double>>(a, solver.solve(b), b), 3);
    EXPECT_TRUE(solver.stats().singlePrecision);
  }
}

TEST_P(Mixed, TakesColumnsWithGapsBetweenThem) {
  const Matrix a = lowerMatrix(mesh());
  const Eigen::MatrixXd b = randomDense<double>(a.rows() + 3, 3);
  Eigen::MatrixXd x = Eigen::MatrixXd::Zero(a.rows() + 5, 3);
  Solver solver(mixed());
  x.topRows(a.rows()) = solver.compute(a).solve(b.topRows(a.rows()));
  EXPECT_EQ(x.topRows(a.rows()), Eigen::MatrixXd(solver.solve(Eigen::MatrixXd(b.topRows(a.rows())))));
  EXPECT_TRUE(x.bottomRows(5).isZero(0));
  EXPECT_TRUE(solver.stats().singlePrecision);
}

TEST_P(Mixed, TakesOverlappingColumnsAsDoublePrecisionDoes) {
  const Matrix a = lowerMatrix(mesh());
  const Eigen::MatrixXd signal = randomDense<double>(a.rows() + 2, 1);
  const Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>> windows(signal.data(), a.rows(), 3,
                                                                           Eigen::OuterStride<>(1));
  for (const Options& chosen : {mixed(), options()}) {
    Solver solver(chosen);
    solver.compute(a);
    EXPECT_EQ(Eigen::MatrixXd(solver.solve(windows)), Eigen::MatrixXd(solver.solve(Eigen::MatrixXd(windows))));
  }
}

TEST_P(Mixed, FallsBackWhereSinglePrecisionCannotTell) {
  Solver solver(mixed());
  for (const double shift : {1e-12, -1e-12, 1e-9, -1e-9, 1.0}) {
    Matrix a = floating();
    solver.setShift(shift).compute(a);
    ASSERT_EQ(solver.info(), shift > 0 ? Eigen::Success : Eigen::NumericalIssue) << shift;
    if (shift < 0) continue;
    a.diagonal().array() += shift;
    EXPECT_TRUE(solves(solver, a));
    EXPECT_EQ(solver.stats().singlePrecision, shift == 1);
  }
}

TEST_P(Mixed, AllElseComesFromAFactorInDouble) {
  const Matrix a = lowerMatrix(mesh());
  Solver solver(mixed());
  EXPECT_EQ(solver.compute(a).logDeterminant(), Solver(options()).compute(a).logDeterminant());
  const Matrix subset = lowerMatrix(diagonal(static_cast<int>(a.rows())));
  solver.factorize(subset);
  EXPECT_TRUE(solves(solver, subset));
  EXPECT_TRUE(solver.inverseDiagonal().isApprox(subset.diagonal().cwiseInverse(), 1e-14));
}

TEST(Progress, RisesThroughBothPhasesAndCancelsAnywhere) {
  const Matrix a = lowerMatrix(grid(70, 60));
  const Options options = optionsFor(Backend::Host, Ordering::Dissection);
  std::vector<Progress> seen;
  Solver watched(options);
  watched.setProgressCallback([&](const Progress& progress) {
    seen.push_back(progress);
    return true;
  });
  watched.compute(a);
  ASSERT_GT(seen.size(), 50U);
  EXPECT_EQ(seen.front().phase, Progress::Analysis);
  EXPECT_NEAR(seen.back().fraction, 1, 0.01);
  EXPECT_TRUE(std::ranges::is_sorted(
      seen, [](Progress x, Progress y) { return std::pair(x.phase, x.fraction) < std::pair(y.phase, y.fraction); }));

  for (std::size_t calls = 0; calls < seen.size() / 2; calls += 7) {
    Solver solver(options);
    solver.setProgressCallback([left = calls](const Progress& /*progress*/) mutable { return left-- > 0; });
    EXPECT_THROW(solver.compute(a), Cancelled);
    EXPECT_EQ(solver.info(), Eigen::InvalidInput);
    EXPECT_TRUE(solves(solver.setProgressCallback({}).compute(a), a));
  }
}

}  // namespace
}  // namespace cufactor::test
