#include <cufactor/detail/EigenOperands.h>
#include <gtest/gtest.h>

#include "host/HostExecutor.h"
#include "ordering/CholmodOrdering.h"
#include "ordering/Dissection.h"
#include "support/Matrices.h"
#include "symbolic/FillFree.h"

namespace cufactor::test {
namespace {

std::vector<Shape> shapes() {
  std::vector<Shape> all = hardShapes(2000);
  all.push_back(withUnknowns(grid(50, 40), 3));
  all.push_back(grid(25, 20, 15));
  for (unsigned seed = 0; seed < 30; ++seed) all.push_back(medley(1 + 150 * static_cast<int>(seed), seed));
  return all;
}

EliminationTree dissectedTree(const Pattern& pattern) {
  const MatrixGraph matrix = compressedGraph(pattern);
  return eliminationTree(matrix, dissect(matrix.graph).order);
}

TEST(EliminationTree, AgreesWithCholmod) {
  for (const Shape& shape : shapes()) {
    SCOPED_TRACE(shape.name);
    const Sparse<double> a = lowerMatrix(shape);
    EliminationTree tree = dissectedTree(Pattern(detail::viewOf(a, true)));

    CholmodCommon cholmod(false);
    cholmod_common* common = &cholmod.get();
    common->nmethods = 1;
    common->method[0].ordering = CHOLMOD_GIVEN;
    common->postorder = 0;
    common->supernodal = CHOLMOD_SIMPLICIAL;
    cholmod_sparse view = cholmodPattern(shape.size, a.outerIndexPtr(), a.innerIndexPtr(), -1);
    cholmod_factor* factor = cholmod_analyze_p(&view, tree.permutation.data(), nullptr, 0, common);
    ASSERT_NE(factor, nullptr);
    EXPECT_TRUE(
        std::equal(tree.columnCounts.begin(), tree.columnCounts.end(), static_cast<const int*>(factor->ColCount)));
    EXPECT_EQ(tree.nonZeros, common->lnz);
    EXPECT_EQ(tree.flops, common->fl);
    cholmod_free_factor(&factor, common);

    Array<int> parents(shape.size);
    cholmod_sparse* upper = cholmod_ptranspose(&view, 0, tree.permutation.data(), nullptr, 0, common);
    cholmod_etree(upper, parents.data(), common);
    cholmod_free_sparse(&upper, common);
    EXPECT_TRUE(parents == tree.parents);
  }
}

TEST(EliminationTree, IsReadOffExactlyThePatternsWithoutFill) {
  std::vector<Shape> all = {band(300, 4), copiesOf(dense(5), 20), diagonal(9), arrow(200, 3), grid(5, 5)};
  for (unsigned seed = 0; seed < 200; ++seed) all.push_back(randomGraph(8, static_cast<int>(seed % 12), seed));
  for (const Shape& shape : all) {
    for (const bool lower : {true, false}) {
      const Pattern pattern(detail::viewOf(fullMatrix(shape), lower));
      const bool rising = lower && shape.name != arrow(200, 3).name;  // its hubs come first
      Array<int> order(shape.size);
      for (int k = 0; k < shape.size; ++k) order[k] = rising ? k : shape.size - 1 - k;
      const EliminationTree expected = eliminationTree(plainGraph(pattern), undividedOrder(order));
      const std::optional<EliminationTree> tree = fillFreeTree(pattern);
      ASSERT_EQ(tree.has_value(), expected.nonZeros == pattern.readCount()) << shape.name;
      if (!tree) continue;
      EXPECT_TRUE(tree->permutation == order && tree->parents == expected.parents);
      EXPECT_TRUE(tree->columnCounts == expected.columnCounts);
    }
  }
}

/// A front's rows rise past its pivots, and each is where `rowsInParent` says.
testing::AssertionResult nestsInItsParent(const SymbolicFactor& factor, int index) {
  const int parent = factor.tree.parents[index];
  const std::span<const int> rows = factor.rowsOf(index);
  if (rows.empty() != (parent < 0) || (parent >= 0 && parent <= index))
    return testing::AssertionFailure() << "bad parent";
  int previous = factor.fronts[index].firstPivot + factor.fronts[index].pivots - 1;
  for (int k = 0; k < sizeOf(rows); previous = rows[k++]) {
    const Front& above = factor.fronts[parent];
    const int place = factor.rowsInParentOf(index)[k];
    const int there = place < above.pivots ? above.firstPivot + place : factor.rowsOf(parent)[place - above.pivots];
    if (rows[k] <= previous || there != rows[k]) return testing::AssertionFailure() << "bad row " << k;
  }
  return testing::AssertionSuccess();
}

TEST(SymbolicFactor, FrontsNestAndCoverTheMatrix) {
  for (const Shape& shape : shapes()) {
    SCOPED_TRACE(shape.name);
    const Pattern pattern(detail::viewOf(lowerMatrix(shape), true));
    const SymbolicFactor factor = symbolicFactor(dissectedTree(pattern), kHostMergePolicy);
    EXPECT_TRUE(factor.covers(pattern));
    for (int front = 0; front < factor.frontCount(); ++front) ASSERT_TRUE(nestsInItsParent(factor, front));
  }
}

TEST(SymbolicFactor, StoresNoZerosUnlessAllowed) {
  const EliminationTree tree = dissectedTree(Pattern(detail::viewOf(lowerMatrix(grid(60, 50)), true)));
  const auto stored = [&](const MergePolicy& policy) {
    double entries = 0;
    for (const Front& front : symbolicFactor(tree, policy).fronts)
      entries += front.pivots * (front.pivots + 1 + 2.0 * front.updateRows) / 2;
    return entries;
  };
  EXPECT_EQ(stored({}), tree.nonZeros);
  EXPECT_GT(stored(kHostMergePolicy), tree.nonZeros);
}

}  // namespace
}  // namespace cufactor::test
