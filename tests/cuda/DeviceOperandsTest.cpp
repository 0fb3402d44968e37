// Matrices and right-hand sides in device memory, and the solver's own use of it.
#include "cuda/GpuOperands.h"

namespace cufactor::test {
namespace {

TEST_F(GpuOperands, BothIndexTypes) {
  const DeviceSolver narrow(uploadMatrix<int>(m_a));
  const DeviceSolver wide(uploadMatrix<long>(m_a));
  EXPECT_EQ(narrow.backend(), Backend::Cuda);
  for (const int columns : {1, 3, 41}) {
    EXPECT_LE(errorOnDevice(narrow, m_a, columns), kTolerance);
    EXPECT_LE(errorOnDevice(wide, m_a, columns), kTolerance);
  }
}

TEST_F(GpuOperands, UpLoNamesTheTriangleOnPaper) {
  SupernodalLLT<Matrix, Eigen::Lower> solver;
  EXPECT_TRUE(solves(solver.compute(uploadMatrix(m_a.transpose())), m_a));
  EXPECT_TRUE(solves(solver.compute(uploadMatrix(fullMatrix(grid(11, 10)))), m_a));
  EXPECT_EQ(solver.compute(uploadMatrix(m_a)).info(), Eigen::InvalidInput);
  EXPECT_TRUE(mentions(solver.lastErrorMessage(), "Eigen::Upper"));
}

TEST_F(GpuOperands, StridesLeaveTheGapsAlone) {
  const Eigen::MatrixXd b = randomDense(m_a.rows() + 3, 5);
  DeviceDense<double> from = uploadDense(b);
  DeviceDense<double> to = uploadDense(Eigen::MatrixXd::Zero(m_a.rows() + 7, 5));
  from.rows = to.rows = m_a.rows();
  DeviceSolver(uploadMatrix(m_a)).solve(from, to);
  EXPECT_LE(backwardError<double>(m_a, download(to).topRows(m_a.rows()), b.topRows(m_a.rows())), kTolerance);
  EXPECT_TRUE(download(to).bottomRows(7).isZero(0));
  EXPECT_TRUE(download(from) == b);
}

TEST_F(GpuOperands, HostAndDeviceCallsMix) {
  for (const char* backend : {"auto", "host", "cuda"}) {
    const BackendVariable variable(backend);
    DeviceSolver solver(m_a.transpose());
    EXPECT_LE(errorOnDevice(solver, m_a, 2), kTolerance);
    const Matrix doubled = 2 * m_a;
    solver.factorize(uploadMatrix<long>(doubled));
    EXPECT_EQ(solver.backend(), backend == std::string("host") ? Backend::Host : Backend::Cuda);
    EXPECT_TRUE(solves(solver, doubled));
    solver.factorize(m_a.transpose());
    EXPECT_LE(errorOnDevice(solver, m_a), kTolerance);
  }
}

TEST_F(GpuOperands, AChangedPatternIsNoticed) {
  for (const Backend backend : {Backend::Cuda, Backend::Host}) {
    DeviceSolver solver(optionsFor(backend));
    for (const Shape& shape : {grid(11, 10), grid(10, 11), band(110, 1), grid(11, 10), diagonal(0), diagonal(3)}) {
      const Matrix a = lowerMatrix(shape);
      solver.factorize(uploadMatrix(a));
      EXPECT_LE(errorOnDevice(solver, a), kTolerance) << shape.name;
    }
  }
}

TEST_F(GpuOperands, OffsetsMayStartPastZero) {
  const std::vector<int> offsets{2, 4, 5};
  const std::vector<int> columns{99, -7, 0, 1, 1};
  const std::vector<double> values{0, 0, 2, 1, 2};
  const auto a = deviceCsr(2, 5, upload(offsets.data(), 3), upload(columns.data(), 5), upload(values.data(), 5));
  EXPECT_NEAR(DeviceSolver(a).determinant(), 3, 1e-14);
}

TEST_F(GpuOperands, ABrokenPatternIsRefusedAndSolvesGiveNan) {
  DeviceSolver solver(uploadMatrix(m_a));
  DeviceCsr<double, int> broken = uploadMatrix(m_a);
  std::vector<int> columns(m_a.innerIndexPtr(), m_a.innerIndexPtr() + m_a.nonZeros());
  columns.back() = 1 << 30;
  broken.columns = upload(columns.data(), m_a.nonZeros());
  solver.factorize(broken);
  EXPECT_EQ(solver.info(), Eigen::InvalidInput);
  const DeviceDense<double> x = uploadDense(randomDense(m_a.rows(), 2));
  solver.solve(x, x);
  EXPECT_TRUE(download(x).array().isNaN().all());

  broken = uploadMatrix(m_a);
  --broken.nonZeros;
  EXPECT_EQ(solver.compute(broken).info(), Eigen::InvalidInput);
}

TEST_F(GpuOperands, HostPointersAndWrongShapesThrow) {
  const DeviceCsr<double, int> a = uploadMatrix(m_a);
  DeviceSolver solver;
  EXPECT_THROW(solver.compute(deviceCsr(a.size, a.nonZeros, m_a.outerIndexPtr(), a.columns, a.values)), Error);
  EXPECT_THROW(solver.compute(deviceCsr(a.size, a.nonZeros, a.offsets, a.columns, m_a.valuePtr())), Error);
  solver.compute(a);
  Eigen::VectorXd onHost(a.size);
  double* x = uploadDense(randomDense(a.size, 3)).data;
  EXPECT_THROW(solver.solve(deviceDense(onHost.data(), a.size), deviceDense(x, a.size)), Error);
  EXPECT_THROW(solver.solve(deviceDense(x, a.size), deviceDense(onHost.data(), a.size)), Error);
  EXPECT_THROW(solver.solve(deviceDense(x, a.size + 1), deviceDense(x, a.size + 1)), Error);
  EXPECT_THROW(solver.solve(deviceDense(x, a.size), deviceDense(x + a.size, a.size, 2)), Error);
  EXPECT_THROW(solver.solve(deviceDense(x, a.size), deviceDense(x + 1, a.size)), Error);
  EXPECT_LE(errorOnDevice(solver, m_a), kTolerance);
}

TEST_F(GpuOperands, RepeatedCallsAllocateNothing) {
  const DeviceCsr<double, int> a = uploadMatrix(m_a);
  const DeviceDense<double> x = uploadDense(randomDense(a.size, 9));
  DeviceSolver solver;
  const auto round = [&] {
    solver.compute(a).factorize(m_a.transpose());
    solver.solve(x, x);
    EXPECT_TRUE(solves(solver, m_a, 9));
    return std::pair(solver.stats().deviceBytes, solver.logDeterminant());
  };
  const auto first = round();
  EXPECT_EQ(round(), first);
}

TEST_F(GpuOperands, ADestroyedSolverGivesItsMemoryBack) {
  const auto analyse = [a = lowerMatrix(grid(30, 30, 30))] { Solver(optionsFor(Backend::Cuda)).analyzePattern(a); };
  analyse();  // loads the kernels
  // Other processes may share the card, so one quiet round is proof enough.
  bool unchanged = false;
  for (int attempt = 0; attempt < 20 && !unchanged; ++attempt) {
    const std::size_t before = gpu::runtime::freeBytes();
    analyse();
    unchanged = gpu::runtime::freeBytes() == before;
  }
  EXPECT_TRUE(unchanged);
}

TEST_F(GpuOperands, TheMemoryLimitHolds) {
  Options options = optionsFor(Backend::Cuda);
  const DeviceCsr<double, int> a = uploadMatrix(m_a);
  options.deviceMemoryLimit = DeviceSolver(a).stats().deviceBytes;
  DeviceSolver solver(options);
  solver.compute(a);
  EXPECT_LE(errorOnDevice(solver, m_a, 11), kTolerance);  // with no room of its own for a group of columns
  try {
    solver.compute(uploadMatrix(lowerMatrix(dense(300))));
    ADD_FAILURE() << "it fitted";
  } catch (const OutOfMemory& error) {
    EXPECT_GT(error.bytesNeeded(), error.bytesFree());
    EXPECT_TRUE(mentions(error.what(), std::to_string(error.bytesNeeded())));
    EXPECT_EQ(solver.info(), Eigen::InvalidInput);
  }
  EXPECT_LE(errorOnDevice(solver.compute(a), m_a), kTolerance);
  EXPECT_LE(solver.stats().deviceBytes, options.deviceMemoryLimit);
}

TEST_F(GpuOperands, AutoRetreatsToTheHostWhenNothingFits) {
  const BackendVariable automatic("auto");
  const Matrix a = lowerMatrix(grid(150, 150));
  Options options;
  options.deviceMemoryLimit = 1000;
  Solver solver(options);
  EXPECT_TRUE(solves(solver.compute(a), a));
  EXPECT_EQ(solver.backend(), Backend::Host);
}

TEST_F(GpuOperands, AFactorPastTheLimitSpillsToTheHost) {
  const Matrix a = lowerMatrix(kSimulated ? grid(70, 60) : grid(60, 50, 40));
  DeviceSolver whole(uploadMatrix(a));
  Options options = optionsFor(Backend::Cuda);
  options.deviceMemoryLimit = whole.stats().factorNonZeros * sizeof(double) * 2 / 3;
  DeviceSolver solver(options);
  EXPECT_EQ(solver.compute(-a.transpose()).info(), Eigen::NumericalIssue);
  EXPECT_TRUE(solves(solver.compute(uploadMatrix(a)), a));
  EXPECT_LE(errorOnDevice(solver, a, 3), kTolerance);
  EXPECT_NEAR(solver.logDeterminant(), whole.logDeterminant(), 1e-8);
  EXPECT_GT(solver.stats().spilledBytes, 0U);
  EXPECT_EQ(whole.stats().spilledBytes, 0U);
  EXPECT_LE(solver.stats().deviceBytes, options.deviceMemoryLimit);
}

TEST_F(GpuOperands, WideSolvesWorkAtTheLimit) {
  // Its updates are large for its size, so that they can lend a solve their memory.
  const Matrix a = lowerMatrix(randomGraph(600, 6000, 1));
  Options options = optionsFor(Backend::Cuda);
  options.deviceMemoryLimit = Solver(options).compute(a).stats().deviceBytes;
  Solver solver(options);
  const Eigen::MatrixXd b = randomDense(a.rows(), 17);
  for (int round = 0; round < 2; ++round) {
    EXPECT_LE(backwardError(a, Eigen::MatrixXd(solver.compute(a).solve(b)), b), kTolerance);
    const DeviceDense<double> x = uploadDense(b);
    solver.solve(x, x);
    EXPECT_LE(backwardError(a, download(x), b), kTolerance);
  }
  EXPECT_LE(solver.stats().deviceBytes, options.deviceMemoryLimit);
}

}  // namespace
}  // namespace cufactor::test
