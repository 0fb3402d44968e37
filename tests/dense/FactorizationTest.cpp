#include <cufactor/HouseholderQR.h>
#include <cufactor/PartialPivLU.h>

#include <thread>

#include "Dense.h"

namespace cufactor::test {
namespace {

using Eigen::MatrixXd;
using Lu = PartialPivLU<MatrixXd>;
using Qr = HouseholderQR<MatrixXd>;

using DenseFactors = BackendTest;
CUFACTOR_ON_BOTH_BACKENDS(DenseFactors);
using GpuDenseFactors = GpuTest;

double residualOf(const Wide& a, const Wide& x, const Wide& b) {
  return distance(product(a, x), b) / (largest(a) * largest(x) * std::sqrt(a.cols()));
}

/// For a tall matrix the residual is orthogonal to the columns, and otherwise it is zero.
template <class Solver>
void expectSolves(const Options& options, Index rows, Index cols) {
  using Scalar = typename Solver::Scalar;
  SCOPED_TRACE(testing::Message() << rows << " by " << cols << ", " << sizeof(Scalar) << " bytes");
  const DenseMatrix<Scalar> a = noise<Scalar>(rows, cols);
  const DenseMatrix<Scalar> b = noise<Scalar>(rows, 3);
  const DenseMatrix<Scalar> c = noise<Scalar>(cols, 2);
  const Solver solver(a, options);
  ASSERT_EQ(solver.info(), Eigen::Success) << solver.lastErrorMessage();
  EXPECT_EQ(solver.backend(), options.backend);
  const double tolerance = 8 * kEps<Scalar> * std::sqrt(std::max(rows, cols));
  DenseMatrix<Scalar> x = solver.solve(b);
  if (rows > cols) {
    const Wide residual = product(widened(a), widened(x)) - widened(b);
    EXPECT_LT(largest(product(widened(a), residual, dense::Form::Adjoint)), tolerance * std::sqrt(rows));
  } else {
    EXPECT_LT(residualOf(widened(a), widened(x), widened(b)), tolerance);
  }
  if (rows < cols) return;
  x = solver.adjoint().solve(c);
  EXPECT_LT(residualOf(widened(a).adjoint(), widened(x), widened(c)), tolerance * std::sqrt(rows));
}

TEST_P(DenseFactors, SolveWithEveryScalarAndShape) {
  for (const ScalarType scalar :
       {ScalarType::Float, ScalarType::Double, ScalarType::ComplexFloat, ScalarType::ComplexDouble}) {
    withScalar(scalar, [&](auto zero) {
      using Matrix = DenseMatrix<decltype(zero)>;
      for (const Index size : {1, 20, sized(300, 100)}) {
        expectSolves<PartialPivLU<Matrix>>(options(), size, size);
        expectSolves<HouseholderQR<Matrix>>(options(), size, size);
      }
      expectSolves<HouseholderQR<Matrix>>(options(), 45, 7);
      expectSolves<HouseholderQR<Matrix>>(options(), 7, 45);
      expectSolves<HouseholderQR<Matrix>>(options(), sized(9000, 900), 11);
      expectSolves<HouseholderQR<Matrix>>(options(), 700, 60);
    });
  }
}

TEST_P(DenseFactors, FactorsFollowEigensConventions) {
  for (const Index size : {9, 70}) {
    const Wide a = noise<std::complex<double>>(size, size);
    const Wide b = noise<std::complex<double>>(size, 1);
    const PartialPivLU<Wide> lu(a, options());
    const Wide lower = lu.matrixLU().triangularView<Eigen::UnitLower>();
    EXPECT_LT(distance(product(lower, lu.matrixLU().triangularView<Eigen::Upper>()), lu.permutationP() * a), 1e-13);
    EXPECT_LT(residualOf(a.transpose(), lu.transpose().solve(b), b), 1e-14);

    const HouseholderQR<Wide> qr(a, options());
    Wide r = a;
    for (Index col = 0; col < size; ++col) {
      Wide vector = qr.matrixQR().triangularView<Eigen::UnitLower>();
      vector = Wide(vector.col(col));
      r -= product(vector * qr.hCoeffs()[col], product(vector, r, dense::Form::Adjoint));
    }
    EXPECT_LT(distance(r, qr.matrixQR().triangularView<Eigen::Upper>()), 1e-13);
    EXPECT_LT(std::abs(qr.determinant() / lu.determinant() - 1.0), 1e-11);
  }
}

TEST_P(DenseFactors, FactorsRebuildTheMatrix) {
  const MatrixXd a = noise(12, 12);
  const Lu lu(a, options());
  EXPECT_LT(distance(lu.reconstructedMatrix(), a), 1e-14);
  const MatrixXd inverse = lu.inverse();
  EXPECT_LT(distance(product(a, inverse), Wide::Identity(12, 12)), 1e-12);
  const double exact = 1 / (a.cwiseAbs().colwise().sum().maxCoeff() * inverse.cwiseAbs().colwise().sum().maxCoeff());
  EXPECT_NEAR(lu.rcond(), 2 * exact, 1.001 * exact);

  const Qr qr(a.leftCols(5), options());
  Eigen::VectorXd column = Eigen::VectorXd::Zero(12);
  column.head(5) = qr.matrixQR().col(4).head(5);
  column.applyOnTheLeft(qr.householderQ());
  EXPECT_LT(distance(column, a.col(4)), 1e-14);
}

TEST_P(DenseFactors, DeterminantsHaveTheirSignAndDoNotOverflow) {
  Eigen::Matrix3d a;
  a << 0, 2, 0, 3, 1, 0, 1, 5, 4;
  EXPECT_NEAR(PartialPivLU<Eigen::Matrix3d>(a, options()).determinant(), -24, 1e-13);
  const Qr qr(a, options());
  EXPECT_NEAR(qr.determinant(), -24, 1e-13);
  EXPECT_NEAR(qr.absDeterminant(), 24, 1e-13);
  EXPECT_NEAR(qr.logAbsDeterminant(), std::log(24), 1e-14);
  EXPECT_EQ(qr.signDeterminant(), -1);
  const MatrixXd graded = Eigen::Vector4d(1e300, 1e300, 1e-300, 1e-300).asDiagonal();
  EXPECT_NEAR(Lu(graded, options()).determinant(), 1, 1e-14);
}

template <class Solver>
void expectReportsBadInput(const Options& options, Index size) {
  const MatrixXd good = noise(size, size);
  const MatrixXd b = noise(size, 1);
  Solver solver(options);
  const auto expectFailure = [&](const MatrixXd& a, const char* text, bool solves) {
    EXPECT_EQ(solver.compute(a).info(), Eigen::NumericalIssue) << text;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, text, solver.lastErrorMessage());
    if (solves) return;
    EXPECT_TRUE(MatrixXd(solver.solve(b)).array().isNaN().all());
  };
  MatrixXd a = good;
  for (const double bad : {NAN, -INFINITY}) {
    a(size - 1, 4) = bad;
    expectFailure(a, "NaN or an Inf in column 4", false);
  }
  a.col(4).setZero();
  expectFailure(a, "singular: column 4", false);
  EXPECT_EQ(solver.determinant(), 0);
  a.col(4) = 0.3 * a.col(1) - 0.7 * a.col(2);
  expectFailure(a, "column 4 is zero or depends", true);
  expectFailure(good.cwiseSign() * 1.7e308, "overflow", false);

  for (const double scale : {1e300, 1e-300, 1.0}) {
    EXPECT_EQ(solver.compute(good * scale).info(), Eigen::Success) << scale << solver.lastErrorMessage();
    EXPECT_LT(residualOf(good, MatrixXd(solver.solve(b)) * scale, b), 1e-14) << scale;
  }
}

TEST_P(DenseFactors, SingularAndNonFiniteInputIsReported) {
  for (const Index size : {8, 90}) {
    expectReportsBadInput<Lu>(options(), size);
    expectReportsBadInput<Qr>(options(), size);
  }
  MatrixXd rowScaled = noise(8, 8);
  rowScaled.bottomRows(3) *= 1e-100;
  EXPECT_EQ(Lu(rowScaled, options()).info(), Eigen::Success);
}

TEST_P(DenseFactors, WrongShapesAreRefused) {
  const MatrixXd tall = noise(5, 3);
  Lu lu(options());
  EXPECT_EQ(lu.rows(), 0);
  EXPECT_ERROR(lu.solve(tall), "no result yet");
  EXPECT_EQ(lu.compute(tall).info(), Eigen::InvalidInput);
  EXPECT_ERROR(lu.solve(tall), "5 by 3, and must be square");
  lu.compute(tall.topRows(3));
  EXPECT_ERROR(lu.solve(tall), "b has 5 rows, and must have 3");
  EXPECT_ERROR(Qr(tall, options()).determinant(), "5 by 3");

  EXPECT_EQ(MatrixXd(lu.solve(MatrixXd(3, 0))).rows(), 3);
  EXPECT_EQ(lu.compute(MatrixXd()).info(), Eigen::Success);
  EXPECT_EQ(lu.determinant(), 1);
  EXPECT_EQ(MatrixXd(Qr(MatrixXd(0, 2), options()).solve(MatrixXd(0, 1))), MatrixXd::Zero(2, 1));
}

TEST_P(DenseFactors, OperandsMayHaveAnyLayout) {
  using ByRows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Index size = sized(1500, 300);
  const MatrixXd whole = noise(size + 2, size + 1);
  const MatrixXd a = whole.bottomRightCorner(size, size);
  const MatrixXd b = noise(size, 2);
  const MatrixXd x = Lu(a, options()).solve(b);
  EXPECT_LT(residualOf(a, x, b), 1e-13);
  EXPECT_EQ(MatrixXd(Lu(whole.bottomRightCorner(size, size), options()).solve(b)), x);
  const PartialPivLU<ByRows> lu(ByRows(a), options());
  ByRows inPlace = b;
  inPlace = lu.solve(inPlace);
  EXPECT_EQ(inPlace, x);
  EXPECT_LT(distance(product(a, MatrixXd(lu.solve(b.col(1) * 2))), b.col(1) * 2), 1e-9);
  EXPECT_EQ(lu.matrixLU(), Lu(a, options()).matrixLU());
}

TEST_P(DenseFactors, SolversMoveAndServeManyThreads) {
  const MatrixXd b = noise(30, 1);
  Qr first(noise(30, 20), options());
  const MatrixXd x = first.solve(b);
  const Qr qr = std::move(first);
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int round = 0; round < sized(50, 2); ++round) EXPECT_EQ(MatrixXd(qr.solve(b)), x);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(DenseFactorsChoice, SmallProblemsStayOnTheHost) {
  const BackendVariable automatic("auto");
  const Qr qr(noise(20, 20));
  EXPECT_EQ(qr.backend(), Backend::Host);
  EXPECT_EQ(qr.stats().deviceBytes, 0U);
  EXPECT_ERROR(qr.deviceMatrixQR(), "on the host");
  const BackendVariable wrong("tpu");
  EXPECT_ERROR(Lu(noise(2, 2)), "CUFACTOR_BACKEND");
}

TEST_F(GpuDenseFactors, DeviceOperandsMixWithHostOperands) {
  const MatrixXd a = noise(80, 70);
  const MatrixXd b = noise(80, 2);
  const OnDevice matrix(a);
  const OnDevice rhs(b);
  const OnDevice x(MatrixXd::Zero(70, 2));
  for (const Backend backend : {Backend::Cuda, Backend::Host}) {
    const Qr qr(matrix.view, optionsFor(backend));
    EXPECT_EQ(qr.backend(), backend);
    qr.solve(rhs.view, x.view);
    EXPECT_EQ(x.download(), MatrixXd(Qr(a, optionsFor(backend)).solve(b)));
    EXPECT_ERROR(qr.solve(rhs.view, rhs.view), "x is 80 by 2, and must be 70 by 2");
    EXPECT_ERROR(qr.solve(deviceDense(b.data(), 80, 2), x.view), "the pointer to b");
  }
  EXPECT_EQ(matrix.download(), a);

  const BackendVariable automatic("auto");
  Lu lu(deviceDense(matrix.view.data, 70, 70, matrix.view.stride));
  EXPECT_EQ(OnDevice::download(lu.deviceMatrixLU()), lu.matrixLU());
  const MatrixXd before = x.download();
  lu.solve(x.view, x.view);
  EXPECT_LT(residualOf(a.topRows(70), x.download(), before), 1e-14);
  EXPECT_ERROR(lu.compute(deviceDense(a.data(), 70, 70)), "the pointer to the matrix");
}

TEST_F(GpuDenseFactors, LargeMatricesAreFactoredWhileTheyArrive) {
  constexpr Index kSize = 1270;
  Wide a = noise<std::complex<double>>(kSize, kSize);
  const Wide b = noise<std::complex<double>>(kSize, 1);
  PartialPivLU<Wide> lu(a, optionsFor(Backend::Cuda));
  EXPECT_LT(residualOf(a, lu.solve(b), b), 1e-13);
  if (kSimulated) return;
  a(0, kSize - 1) = NAN;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "NaN or an Inf in column 1269", lu.compute(a).lastErrorMessage());
  a(0, kSize - 1) = 1;
  a.col(7).setZero();
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "singular: column 7", lu.compute(a).lastErrorMessage());
}

TEST_F(GpuDenseFactors, LoopsAllocateOnlyInTheirFirstRound) {
  const MatrixXd b = noise(20, 1);
  Qr qr(optionsFor(Backend::Cuda));
  Lu lu(optionsFor(Backend::Cuda));
  const auto round = [&](double scale) {
    const MatrixXd a = noise(20, 20) * scale;
    EXPECT_LT(residualOf(a, MatrixXd(qr.compute(a).solve(b)), b), 1e-14);
    EXPECT_LT(residualOf(a, MatrixXd(lu.compute(a).solve(b)), b), 1e-14);
    return std::array{qr.stats().deviceBytes, lu.stats().deviceBytes};
  };
  const auto first = round(1);
  EXPECT_LT(first[0], 64'000U);
  for (int count = 2; count < (kSimulated ? 4 : 200); ++count) EXPECT_EQ(round(count), first);
}

TEST_F(GpuDenseFactors, TheMemoryLimitHolds) {
  const MatrixXd a = noise(600, 600);
  Options options = optionsFor(Backend::Cuda);
  options.deviceMemoryLimit = 1 << 20;
  Lu lu(options);
  EXPECT_THROW(lu.compute(a), OutOfMemory);
  EXPECT_ERROR(lu.determinant(), "no result yet");
  EXPECT_EQ(lu.compute(a.topLeftCorner(50, 50)).info(), Eigen::Success);

  Options modest = options;
  modest.deviceMemoryLimit = 32 << 20;  // less than ormqr asks for
  const MatrixXd tall = noise(kSimulated ? 200 : 20000, 40);
  EXPECT_LT(distance(MatrixXd(Qr(tall, modest).solve(tall.col(3))), Eigen::VectorXd::Unit(40, 3)), 1e-14);

  const BackendVariable automatic("auto");
  EXPECT_EQ(Lu(a).backend(), Backend::Cuda);
  options.backend = Backend::Auto;
  EXPECT_EQ(Lu(a, options).backend(), Backend::Host);
}

}  // namespace
}  // namespace cufactor::test
