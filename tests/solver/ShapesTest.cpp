// Whole solves, checked by their residual.
#include "support/Solving.h"

namespace cufactor::test {
namespace {

using Shapes = BackendTest;

template <class Scalar>
void expectSolved(const Shape& shape, const Options& options, int columns = 1) {
  const Sparse<Scalar> a = lowerMatrix<Scalar>(shape);
  SupernodalLLT<Sparse<Scalar>> solver(options);
  EXPECT_TRUE(solves(solver.compute(a), a, columns)) << shape.name << " of " << shape.size;
  EXPECT_EQ(solver.backend(), options.backend);
}

TEST_P(Shapes, EverySizeUpTo130) {
  for (int size = 0; size <= 130; ++size) {
    expectSolved<double>(dense(size), options(), 1 + size % 2);
    expectSolved<double>(randomGraph(size, 2 * size, size), options());
  }
}

TEST_P(Shapes, ThatBreakSolvers) {
  for (const Shape& shape : hardShapes(sized(3000, 330))) {
    for (const Ordering ordering : {Ordering::Auto, Ordering::Amd})
      expectSolved<double>(shape, options(ordering), ordering == Ordering::Amd ? 2 : 1);
  }
}

TEST_P(Shapes, RandomPatternsOfEveryScalarType) {
  for (int seed = 0; seed < sized(48, 16); ++seed) {
    const Shape shape = medley(sized(1500, 250), seed);
    const int columns = 1 + seed / 4 % 2 * seed;
    if (seed % 4 == 0) expectSolved<double>(shape, options(), columns);
    if (seed % 4 == 1) expectSolved<float>(shape, options(), columns);
    if (seed % 4 == 2) expectSolved<std::complex<double>>(shape, options(), columns);
    if (seed % 4 == 3) expectSolved<std::complex<float>>(shape, options(), columns);
  }
}

TEST_P(Shapes, EveryOrdering) {
  const Shape shape = withUnknowns(grid(sized(12, 6), 6, sized(10, 3)), 2);
  for (const auto ordering :
       {Ordering::Auto, Ordering::Cholmod, Ordering::Amd, Ordering::Dissection, Ordering::Natural}) {
    expectSolved<double>(shape, options(ordering));
  }
}

TEST_P(Shapes, LargeFronts) {
  const int side = sized(22, 7);
  const Shape shape = withUnknowns(grid(side, side, side), 2);
  expectSolved<double>(shape, options(), 33);
  expectSolved<std::complex<float>>(shape, options());
}

TEST_P(Shapes, SubnormalPivots) {
  Matrix a = lowerMatrix(diagonal(20));
  a.coeffRef(7, 7) = 1e-310;
  Solver solver(options());
  ASSERT_EQ(solver.compute(a).info(), Eigen::Success);
  const Eigen::VectorXd b = a.diagonal();
  EXPECT_TRUE(Eigen::VectorXd(solver.solve(b)).isOnes(1e-12));
}

CUFACTOR_ON_BOTH_BACKENDS(Shapes);

}  // namespace
}  // namespace cufactor::test
