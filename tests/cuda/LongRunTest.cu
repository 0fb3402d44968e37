// Jobs that run all night, and jobs at the edge of 32 bits. Together they take about a minute.
#include <malloc.h>

#include "cuda/DeviceSystem.cuh"

namespace cufactor::test {
namespace {

std::size_t freeDeviceBytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  return free;
}

std::size_t usedHostBytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

std::vector<std::uint64_t> bitsOf(const thrust::device_vector<double>& x) {
  std::vector<std::uint64_t> bits(x.size());
  EXPECT_EQ(cudaMemcpy(bits.data(), x.data().get(), x.size() * sizeof(double), cudaMemcpyDeviceToHost), cudaSuccess);
  return bits;
}

/// Goes round three matrices. Now and then one diagonal entry, a different one each time, is negative for a round.
void soak(const Shape& shape, int rounds) {
  std::vector<System> systems{{shape, 1, 1}, {shape, 1, 2}, {shape, 1, 3}};
  std::vector<std::vector<std::uint64_t>> expected;
  System::Solver solver;
  for (System& system : systems) {
    system.solveWith(solver.compute(system.matrix()));
    ASSERT_LE(system.error(), kTolerance);
    expected.push_back(bitsOf(system.x));
  }
  thrust::device_vector<double> indefinite = systems[0].values;
  std::size_t deviceBytes = 0;
  std::size_t hostBytes = 0;
  for (int round = 0; round < rounds; ++round) {
    System& system = systems[round % 3];
    if (round % 97 == 0) {
      const int diagonal = system.lower.outerIndexPtr()[round * 7919LL % shape.size];
      indefinite = system.values;
      indefinite[diagonal] = -1;
      solver.factorize(deviceCsr(system.offsets, system.columns, indefinite));
      ASSERT_EQ(solver.info(), Eigen::NumericalIssue) << round;
    }
    solver.factorize(system.matrix());
    ASSERT_EQ(solver.info(), Eigen::Success) << round;
    system.solveWith(solver);
    ASSERT_TRUE(bitsOf(system.x) == expected[round % 3]) << round;
    if (round == 100) {
      deviceBytes = freeDeviceBytes();
      hostBytes = usedHostBytes();
    }
  }
  EXPECT_GE(freeDeviceBytes(), deviceBytes);
  EXPECT_LE(usedHostBytes(), hostBytes + 4096);  // a byte a round would show
}

using GpuSoak = GpuTest;

TEST_F(GpuSoak, ManyRoundsOfASmallProblem) { soak(grid(8, 8, 6), 140'000); }
TEST_F(GpuSoak, RoundsOfAHundredThousandUnknowns) { soak(grid(100, 100, 10), 2000); }

/// A grid's Laplacian plus the identity, without the detour of a list of edges.
Matrix gridMatrix(int nx, int ny, int nz) {
  const int size = nx * ny * nz;
  Matrix a(size, size);
  a.reserve(std::int64_t{4} * size);
  for (int column = 0; column < size; ++column) {
    a.startVec(column);
    a.insertBack(column, column) = 7;
    if ((column + 1) % nx != 0) a.insertBack(column + 1, column) = -1;
    if ((column / nx + 1) % ny != 0) a.insertBack(column + nx, column) = -1;
    if (column + nx * ny < size) a.insertBack(column + nx * ny, column) = -1;
  }
  a.finalize();
  return a;
}

class GpuSize : public GpuTest {
 protected:
  void SetUp() override {
    GpuTest::SetUp();
    if (!IsSkipped() && !HasFailure() && freeDeviceBytes() < 40e9) GTEST_SKIP() << "needs 40 GB of device memory";
  }
};

TEST_F(GpuSize, MoreEntriesThanAnIntCounts) {
  const Matrix a = gridMatrix(150, 150, 150);
  const Solver solver(a);
  EXPECT_EQ(solver.backend(), Backend::Cuda);
  EXPECT_GT(solver.stats().exactNonZeros, std::int64_t{1} << 31);
  EXPECT_TRUE(solves(solver, a));
}

TEST_F(GpuSize, TwentyMillionUnknowns) {
  const Matrix a = gridMatrix(5000, 4000, 1);
  const Solver solver(a);
  EXPECT_EQ(solver.backend(), Backend::Cuda);
  EXPECT_TRUE(solves(solver, a));
}

}  // namespace
}  // namespace cufactor::test
