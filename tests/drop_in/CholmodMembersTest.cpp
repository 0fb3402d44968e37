// What CholmodSupernodalLLT has and SimplicialLLT lacks, and uses of the class that need only one scalar type.
#include <Eigen/IterativeLinearSolvers>
#include <sstream>

#include "drop_in/DropIn.h"

namespace cufactor::test {

template <class Case>
class CholmodMembers : public DropIn<Case> {};

TYPED_TEST_SUITE_P(CholmodMembers);

TYPED_TEST_P(CholmodMembers, HonoursAnOrderingAndReportsItsFill) {
  const Sparse<double> a = lowerMatrix(arrow(30, 1));
  typename TestFixture::Solver solver;
  solver.cholmod().nmethods = 1;
  solver.cholmod().method[0].ordering = CHOLMOD_NATURAL;
  this->expectSolves(solver.compute(a), a);
  EXPECT_EQ(solver.cholmod().status, CHOLMOD_OK);
  EXPECT_EQ(solver.cholmod().lnz, 30 * 31 / 2);
  EXPECT_EQ(solver.cholmod().fl, 30 * 31 * 61 / 6);

  solver.cholmod().method[0].ordering = CHOLMOD_AMD;
  this->expectSolves(solver.compute(a), a);
  EXPECT_EQ(solver.cholmod().lnz, a.nonZeros());
}

TYPED_TEST_P(CholmodMembers, ReportsABadPivotInItsStatus) {
  typename TestFixture::Solver solver;
  solver.cholmod().print = 0;
  solver.compute(-this->m_matrix);
  EXPECT_EQ(solver.cholmod().status, CHOLMOD_NOT_POSDEF);
}

TYPED_TEST_P(CholmodMembers, FactorizesASubsetOfThePattern) {
  typename TestFixture::Solver solver(this->m_matrix);
  Sparse<double> subset = this->m_matrix;
  subset.prune([](Eigen::Index row, Eigen::Index column, double /*value*/) { return row == column || row % 3 != 0; });
  solver.factorize(subset);
  this->expectSolves(solver, subset);
}

TYPED_TEST_P(CholmodMembers, TakesMapsWithUnsortedIndices) {
  typename TestFixture::Matrix a = this->m_matrix;
  for (Eigen::Index outer = 0; outer < a.outerSize(); ++outer) {
    const auto* offset = a.outerIndexPtr() + outer;
    std::reverse(a.innerIndexPtr() + offset[0], a.innerIndexPtr() + offset[1]);
    std::reverse(a.valuePtr() + offset[0], a.valuePtr() + offset[1]);
  }
  const Eigen::Map<const typename TestFixture::Matrix> map(a.rows(), a.cols(), a.nonZeros(), a.outerIndexPtr(),
                                                           a.innerIndexPtr(), a.valuePtr());
  typename TestFixture::Solver solver;
  // Eigen's solvers copy a map, and assert in debug builds that it is sorted.
  constexpr bool kReadsInPlace = std::is_constructible_v<typename TestFixture::Solver, Options>;
  this->expectSolves(kReadsInPlace ? solver.compute(map) : solver.compute(a), this->m_lower);
}

TYPED_TEST_P(CholmodMembers, ShiftsWithoutAStoredDiagonal) {
  Sparse<double> shifted = this->m_matrix;
  shifted.diagonal().setConstant(5);
  typename TestFixture::Solver solver;
  solver.setShift(5).compute(shifted.template triangularView<Eigen::StrictlyLower>());
  this->expectSolves(solver, shifted);
}

TYPED_TEST_P(CholmodMembers, WorksAtExtremeScales) {
  const double unscaled = typename TestFixture::Solver(this->m_matrix).logDeterminant();
  for (const double scale : {1e300, 1e-300}) {
    const Sparse<double> a = scale * this->m_matrix;
    const typename TestFixture::Solver solver(a);
    this->expectSolves(solver, a);
    EXPECT_NEAR(solver.logDeterminant(), unscaled + this->m_shape.size * std::log(scale), 1e-9);
  }
}

TYPED_TEST_P(CholmodMembers, BindsToMemberPointers) {
  using Solver = typename TestFixture::Solver;
  void (Solver::* const factorize)(const typename Solver::CholMatrixType&) = &Solver::factorize;
  Solver& (Solver::* const setShift)(const double&) = &Solver::setShift;
  Solver solver;
  solver.analyzePattern(this->m_matrix);
  ((solver.*setShift)(0).*factorize)(this->m_matrix);
  this->expectSolves(solver, this->m_lower);
  std::ostringstream stream;
  solver.dumpMemory(stream);
  EXPECT_EQ(stream.str(), "");
}

TYPED_TEST_P(CholmodMembers, PreconditionsAnIterativeSolver) {
  Eigen::ConjugateGradient<Sparse<double>, Eigen::Lower, typename TestFixture::Solver> iterative;
  iterative.setTolerance(1e-12).compute(this->m_matrix);
  const Eigen::VectorXd x = iterative.solve(this->m_b.col(0));
  EXPECT_LE(iterative.iterations(), 1);
  EXPECT_LE(backwardError<double>(this->m_lower, x, this->m_b.col(0)), kTolerance);
}

REGISTER_TYPED_TEST_SUITE_P(CholmodMembers, HonoursAnOrderingAndReportsItsFill, ReportsABadPivotInItsStatus,
                            FactorizesASubsetOfThePattern, TakesMapsWithUnsortedIndices, ShiftsWithoutAStoredDiagonal,
                            WorksAtExtremeScales, BindsToMemberPointers, PreconditionsAnIterativeSolver);

using OursOnGpu = Case<SupernodalLLT<Sparse<double>>, true>;
INSTANTIATE_TYPED_TEST_SUITE_P(Eigen, CholmodMembers, Case<Eigen::CholmodSupernodalLLT<Sparse<double>>>, );
INSTANTIATE_TYPED_TEST_SUITE_P(Host, CholmodMembers, Case<SupernodalLLT<Sparse<double>>>, );
INSTANTIATE_TYPED_TEST_SUITE_P(Gpu, CholmodMembers, OursOnGpu, );

}  // namespace cufactor::test
