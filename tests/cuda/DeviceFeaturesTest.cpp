// The factor's features on device operands give what they give on host operands, on either back end.
#include <cufactor/BatchedLLT.h>
#include <cufactor/SchurComplement.h>

#include "cuda/GpuOperands.h"

namespace cufactor::test {
namespace {

using RowMatrix = DeviceSolver::MatrixType;

class GpuFeatures : public GpuOperands, public testing::WithParamInterface<Backend> {
 protected:
  const Options m_options = optionsFor(GetParam());
  const Eigen::MatrixXd m_b = randomDense(m_a.rows(), 2);
};
INSTANTIATE_TEST_SUITE_P(Gpu, GpuFeatures, testing::Values(Backend::Cuda, Backend::Host));

TEST_P(GpuFeatures, TheFactorAndTheInverse) {
  DeviceSolver solver(m_options);
  const auto a = uploadMatrix<long>(m_a);
  solver.compute(a);
  const DeviceDense<double> x = uploadDense(m_b);
  solver.matrixL().solve(x, x);
  EXPECT_EQ(download(x), solver.matrixL().solve(m_b));

  const DeviceDense<double> diagonal = uploadDense(m_b.col(0));
  solver.inverseDiagonal(diagonal);
  EXPECT_EQ(download(diagonal), solver.inverseDiagonal());
  const DeviceDense<double> values = uploadDense(m_a.coeffs());
  solver.inverseOnPattern(a, values);
  EXPECT_EQ(download(values), solver.inverseOnPattern(m_a).coeffs().matrix());
  EXPECT_THROW(solver.inverseOnPattern(a, diagonal), Error);

  // What exportFactor starts from.
  const std::int64_t count = solver.matrixL().core().factorEntries();
  std::vector<int> rows(count);
  std::vector<int> columns(count);
  Eigen::VectorXd entries = Eigen::VectorXd::Zero(count);
  const detail::FactorEntries listed{upload(rows.data(), count), upload(rows.data(), count),
                                     upload(entries.data(), count), upload(rows.data(), count), true};
  solver.matrixL().core().readFactor(listed);
  solver.matrixL().core().readFactor({rows.data(), columns.data(), entries.data()});
  const auto downloadInts = [](const int* from, std::size_t size) {
    std::vector<int> copy(size);
    gpu::download({}, copy.data(), from, size * sizeof(int));
    return copy;
  };
  EXPECT_TRUE(downloadInts(listed.rows, count) == rows && downloadInts(listed.columns, count) == columns);
  EXPECT_EQ(download(deviceDense(static_cast<double*>(listed.values), count)), entries);
  EXPECT_EQ(downloadInts(listed.positions, 8)[7], solver.permutationP().indices()[7]);
}

TEST_P(GpuFeatures, TheSchurComplement) {
  SchurComplement<RowMatrix, Eigen::Upper> schur(m_options);
  schur.compute(uploadMatrix(m_a), std::array{5, 40, 7});
  DeviceDense<double> s = uploadDense(Eigen::MatrixXd::Zero(4, 3));
  s.rows = 3;
  schur.matrix(s);
  EXPECT_EQ(download(s).topRows(3), schur.matrix());
  const DeviceDense<double> x = uploadDense(m_b);
  schur.solveForward(x, x);
  schur.solveBackward(x, x);
  EXPECT_EQ(download(x), schur.solveBackward(schur.solveForward(m_b)));
}

TEST_P(GpuFeatures, ABatch) {
  BatchedLLT<RowMatrix, Eigen::Upper> batch(m_options);
  batch.analyzePattern(uploadMatrix(m_a), 2);
  batch.factorize(uploadDense(m_a.coeffs().matrix() * Eigen::RowVector2d(-1, 1)));
  EXPECT_TRUE(mentions(batch.lastErrorMessage(), "matrix 0 is not positive definite"));
  const DeviceDense<double> x = uploadDense(m_b);
  batch.solve(x, x);
  EXPECT_TRUE(download(x).col(0).array().isNaN().all());
  EXPECT_LE(backwardError<double>(m_a, download(x).col(1), m_b.col(1)), kTolerance);
}

TEST_P(GpuFeatures, MixedPrecision) {
  Options options = m_options;
  options.precision = Precision::Mixed;
  DeviceSolver solver(options);
  for (const Matrix& a : {m_a, lowerMatrix(grid(10, 11))}) {
    solver.factorize(uploadMatrix(a));
    EXPECT_LE(errorOnDevice(solver, a, 3), 3);
    EXPECT_TRUE(solver.stats().singlePrecision);
  }
}

TEST_F(GpuOperands, MixedPrecisionKeepsToTheMemoryLimit) {
  Options options = optionsFor(Backend::Cuda);
  options.precision = Precision::Mixed;
  options.deviceMemoryLimit = 3 * Solver(options).compute(m_a).stats().deviceBytes;
  Solver solver(options);
  EXPECT_TRUE(solves(solver.compute(m_a), m_a, 32));
  EXPECT_TRUE(std::isfinite(solver.logDeterminant()));
  EXPECT_LE(solver.stats().deviceBytes, options.deviceMemoryLimit);
}

TEST_F(GpuOperands, ASpilledFactorIsCancelledAndExported) {
  const Matrix a = lowerMatrix(withUnknowns(grid(40, 4), 6));
  Options options = optionsFor(Backend::Cuda);
  Solver whole(options);
  options.deviceMemoryLimit = whole.compute(a).stats().deviceBytes - 5 * whole.stats().factorNonZeros;
  Solver solver(options);
  solver.setProgressCallback([](const Progress& progress) { return progress.phase == Progress::Analysis; });
  EXPECT_THROW(solver.compute(a), Cancelled);
  EXPECT_TRUE(solves(solver.setProgressCallback({}).compute(a), a));
  EXPECT_GT(solver.stats().spilledBytes, 0U);
  EXPECT_EQ(Matrix(Matrix(solver.matrixL()) - Matrix(whole.matrixL())).norm(), 0);
  EXPECT_THROW(solver.inverseDiagonal(), OutOfMemory);
}

}  // namespace
}  // namespace cufactor::test
