// Each kind of task of the kernels against the host executor, on one plan.
#include <cufactor/detail/EigenOperands.h>

#include <numeric>
#include <set>

#include "cuda/CudaExecutor.h"
#include "cuda/Tuning.h"
#include "host/HostExecutor.h"
#include "ordering/Dissection.h"
#include "support/Backends.h"
#include "support/Matrices.h"

namespace cufactor::test {
namespace {

using Kind = gpu::FactorTask::Kind;

/// Two blocks that a third joins. In their natural order they are two fronts, of that shape, and their parent.
Shape twoFronts(int pivots, int updateRows) {
  Shape shape = copiesOf(dense(pivots), 2);
  shape.size += updateRows + updateRows / 3;
  for (int row = 2 * pivots; row < shape.size; ++row) {
    for (int column = 0; column < row; ++column) {
      const bool joined = column < pivots ? row < 2 * pivots + updateRows : column >= 2 * pivots || row % 4 != 0;
      if (joined) shape.edges.emplace_back(row, column);
    }
  }
  return shape;
}

template <class Scalar>
class GpuKernel : public GpuTest {
 protected:
  static constexpr ScalarType kScalar = detail::scalarTypeOf<Scalar>();

  static SymbolicFactor analyse(const Pattern& pattern, bool natural) {
    const MatrixGraph graph = plainGraph(pattern);
    Array<int> order(pattern.size());
    std::ranges::iota(order, 0);
    return symbolicFactor(eliminationTree(graph, natural ? undividedOrder(order) : dissect(graph.graph).order),
                          {32, 2, 128, 0.1, 8, 32});
  }

  /// Returns the kinds of task that ran.
  static std::set<Kind> expectAgreement(const Shape& shape, bool natural, const gpu::Target& target) {
    SCOPED_TRACE(shape.name + " of " + std::to_string(shape.size));
    const Sparse<Scalar> a = lowerMatrix<Scalar>(shape);
    const SparseView view = detail::viewOf(a, true);
    const Pattern pattern(view);
    const SymbolicFactor symbolic = analyse(pattern, natural);
    const std::unique_ptr<Executor> host = makeHostExecutor(kScalar, symbolic);
    gpu::CudaExecutor device(kScalar, symbolic, target, gpu::onCurrentDevice({}));
    for (Executor* executor : {host.get(), static_cast<Executor*>(&device)}) {
      executor->bind(pattern, view);
      EXPECT_EQ(executor->factorize(view, {}).kind, FactorOutcome::kFactored);
    }

    // The matrices' condition is about 1000 at worst.
    const double tolerance = 1000 * Eigen::NumTraits<Scalar>::epsilon();
    const Array<double> expected = host->diagonal();
    const Array<double> actual = device.diagonal();
    const auto isClose = [&](double x, double y) { return std::abs(x - y) <= tolerance * y; };
    EXPECT_EQ(std::mismatch(actual.begin(), actual.end(), expected.begin(), isClose).first - actual.begin(),
              shape.size);
    for (const int columns : {1, 9}) {
      const Dense<Scalar> b = randomDense<Scalar>(shape.size, columns);
      const Dense<Scalar> x = solve(device, b);
      EXPECT_LE((x - solve(*host, b)).norm(), tolerance * x.norm()) << columns << " columns";
      EXPECT_LE(backwardError(a, x, b), kTolerance) << columns << " columns";
    }

    std::set<Kind> kinds;
    for (const gpu::FactorTask& task : gpu::makeSchedule(symbolic, target).factor.tasks) kinds.insert(task.kind);
    return kinds;
  }

  static Dense<Scalar> solve(const Executor& executor, Dense<Scalar> x) {
    executor.solve({x.data(), x.data(), x.rows(), x.rows(), x.rows(), x.cols(), false});
    return x;
  }

  /// With few blocks, most small fronts go to warps.
  static gpu::Target smallTarget() {
    gpu::Target target = gpu::chooseTarget(kScalar);
    target.residentBlocks = 4;
    return target;
  }
  /// Tiles are urgent where there are enough thread blocks for them.
  static gpu::Target targetFor(Kind tiles) {
    gpu::Target target = gpu::chooseTarget(kScalar);
    target.residentBlocks = tiles == Kind::kTile ? 1 : 400;
    return target;
  }
};

TYPED_TEST_SUITE(GpuKernel, Scalars, );

TYPED_TEST(GpuKernel, WarpFronts) {
  EXPECT_EQ(this->expectAgreement(grid(15, 14), false, this->smallTarget()).count(Kind::kWarpFronts), 1U);
}

TYPED_TEST(GpuKernel, BlockFronts) {
  EXPECT_EQ(this->expectAgreement(twoFronts(27, 45), true, this->smallTarget()).count(Kind::kBlockFront), 1U);
}

TYPED_TEST(GpuKernel, Tiles) {
  for (const auto& [pivots, updateRows] : {std::pair(75, 70), std::pair(3, 141)}) {
    for (const Kind kind : {Kind::kTile, Kind::kUrgentTile}) {
      EXPECT_EQ(this->expectAgreement(twoFronts(pivots, updateRows), true, this->targetFor(kind)).count(kind), 1U);
    }
  }
}

TYPED_TEST(GpuKernel, ManyChildren) {
  for (const int hubs : {20, 135}) {
    Shape shape = copiesOf(dense(7), 40);
    const int first = std::exchange(shape.size, shape.size + hubs);
    for (const auto& [a, b] : dense(hubs).edges) shape.edges.emplace_back(first + a, first + b);
    for (int row = 0; row < first; ++row)
      shape.edges.insert(shape.edges.end(), {{row, first}, {row, first + 1 + row % (hubs - 1)}});
    this->expectAgreement(shape, true, this->smallTarget());
  }
}

TYPED_TEST(GpuKernel, TheLeastSharedMemory) {
  gpu::Target target = this->smallTarget();
  target.sharedBlocks = 64 * 1024 / target.blockBytes;
  this->expectAgreement(withUnknowns(grid(5, 5, 4), 4), false, target);
}

TYPED_TEST(GpuKernel, AllKindsInOneTree) {
  const int side = kSimulated ? 5 : 12;
  EXPECT_GE(
      this->expectAgreement(withUnknowns(grid(side, side, side), 4), false, gpu::chooseTarget(this->kScalar)).size(),
      2U);
}

using GpuDoubleKernel = GpuKernel<double>;

TEST_F(GpuDoubleKernel, PivotColumnsInGroups) {
  if (kSimulated) GTEST_SKIP() << "too large for the simulator";
  for (const Kind kind : {Kind::kTile, Kind::kUrgentTile}) {
    expectAgreement(twoFronts(gpu::kGroupedPivotTiles * gpu::kTileSize + 70, 150), true, targetFor(kind));
  }
}

TEST_F(GpuDoubleKernel, ManyTilesEachWay) {
  for (const Kind kind : {Kind::kTile, Kind::kUrgentTile}) expectAgreement(twoFronts(580, 70), true, targetFor(kind));
}

TEST_F(GpuDoubleKernel, WorkInManyLaunches) {
  gpu::Target target = smallTarget();
  target.productsPerLaunch = 500;
  expectAgreement(withUnknowns(grid(5, 5, 5), 4), false, target);
}

TEST_F(GpuDoubleKernel, AWindowOfAQuarterOfTheFactor) {
  const Shape shape = withUnknowns(grid(40, 6), 6);
  gpu::Target target = smallTarget();
  const SymbolicFactor symbolic = analyse(Pattern(detail::viewOf(lowerMatrix(shape), true)), false);
  target.blockBudget = gpu::makeSchedule(symbolic, target).extent.blocks() / 4;
  EXPECT_GT(gpu::makeSchedule(symbolic, target).extent.segments.size(), 5U);
  expectAgreement(shape, false, target);
}

TEST_F(GpuDoubleKernel, SubtreesThatTakeTurns) {
  gpu::Target target = smallTarget();
  target.updateBlocksFloor = 0;
  expectAgreement(withUnknowns(grid(12, 12), 3), false, target);
}

}  // namespace
}  // namespace cufactor::test
