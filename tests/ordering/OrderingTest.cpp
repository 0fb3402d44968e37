#include <cufactor/detail/EigenOperands.h>
#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <numeric>

#include "ordering/CholmodOrdering.h"
#include "ordering/Dissection.h"
#include "ordering/MinimumDegree.h"
#include "support/Matrices.h"
#include "symbolic/EliminationTree.h"

namespace cufactor::test {
namespace {

Pattern patternOf(const Shape& shape) { return Pattern(detail::viewOf(lowerMatrix(shape), true)); }

bool isPermutation(Array<int> items, int size) {
  Array<int> expected(size);
  std::ranges::iota(expected, 0);
  std::ranges::sort(items);
  return items == expected;
}

VertexOrder metisOrder(const Graph& graph) {
  CholmodCommon cholmod(false);
  cholmod.get().nmethods = 1;
  cholmod.get().method[0].ordering = CHOLMOD_METIS;
  return cholmod.order(graph);
}

TEST(Ordering, AlwaysGivesAPermutation) {
  std::vector<Shape> shapes = hardShapes(3000);
  for (unsigned seed = 0; seed < 60; ++seed) shapes.push_back(medley(1 + static_cast<int>(seed * seed), seed));
  for (const Shape& shape : shapes) {
    SCOPED_TRACE(shape.name);
    const Pattern pattern = patternOf(shape);
    const MatrixGraph matrix = compressedGraph(pattern);
    EXPECT_TRUE(isPermutation(matrix.columns.items, shape.size));
    EXPECT_TRUE(isPermutation(dissect(matrix.graph).order.vertices, matrix.graph.size()));
    EXPECT_TRUE(isPermutation(minimumDegreeOrder(matrix.graph).vertices, matrix.graph.size()));
    EXPECT_TRUE(
        isPermutation(CholmodCommon(shape.size % 2 == 0).order(plainGraph(pattern).graph).vertices, shape.size));
  }
}

TEST(Ordering, IsTheSameAtAnyThreadCount) {
  const tbb::global_control manyThreads(tbb::global_control::max_allowed_parallelism, 8);
  for (const Shape& shape : {grid(300, 200), renumbered(withUnknowns(grid(20, 20, 20), 2), 1), medley(30000, 4)}) {
    const Pattern pattern = patternOf(shape);
    const auto permutationOn = [&](int threads) {
      return tbb::task_arena(threads).execute([&] {
        const MatrixGraph matrix = compressedGraph(pattern);
        return eliminationTree(matrix, dissect(matrix.graph).order).permutation;
      });
    };
    const Array<int> serial = permutationOn(1);
    for (const int threads : {3, 8}) EXPECT_TRUE(permutationOn(threads) == serial) << shape.name;
  }
}

TEST(Ordering, MergesTheUnknownsOfANodeInAnyNumbering) {
  const Shape shape = withUnknowns(grid(12, 10), 3);
  for (const Shape& numbered : {shape, renumbered(shape, 1)}) {
    EXPECT_EQ(compressedGraph(patternOf(numbered)).graph.weights, Array<int>(120, 3));
  }
}

TEST(Ordering, DissectionFillsAboutAsMetisDoes) {
  for (const Shape& shape :
       {grid(120, 90), renumbered(grid(120, 90), 1), grid(22, 20, 18), renumbered(grid(90, 12, 9), 2)}) {
    const Pattern pattern = patternOf(shape);
    const MatrixGraph ours = compressedGraph(pattern);
    const MatrixGraph plain = plainGraph(pattern);
    EXPECT_LE(eliminationTree(ours, dissect(ours.graph).order).nonZeros,
              1.15 * eliminationTree(plain, metisOrder(plain.graph)).nonZeros)
        << shape.name;
  }
}

TEST(Ordering, DissectionKeepsChainsShortAndArrowsEmpty) {
  const MatrixGraph line = compressedGraph(patternOf(band(50000, 1)));
  EXPECT_LE(longestChain(eliminationTree(line, dissect(line.graph).order)), 500);
  const Shape shape = arrow(50000, 3);
  const MatrixGraph hubs = compressedGraph(patternOf(shape));
  EXPECT_EQ(eliminationTree(hubs, dissect(hubs.graph).order).nonZeros, shape.size + shape.edges.size());
}

TEST(Ordering, CholmodsChoiceHasCholmodsFill) {
  for (const Shape& shape : {grid(40, 30), medley(900, 7), withUnknowns(grid(16, 16, 16), 2)}) {
    const Sparse<double> a = lowerMatrix(shape);
    cholmod_sparse view = cholmodPattern(shape.size, a.outerIndexPtr(), a.innerIndexPtr(), -1);
    CholmodCommon theirs(false);
    cholmod_factor* factor = cholmod_analyze(&view, &theirs.get());
    cholmod_free_factor(&factor, &theirs.get());
    const MatrixGraph plain = plainGraph(patternOf(shape));
    EXPECT_EQ(eliminationTree(plain, CholmodCommon(false).order(plain.graph)).nonZeros, theirs.get().lnz) << shape.name;
  }
}

}  // namespace
}  // namespace cufactor::test
