// One set of tests for ours and for the solver that it replaces. It uses nothing that only one of them has.
#pragma once

#include <cufactor/SupernodalLLT.h>

#include <Eigen/CholmodSupport>
#include <Eigen/SparseCholesky>
#include <algorithm>
#include <limits>

#include "support/Backends.h"
#include "support/Matrices.h"

namespace cufactor::test {

/// A solver type, and the value of CUFACTOR_BACKEND to run it with.
template <class SolverType, bool OnGpu = false>
struct Case {
  using Solver = SolverType;
  static constexpr bool kOnGpu = OnGpu;
};

template <class Case>
class DropIn : public testing::Test {
 protected:
  using Solver = typename Case::Solver;
  using Matrix = typename Solver::MatrixType;
  using Scalar = typename Solver::Scalar;
  using Real = typename Solver::RealScalar;
  static constexpr bool kLower = static_cast<int>(Solver::UpLo) == static_cast<int>(Eigen::Lower);

  void SetUp() override {
    if (Case::kOnGpu) requireGpu();
    m_backend.emplace(Case::kOnGpu ? "cuda" : "host");
  }

  /// The triangle that the solver reads.
  static Matrix stored(const Sparse<Scalar>& lower) { return kLower ? Matrix(lower) : Matrix(lower.adjoint()); }

  static void expectSolves(const Solver& solver, const Sparse<Scalar>& lower, int columns = 1) {
    ASSERT_EQ(solver.info(), Eigen::Success);
    const Dense<Scalar> b = randomDense<Scalar>(lower.rows(), columns);
    EXPECT_LE(backwardError<Scalar>(lower, solver.solve(b), b), kTolerance);
  }

  const Shape m_shape = renumbered(grid(9, 8), 1);
  const Sparse<Scalar> m_lower = lowerMatrix<Scalar>(m_shape);
  const Matrix m_matrix = stored(m_lower);
  const Dense<Scalar> m_b = randomDense<Scalar>(m_shape.size, 5);

 private:
  std::optional<BackendVariable> m_backend;
};

TYPED_TEST_SUITE_P(DropIn);

TYPED_TEST_P(DropIn, SolvesOneAndManyColumns) {
  const typename TestFixture::Solver solver(this->m_matrix);
  EXPECT_EQ(solver.rows(), this->m_shape.size);
  EXPECT_EQ(solver.cols(), this->m_shape.size);
  for (const int columns : {1, 3, 37}) this->expectSolves(solver, this->m_lower, columns);
}

TYPED_TEST_P(DropIn, FactorizesOnePatternManyTimes) {
  typename TestFixture::Solver solver;
  solver.analyzePattern(this->m_matrix);
  EXPECT_EQ(solver.info(), Eigen::Success);
  for (unsigned seed = 2; seed < 5; ++seed) {
    const auto lower = lowerMatrix<typename TestFixture::Scalar>(this->m_shape, seed);
    solver.factorize(this->stored(lower));
    this->expectSolves(solver, lower);
  }
}

TYPED_TEST_P(DropIn, IgnoresTheOtherTriangle) {
  typename TestFixture::Matrix full = fullMatrix<typename TestFixture::Scalar>(this->m_shape);
  for (Eigen::Index outer = 0; outer < full.outerSize(); ++outer) {
    for (typename TestFixture::Matrix::InnerIterator entry(full, outer); entry; ++entry) {
      const bool isRead = this->kLower ? entry.row() >= entry.col() : entry.row() <= entry.col();
      if (!isRead) entry.valueRef() = std::numeric_limits<typename TestFixture::Real>::quiet_NaN();
    }
  }
  this->expectSolves(typename TestFixture::Solver(full), this->m_lower);
}

TYPED_TEST_P(DropIn, TakesUncompressedMatrices) {
  typename TestFixture::Matrix matrix = this->m_matrix;
  matrix.reserve(Eigen::VectorXi::Constant(matrix.outerSize(), 3));
  ASSERT_FALSE(matrix.isCompressed());
  this->expectSolves(typename TestFixture::Solver(matrix), this->m_lower);
}

TYPED_TEST_P(DropIn, TakesMapsAndRefs) {
  const auto& a = this->m_matrix;
  const Eigen::Map<const typename TestFixture::Matrix> map(a.rows(), a.cols(), a.nonZeros(), a.outerIndexPtr(),
                                                           a.innerIndexPtr(), a.valuePtr());
  typename TestFixture::Solver solver;
  this->expectSolves(solver.compute(map), this->m_lower);
  this->expectSolves(solver.compute(Eigen::Ref<const typename TestFixture::Matrix>(a)), this->m_lower);
}

TYPED_TEST_P(DropIn, TakesExpressions) {
  typename TestFixture::Solver solver;
  this->expectSolves(solver.compute(this->m_matrix + this->m_matrix), 2 * this->m_lower);
}

TYPED_TEST_P(DropIn, KeepsAShift) {
  auto shifted = this->m_lower;
  shifted.diagonal().array() += 3;
  typename TestFixture::Solver solver;
  solver.setShift(3).compute(this->m_matrix);
  this->expectSolves(solver, shifted);
  solver.factorize(this->m_matrix);
  this->expectSolves(solver, shifted);
}

TYPED_TEST_P(DropIn, ReportsABadPivotAndRecovers) {
  typename TestFixture::Solver solver(this->m_matrix);
  typename TestFixture::Matrix indefinite = this->m_matrix;
  indefinite.coeffRef(17, 17) = -1;
  solver.factorize(indefinite);
  EXPECT_EQ(solver.info(), Eigen::NumericalIssue);
  solver.factorize(this->m_matrix);
  this->expectSolves(solver, this->m_lower);
}

TYPED_TEST_P(DropIn, SolvesInPlaceAndIntoOtherLayouts) {
  using Scalar = typename TestFixture::Scalar;
  const typename TestFixture::Solver solver(this->m_matrix);
  const Dense<Scalar> expected = solver.solve(this->m_b);
  const auto expectSame = [&](const Dense<Scalar>& x) {
    EXPECT_LE((x - expected).norm(), 100 * Eigen::NumTraits<Scalar>::epsilon() * expected.norm());
  };

  Dense<Scalar> x = this->m_b;
  x = solver.solve(x);
  expectSame(x);
  Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> byRows = this->m_b;
  byRows = solver.solve(byRows);
  expectSame(byRows);
  Dense<Scalar> tall = Dense<Scalar>::Zero(2 * x.rows() + 3, x.cols());
  tall.topRows(x.rows()) = this->m_b;
  tall.bottomRows(x.rows()) = solver.solve(tall.topRows(x.rows()));
  expectSame(tall.bottomRows(x.rows()));
  EXPECT_EQ(tall.middleRows(x.rows(), 3).norm(), 0);
}

TYPED_TEST_P(DropIn, SolvesSparseRightHandSides) {
  using Scalar = typename TestFixture::Scalar;
  using Columns = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, typename TestFixture::Matrix::StorageIndex>;
  const typename TestFixture::Solver solver(this->m_matrix);
  const Columns b = this->m_lower.leftCols(35);
  const Columns x = solver.solve(b);
  EXPECT_LE(backwardError<Scalar>(this->m_lower, x, b), kTolerance);
}

TYPED_TEST_P(DropIn, GivesTheDeterminant) {
  // The second differences of size n have the determinant n + 1.
  auto lower = lowerMatrix<typename TestFixture::Scalar>(band(19, 1));
  lower.coeffs().setConstant(-1);
  lower.diagonal().setConstant(2);
  const typename TestFixture::Solver solver(this->stored(lower));
  EXPECT_NEAR(std::abs(solver.determinant()), 20, 2000 * Eigen::NumTraits<typename TestFixture::Real>::epsilon());
}

REGISTER_TYPED_TEST_SUITE_P(DropIn, SolvesOneAndManyColumns, FactorizesOnePatternManyTimes, IgnoresTheOtherTriangle,
                            TakesUncompressedMatrices, TakesMapsAndRefs, TakesExpressions, KeepsAShift,
                            ReportsABadPivotAndRecovers, SolvesInPlaceAndIntoOtherLayouts, SolvesSparseRightHandSides,
                            GivesTheDeterminant);

/// Runs the suite on the incumbent, and on both back ends of ours.
#define CUFACTOR_TEST_DROP_IN(Name, Incumbent, Ours)                      \
  INSTANTIATE_TYPED_TEST_SUITE_P(Eigen##Name, DropIn, Case<Incumbent>, ); \
  INSTANTIATE_TYPED_TEST_SUITE_P(Host##Name, DropIn, Case<Ours>, );       \
  using Name##OnGpu = Case<Ours, true>;                                   \
  INSTANTIATE_TYPED_TEST_SUITE_P(Gpu##Name, DropIn, Name##OnGpu, )

}  // namespace cufactor::test
