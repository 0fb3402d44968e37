#include <cufactor/TallSVD.h>

#include <numbers>

#include "Dense.h"

namespace cufactor::test {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Svd = TallSVD<MatrixXd>;

constexpr unsigned kVectors = Eigen::ComputeThinU | Eigen::ComputeThinV;

using Tall = BackendTest;
CUFACTOR_ON_BOTH_BACKENDS(Tall);
using GpuTall = GpuTest;

/// The leading columns of the cosine transform, with rows of many phases if it is complex.
Wide orthonormal(Index rows, Index cols, bool complex) {
  Wide basis(rows, cols);
  for (Index col = 0; col < cols; ++col) {
    for (Index row = 0; row < rows; ++row) {
      const auto turn = static_cast<double>((2 * row + 1) * col % (4 * rows)) / static_cast<double>(2 * rows);
      const double entry =
          std::sqrt((col == 0 ? 1.0 : 2.0) / static_cast<double>(rows)) * std::cos(std::numbers::pi * turn);
      basis(row, col) = complex ? entry * std::polar(1.0, static_cast<double>(row)) : entry;
    }
  }
  return basis;
}

/// From 1 down to 1 / condition, and zero from `rank` on.
VectorXd spectrum(Index size, double condition, Index rank = std::numeric_limits<Index>::max()) {
  VectorXd values = VectorXd::Zero(size);
  for (Index k = 0; k < std::min(size, rank); ++k) {
    values[k] = std::pow(condition, -static_cast<double>(k) / static_cast<double>(std::max<Index>(size - 1, 1)));
  }
  return values;
}

Wide withValues(const Wide& u, const VectorXd& values, const Wide& v) {
  return product(u, Wide(v * values.asDiagonal()).adjoint());
}

template <class Scalar = double>
DenseMatrix<Scalar> matrixWith(Index rows, const VectorXd& values) {
  const Index cols = values.size();
  return narrowed<Scalar>(
      withValues(orthonormal(rows, cols, isComplex<Scalar>), values, orthonormal(cols, cols, isComplex<Scalar>)));
}

/// In eps, for a matrix of norm 1. The small SVD's share grows with its size.
double toleranceFor(Index cols) { return 16 + 4 * std::sqrt(cols); }

void expectFactors(const Wide& a, const Wide& u, const VectorXd& values, const Wide& v, double eps) {
  EXPECT_LT(lossOfOrthogonality(u) / eps, toleranceFor(a.cols()));
  EXPECT_LT(lossOfOrthogonality(v) / eps, toleranceFor(a.cols()));
  EXPECT_LE((withValues(u, values, v) - a).colwise().norm().maxCoeff() / eps, toleranceFor(a.cols()) * values[0]);
}

template <class Scalar>
void expectDecomposes(const Options& options, const DenseMatrix<Scalar>& a, const VectorXd& values) {
  SCOPED_TRACE(testing::Message() << a.rows() << " by " << a.cols() << ", " << sizeof(Scalar) << " bytes, complex "
                                  << isComplex<Scalar> << ", last value " << values[a.cols() - 1]);
  TallSVD<DenseMatrix<Scalar>> svd(options);
  for (const unsigned wanted : {0U, kVectors}) {
    ASSERT_EQ(svd.compute(a, wanted).info(), Eigen::Success) << svd.lastErrorMessage();
    EXPECT_LE(distance(widened(svd.singularValues()), values) / kEps<Scalar>, toleranceFor(a.cols()) * values[0]);
  }
  EXPECT_EQ(svd.backend(), options.backend);
  expectFactors(widened(a), widened(svd.matrixU()), widened(svd.singularValues()).real(), widened(svd.matrixV()),
                kEps<Scalar>);
}

template <class Scalar = double>
void expectDecomposes(const Options& options, Index rows, const VectorXd& values) {
  expectDecomposes(options, matrixWith<Scalar>(rows, values), values);
}

TEST_P(Tall, EveryWidthIsAccurateAtCondition1e14) {
  for (const Index cols : {1, 2, 5, 15, 33}) expectDecomposes(options(), sized(50021, 2100), spectrum(cols, 1e14));
  for (const Index cols : {100, 128, 129}) expectDecomposes(options(), sized(3001, 640), spectrum(cols, 1e14));
  expectDecomposes(options(), sized(2000, 135), spectrum(sized(300, 130), 10));
  expectDecomposes(options(), 4 * 256, spectrum(60, 1e14));
  expectDecomposes(options(), 1, spectrum(1, 1));
  expectDecomposes(options(), 9, spectrum(9, 1e3));
}

TEST_P(Tall, EveryScalarWorks) {
  for (const auto& [rows, cols] : {std::pair{sized(20000, 2200), 6}, {sized(1500, 80), sized(140, 66)}}) {
    expectDecomposes<float>(options(), rows, spectrum(cols, 1e5));
    expectDecomposes<std::complex<float>>(options(), rows, spectrum(cols, 100));
    expectDecomposes<std::complex<double>>(options(), rows, spectrum(cols, 1e14));
  }
}

TEST_P(Tall, RankDeficiencyLeavesUOrthogonal) {
  for (const auto& [rows, cols] : {std::pair{sized(20000, 1030), 7}, {sized(2000, 140), 131}}) {
    const VectorXd values = spectrum(cols, 10, 3);
    const MatrixXd a = matrixWith(rows, values);
    expectDecomposes(options(), a, values);
    EXPECT_EQ(Svd(a, 0, options()).rank(), 3);
  }
  const Index rows = sized(5000, 1100);
  MatrixXd a = MatrixXd::Zero(rows, 6);
  expectDecomposes(options(), a, VectorXd::Zero(6));
  EXPECT_EQ(Svd(a, 0, options()).rank(), 0);
  a.rightCols(4).setConstant(0.5 / std::sqrt(rows));
  expectDecomposes(options(), a, spectrum(6, 1, 1));
  a.setZero()(rows - 1, 3) = 1;
  expectDecomposes(options(), a, spectrum(6, 1, 1));
}

template <class Scalar>
void expectScales(const Options& options, Index rows, Index cols, RealOf<Scalar> scale) {
  const VectorXd values = spectrum(cols, 10);
  const DenseMatrix<Scalar> a = matrixWith<Scalar>(rows, values);
  const TallSVD<DenseMatrix<Scalar>> svd(DenseMatrix<Scalar>(a * scale), kVectors, options);
  const VectorXd found = widened(svd.singularValues()).real() / scale;
  EXPECT_LT(distance(found, values) / kEps<Scalar>, toleranceFor(cols)) << scale;
  expectFactors(widened(a), widened(svd.matrixU()), found, widened(svd.matrixV()), kEps<Scalar>);
}

TEST_P(Tall, ScalesNeitherOverflowNorUnderflow) {
  for (const double scale : {1e300, 1e-300}) {
    expectScales<double>(options(), 600, 5, scale);
    expectScales<std::complex<double>>(options(), 600, 3, scale);
    if (!kSimulated) expectScales<double>(options(), 600, 140, scale);
  }
  for (const float scale : {1e35F, 1e-30F}) expectScales<float>(options(), 600, 5, scale);
}

TEST_P(Tall, LeastSquaresSolutionsHaveTheLeastNorm) {
  const Index rows = sized(70000, 700);
  const VectorXd values = spectrum(6, 100, 4);
  const MatrixXd a = matrixWith(rows, values);
  const Wide basis = orthonormal(rows, 7, false);
  const Wide v = orthonormal(6, 6, false);
  // One part in the range, one along a zero singular value, and one outside U.
  const MatrixXd b = (basis.col(1) + 3 * basis.col(5) + 4 * basis.col(6)).real();
  const Wide expected = v.col(1) / values[1];

  Svd svd(a, kVectors, options());
  EXPECT_LT(distance(MatrixXd(svd.solve(b)), expected), 1e-11);
  svd.setThreshold(0.5);
  EXPECT_EQ(svd.rank(), 1);
  EXPECT_LT(largest(MatrixXd(svd.solve(b))), 1e-13);
  svd.setThreshold(Eigen::Default).clear();
  svd.addRows(a.topRows(100), b.topRows(100)).addRows(a.bottomRows(rows - 100), b.bottomRows(rows - 100)).finish();
  EXPECT_LT(distance(svd.solution(), expected), 1e-11);
  EXPECT_NEAR(svd.residualNorms()[0], 5, 1e-13);
}

TEST_P(Tall, BlocksAndMergesGiveTheWholeMatrix) {
  const Index rows = sized(300000, 3000);
  const VectorXd values = spectrum(4, 1e10);
  const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> a = matrixWith(rows, values);
  Options small = options();
  small.deviceMemoryLimit = sized(200000, 4096);  // for more blocks than make a chain
  Svd streamed(small);
  for (Index first = 0, count = 0; first < rows; first += count) {
    count = std::min(rows - first, 2 * count + first % 2 + 1);
    streamed.addRows(a.middleRows(first, count)).addRows(a.topRows(0));
  }
  EXPECT_EQ(streamed.finish().rows(), rows);
  EXPECT_LT(distance(streamed.singularValues(), values), toleranceFor(4) * kEps<double>);
  EXPECT_LE(streamed.stats().deviceBytes, small.deviceMemoryLimit);
  EXPECT_EQ(streamed.singularValues(), Svd(small).addRows(a).finish().singularValues());

  Svd few(options());
  Svd none(options());
  Svd merged(a.topRows(50), kVectors, options());
  merged.merge(few.addRows(a.middleRows(50, 2))).merge(none).addRows(a.bottomRows(rows - 52)).finish();
  EXPECT_EQ(merged.rows(), rows);
  EXPECT_LT(distance(merged.singularValues(), values), toleranceFor(4) * kEps<double>);
  EXPECT_NEAR(std::abs(merged.matrixV()(0, 0)), 0.5, 1e-14);
}

TEST_P(Tall, NonFiniteInputIsReported) {
  const MatrixXd good = noise(600, 5);
  Svd svd(options());
  for (const double bad : {NAN, INFINITY}) {
    MatrixXd a = good;
    a(555, 3) = bad;
    EXPECT_EQ(svd.compute(a, kVectors).info(), Eigen::NumericalIssue);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "column 3 has a NaN", svd.lastErrorMessage());
    EXPECT_TRUE(svd.singularValues().array().isNaN().all());
    EXPECT_TRUE(MatrixXd(svd.solve(good.col(0))).array().isNaN().all());
    svd.clear();
    EXPECT_EQ(svd.addRows(good, a.col(3)).finish().info(), Eigen::NumericalIssue);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "column 0 of b", svd.lastErrorMessage());
  }
  EXPECT_EQ(svd.compute(good, kVectors).info(), Eigen::Success);
  EXPECT_EQ(svd.matrixU(), Svd(good, kVectors, options()).matrixU());
}

TEST_P(Tall, WrongShapesAndMissingResultsAreRefused) {
  const MatrixXd a = noise(8, 3);
  Svd svd(options());
  EXPECT_ERROR(svd.singularValues(), "no result yet");
  EXPECT_ERROR(svd.finish(), "no rows");
  EXPECT_EQ(svd.compute(a.topRows(2)).info(), Eigen::InvalidInput);
  EXPECT_ERROR(svd.singularValues(), "2 by 3, and must have at least as many rows");
  EXPECT_ERROR(svd.compute(a, Eigen::ComputeFullU), "no full U");
  svd.compute(a, 0);
  EXPECT_ERROR(svd.matrixU(), "ComputeThinU");
  EXPECT_ERROR(svd.matrixV(), "ComputeThinV");
  EXPECT_ERROR(svd.solve(a), "solve needs");
  EXPECT_ERROR(svd.solution(), "no right-hand sides");
  EXPECT_ERROR(svd.addRows(a.leftCols(2)), "8 by 2, and must be 8 by 3");
  EXPECT_ERROR(svd.addRows(a, a), "b is 8 by 3, and must be 8 by 0");
  EXPECT_ERROR(svd.addRows(a, a.topRows(2)), "has 8 rows, and b 2");
  EXPECT_ERROR(svd.merge(a, 8, 3), "merge");
  EXPECT_EQ(svd.finish().rank(), 3);
  EXPECT_ERROR(svd.compute(a, kVectors).solve(a.topRows(3)), "b has 3 rows, and must have 8");
  EXPECT_EQ(svd.compute(a.leftCols(0)).info(), Eigen::Success);
  EXPECT_EQ(svd.matrixU().rows(), 8);
}

TEST_F(GpuTall, DeviceOperandsWork) {
  for (const Index cols : {3, 130}) {
    const Index rows = cols == 3 ? (kSimulated ? 2100 : 400000) : (kSimulated ? 131 : 5000);
    const VectorXd values = spectrum(cols, 10);
    const MatrixXd a = matrixWith(rows, values);
    for (const Backend backend : {Backend::Cuda, Backend::Host}) {
      const OnDevice matrix(a);
      const OnDevice x(MatrixXd::Zero(cols, 1));
      Svd svd(optionsFor(backend));
      svd.addRows(matrix.view).addRows(a.topRows(1) * 0).finish();
      EXPECT_LT(distance(svd.singularValues(), values), toleranceFor(cols) * kEps<double>);
      EXPECT_EQ(matrix.download(), a);
      svd.compute(matrix.view, matrix.view);
      EXPECT_EQ(svd.deviceMatrixU().data, matrix.view.data);
      expectFactors(a, matrix.download(), svd.singularValues(), svd.matrixV(), kEps<double>);
      svd.solve(OnDevice(a.col(1)).view, x.view);
      EXPECT_LT(distance(x.download(), VectorXd::Unit(cols, 1)), 1e-12);
      EXPECT_ERROR(svd.compute(matrix.view, x.view), "compute: u is");
      EXPECT_ERROR(svd.compute(matrix.view, deviceDense(matrix.view.data + 1, rows, cols)), "overlap");
      EXPECT_ERROR(svd.compute(deviceDense(a.data(), rows, cols)), "the pointer to the matrix");
    }
  }
}

TEST_F(GpuTall, WideRowsPassThroughASmallBuffer) {
  const VectorXd values = spectrum(130, 1e14);
  const MatrixXd a = matrixWith(kSimulated ? 1100 : 20000, values);
  Options options = optionsFor(Backend::Cuda);
  options.deviceMemoryLimit = 2'000'000;
  const Svd svd(a, Eigen::ComputeThinV, options);
  EXPECT_LT(distance(svd.singularValues(), values), toleranceFor(130) * kEps<double>);
  EXPECT_LE(svd.stats().deviceBytes, options.deviceMemoryLimit);
}

TEST_F(GpuTall, RowsMoveToTheDeviceWithTheFirstBlockFromThere) {
  const BackendVariable automatic("auto");
  const VectorXd values = spectrum(3, 10);
  const MatrixXd a = matrixWith(500, values);
  Svd svd;
  EXPECT_EQ(svd.addRows(a.topRows(200)).backend(), Backend::Host);
  EXPECT_EQ(svd.addRows(OnDevice(a.middleRows(200, 200)).view).backend(), Backend::Cuda);
  EXPECT_EQ(svd.addRows(a.bottomRows(100)).finish().backend(), Backend::Cuda);
  EXPECT_LT(distance(svd.singularValues(), values), toleranceFor(3) * kEps<double>);
}

TEST_F(GpuTall, WorkspaceDoesNotGrowWithTheRows) {
  Options options = optionsFor(Backend::Cuda);
  if (kSimulated) options.deviceMemoryLimit = 200000;
  const MatrixXd block = noise(kSimulated ? 500 : 500000, 15);
  Svd svd(options);
  const double norm = svd.addRows(block).finish().singularValues()[0];
  const std::size_t bytes = svd.stats().deviceBytes;
  const int blocks = kSimulated ? 4 : 20;
  for (int count = 1; count < blocks; ++count) svd.addRows(block);
  EXPECT_NEAR(svd.finish().singularValues()[0] / norm, std::sqrt(blocks), 1e-14);
  EXPECT_EQ(svd.stats().deviceBytes, bytes);
  EXPECT_LT(bytes, 64'000'000U);
}

}  // namespace
}  // namespace cufactor::test
