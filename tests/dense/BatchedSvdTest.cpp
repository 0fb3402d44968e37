#include <cufactor/BatchedSVD.h>
#include <cufactor/SmallSVD.h>

#include <cstring>
#include <functional>
#include <thread>

#include "cuda/Context.h"
#include "dense/BatchedMatrices.h"
#include "support/Backends.h"

namespace cufactor::test {
namespace {

using Eigen::MatrixXf;
using FloatBatch = BatchedSVD<MatrixXf>;

constexpr unsigned kThinVectors = Eigen::ComputeThinU | Eigen::ComputeThinV;
constexpr unsigned kFullVectors = Eigen::ComputeFullU | Eigen::ComputeFullV;
constexpr int kSmallKinds = static_cast<int>(SmallKind::Count);

struct SmallShape {
  int rows;
  int cols;
};
/// One for each kernel.
constexpr SmallShape kKernelShapes[] = {{3, 4}, {7, 5}, {19, 3}, {9, 11}, {18, 17}};

/// The kinds take turns, so that the teams of a warp finish at different times.
template <class Scalar = float>
Eigen::MatrixX<Scalar> batchOfAllKinds(SmallShape shape, int count, int firstKind = 0) {
  std::mt19937 random(shape.rows * 100 + shape.cols);
  Eigen::MatrixX<Scalar> all(shape.rows, shape.cols * count);
  for (int k = 0; k < count; ++k) {
    smallMatrix<Scalar>(static_cast<SmallKind>((firstKind + k) % kSmallKinds), shape.rows, shape.cols, random)
        .roundInto(all.data() + k * shape.rows * shape.cols);
  }
  return all;
}

/// In units of epsilon. Each vector takes some ten rotations for each column, whose errors add up at random.
void expectSmall(const SvdErrors& errors, int longSide) {
  const double bound = 4 + 4 * std::sqrt(longSide);
  EXPECT_LE(errors.reconstruction, bound);
  EXPECT_LE(errors.orthogonality, bound);
}

template <class Scalar>
void expectAccurate(const Options& options, SmallShape shape, int count, unsigned vectors, int firstKind = 0) {
  SCOPED_TRACE(std::to_string(shape.rows) + " by " + std::to_string(shape.cols) + ", scalar " +
               std::to_string(static_cast<int>(detail::scalarTypeOf<Scalar>())));
  const Eigen::MatrixX<Scalar> a = batchOfAllKinds<Scalar>(shape, count, firstKind);
  BatchedSVD<Eigen::MatrixX<Scalar>> svd(options);
  ASSERT_EQ(svd.compute(a, count, vectors).info(), Eigen::Success) << svd.lastErrorMessage();
  const int shortSide = std::min(shape.rows, shape.cols);
  const int uCols = vectors == kFullVectors ? shape.rows : shortSide;
  const int vCols = vectors == kFullVectors ? shape.cols : shortSide;
  ASSERT_TRUE(svd.matrixU().cols() == uCols * count && svd.matrixV().cols() == vCols * count);
  SvdErrors errors;
  for (int k = 0; k < count; ++k) {
    const auto* values = svd.singularValues(k).data();
    EXPECT_TRUE(std::is_sorted(values, values + shortSide, std::greater<>()) && values[shortSide - 1] >= 0) << k;
    errors.add(shape.rows, shape.cols, &a(0, k * shape.cols), values, svd.matrixU(k).data(), uCols,
               svd.matrixV(k).data(), vCols);
  }
  expectSmall(errors, std::max(shape.rows, shape.cols));
}

void expectAccurateIn(int scalar, const Options& options, SmallShape shape, int count, unsigned vectors,
                      int firstKind) {
  withScalar(static_cast<ScalarType>(scalar),
             [&](auto zero) { expectAccurate<decltype(zero)>(options, shape, count, vectors, firstKind); });
}

template <class First, class Second>
bool haveSameBits(const First& first, const Second& second) {
  return first.rows() == second.rows() && first.cols() == second.cols() &&
         std::memcmp(first.data(), second.data(), first.size() * sizeof(*first.data())) == 0;
}

template <class First, class Second>
bool haveSameResults(const First& first, const Second& second) {
  return haveSameBits(first.singularValues(), second.singularValues()) &&
         haveSameBits(first.matrixU(), second.matrixU()) && haveSameBits(first.matrixV(), second.matrixV());
}

/// What the call throws; empty if it returns.
std::string refusalOf(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

void expectRefusal(const char* words, const std::function<void()>& call) {
  const std::string message = refusalOf(call);
  EXPECT_TRUE(message.find(words) != std::string::npos) << "wanted \"" << words << "\" in \"" << message << '"';
}

class BatchedSvd : public BackendTest {};
CUFACTOR_ON_BOTH_BACKENDS(BatchedSvd);

TEST_P(BatchedSvd, IsAccurateForEveryKindInEveryKernel) {
  for (int scalar = 0; scalar < 4; ++scalar) {
    for (const SmallShape shape : kKernelShapes) {
      const int count = sized(2 * kSmallKinds, scalar == 0 || shape.cols < 8 ? kSmallKinds : 3);
      expectAccurateIn(scalar, options(), shape, count, kThinVectors, 0);
    }
    expectAccurateIn(scalar, options(), {32, 32}, sized(kSmallKinds, 1), kThinVectors, 0);
  }
}

TEST_P(BatchedSvd, TakesEveryShapeThinAndFull) {
  for (int index = 0; index < 32 * 32; index += sized(1, 67)) {
    const int turn = index + index / 32;
    expectAccurateIn(turn % 4, options(), {1 + index % 32, 1 + index / 32}, 1,
                     turn % 3 == 0 ? kFullVectors : kThinVectors, index);
  }
  for (const SmallShape shape : {SmallShape{1, 1}, {2, 2}, {4, 1}, {2, 3}, {4, 4}, {1, 8}}) {
    expectAccurate<float>(options(), shape, 5 * kSmallKinds, kFullVectors);
  }
}

TEST_P(BatchedSvd, FindsSmallSingularValuesToFullPrecision) {
  // Orthogonal columns of lengths 5e-6, 7 and 13e-11.
  MatrixXf a = MatrixXf::Zero(5, 3);
  a(0, 0) = 3e-6F, a(1, 0) = -4e-6F, a(2, 1) = -7, a(3, 2) = 5e-11F, a(4, 2) = 12e-11F;
  FloatBatch svd(options());
  svd.compute(a, 1);
  EXPECT_FLOAT_EQ(svd.singularValues(0)[0], 7);
  EXPECT_FLOAT_EQ(svd.singularValues(0)[1], 5e-6F);
  EXPECT_FLOAT_EQ(svd.singularValues(0)[2], 13e-11F);
  EXPECT_EQ(svd.backend(), GetParam());
}

TEST_P(BatchedSvd, GivesTheSameBitsWhicheverResultsAreWanted) {
  for (const SmallShape shape : kKernelShapes) {
    const int count = sized(kSmallKinds, 2);
    const MatrixXf a = batchOfAllKinds(shape, count);
    FloatBatch all(options());
    FloatBatch some(options());
    all.compute(a, count, kThinVectors);
    EXPECT_TRUE(haveSameBits(some.compute(a, count).singularValues(), all.singularValues()));
    EXPECT_TRUE(haveSameBits(some.compute(a, count, Eigen::ComputeThinU).matrixU(), all.matrixU()));
    EXPECT_TRUE(haveSameBits(some.compute(a, count, Eigen::ComputeThinV).matrixV(), all.matrixV()));
    EXPECT_TRUE(some.computeV() && !some.computeU());
  }
}

TEST_P(BatchedSvd, AFailureTouchesNoOtherMatrix) {
  for (const SmallShape shape : kKernelShapes) {
    constexpr int kCount = 8;
    MatrixXf a = batchOfAllKinds(shape, kCount);
    FloatBatch good(options());
    good.compute(a, kCount, kThinVectors);
    a(shape.rows - 1, 3 * shape.cols - 1) = std::numeric_limits<float>::quiet_NaN();
    a(0, 4 * shape.cols) = -std::numeric_limits<float>::infinity();
    std::fill_n(&a(0, 6 * shape.cols), shape.rows, std::numeric_limits<float>::max());
    FloatBatch svd(options());
    EXPECT_EQ(svd.compute(a, kCount, kThinVectors).info(), Eigen::NumericalIssue);
    EXPECT_EQ(svd.lastErrorMessage(),
              "matrix 2 has an entry that is not finite; 2 more failed, and status(k) tells which");
    for (const int k : {0, 1, 3, 5, 7}) {
      EXPECT_TRUE(svd.info(k) == Eigen::Success && haveSameBits(svd.singularValues(k), good.singularValues(k)) &&
                  haveSameBits(svd.matrixU(k), good.matrixU(k)) && haveSameBits(svd.matrixV(k), good.matrixV(k)))
          << k;
    }
    const auto isAllNan = [](const auto& part) {
      return std::all_of(part.data(), part.data() + part.size(), [](float entry) { return std::isnan(entry); });
    };
    for (const int k : {2, 4}) {
      EXPECT_TRUE(svd.status(k) == SvdStatus::NotFinite && isAllNan(svd.singularValues(k)) &&
                  isAllNan(svd.matrixU(k)) && isAllNan(svd.matrixV(k)))
          << k;
    }
    EXPECT_TRUE(svd.status(6) == SvdStatus::Overflow && std::isinf(svd.singularValues(6)[0]));
  }
}

TEST_P(BatchedSvd, ReadsVectorsBlocksExpressionsAndItsOwnResults) {
  constexpr int kCount = 20;
  const MatrixXf a = batchOfAllKinds({3, 2}, kCount);
  FloatBatch expected(options());
  expected.compute(a, kCount, kThinVectors);

  MatrixXf taller = MatrixXf::Constant(5, a.cols(), std::numeric_limits<float>::quiet_NaN());
  taller.topRows(3) = a;
  const MatrixXf transposed = a.transpose();
  std::vector<Eigen::Matrix<float, 3, 2>> fixed;
  std::vector<MatrixXf> dynamic(kCount);
  for (int k = 0; k < kCount; ++k) dynamic[k] = fixed.emplace_back(&a(0, 2 * k));
  FloatBatch svd(options());
  EXPECT_TRUE(haveSameResults(svd.compute(taller.topRows(3), kCount, kThinVectors), expected));
  EXPECT_TRUE(haveSameResults(svd.compute(transposed.transpose(), kCount, kThinVectors), expected));
  EXPECT_TRUE(haveSameResults(svd.compute(1 * a, kCount, kThinVectors), expected));
  EXPECT_TRUE(haveSameResults(svd.compute(dynamic, kThinVectors), expected));
  EXPECT_TRUE(
      haveSameResults(BatchedSVD<Eigen::Matrix<float, 3, 2>>(options()).compute(fixed, kThinVectors), expected));

  expected.compute(MatrixXf(svd.matrixU()), kCount, kFullVectors);
  EXPECT_TRUE(haveSameResults(svd.compute(svd.matrixU(), kCount, kFullVectors), expected));
  const FloatBatch moved = std::move(svd);
  EXPECT_TRUE(haveSameResults(moved, expected));

  const MatrixXf row = taller.row(1);
  EXPECT_TRUE(haveSameBits(FloatBatch(options()).compute(taller.row(1), kCount).singularValues(),
                           expected.compute(row, kCount).singularValues()));
}

TEST_P(BatchedSvd, TakesEmptyBatchesAndEmptyMatrices) {
  FloatBatch svd(options());
  EXPECT_EQ(svd.compute(std::vector<MatrixXf>(), kThinVectors).info(), Eigen::Success);
  EXPECT_EQ(svd.matrixU().size(), 0);
  for (const int rows : {0, 3, 9}) {
    EXPECT_EQ(svd.compute(MatrixXf(rows, 0), 5, kFullVectors).info(), Eigen::Success);
    EXPECT_EQ(svd.singularValues(4).size(), 0);
    EXPECT_TRUE(svd.matrixU(4).rows() == rows && orthogonalityError({rows, rows, svd.matrixU(4).data()}) == 0);
  }
}

TEST_P(BatchedSvd, RefusesWrongShapesAndCalls) {
  FloatBatch svd(options());
  const MatrixXf a = batchOfAllKinds({4, 3}, 22);
  EXPECT_EQ(svd.info(), Eigen::InvalidInput);
  expectRefusal("no result yet", [&] { svd.singularValues(); });
  svd.compute(a, 22, Eigen::ComputeThinU);
  expectRefusal("V was not computed", [&] { svd.matrixV(0); });
  expectRefusal("no matrix 22 among 22", [&] { svd.singularValues(22); });
  expectRefusal("no matrix -1", [&] { svd.info(-1); });

  const auto expectInvalid = [](const char* words, const auto& refused) {
    EXPECT_TRUE(refused.info() == Eigen::InvalidInput && refused.count() == 0) << words;
    EXPECT_NE(refused.lastErrorMessage().find(words), std::string::npos) << refused.lastErrorMessage();
    expectRefusal(words, [&] { refused.singularValues(0); });
  };
  expectInvalid("4 by 66 is not 4 matrices", svd.compute(a, 4));
  expectInvalid("is not 0 matrices", svd.compute(a, 0));
  expectInvalid("is not -2 matrices", svd.compute(a, -2));
  expectInvalid("4 by 33, and can be at most 32 by 32", svd.compute(a, 2));
  expectInvalid("33 by 1", svd.compute(MatrixXf(33, 1), 1));
  expectInvalid("both thin and full", svd.compute(a, 22, Eigen::ComputeThinU | Eigen::ComputeFullU));
  expectInvalid("matrix 1 has another shape", svd.compute(std::vector{batchOfAllKinds({2, 2}, 1), a}));
  expectInvalid("not the size of the solver's", BatchedSVD<Eigen::Matrix<float, 3, 2>>().compute(a, 22));
  EXPECT_TRUE(svd.compute(a, 22).info() == Eigen::Success && svd.count() == 22 && svd.rows() == 4 && svd.cols() == 3);
}

TEST(SmallSvd, DecomposesOneMatrixInPlaceAndRefusesWrongShapes) {
  const Eigen::MatrixXd a = batchOfAllKinds<double>({2, 3}, kSmallKinds);
  SvdErrors errors;
  double values[2];
  double u[4];
  double aThenV[6];
  for (int k = 0; k < kSmallKinds; ++k) {
    std::copy_n(&a(0, 3 * k), 6, aThenV);
    EXPECT_TRUE((smallSvd<2, 3>(aThenV, values, u, aThenV)) == SvdStatus::Success);
    errors.add(2, 3, &a(0, 3 * k), values, u, 2, aThenV, 2);
  }
  expectSmall(errors, 3);

  values[0] = u[0] = 7;
  for (const SvdOperands<double>& operands : {SvdOperands<double>{4, 1, aThenV, 4, values, u, 4, nullptr, 0, false},
                                              {3, 1, aThenV, 3, values, u, 3, nullptr, 0, true},
                                              {2, 2, aThenV, 2, values, u, 1, nullptr, 0, false}}) {
    EXPECT_TRUE((smallSvd<3, 2>(operands)) == SvdStatus::WrongShape && values[0] == 7 && u[0] == 7);
  }
}

/// A matrix in device memory, with a gap after each column.
class GappedOnDevice {
 public:
  static constexpr float kGap = -77;

  GappedOnDevice(Eigen::Index rows, Eigen::Index cols) : GappedOnDevice(MatrixXf::Constant(rows, cols, kGap)) {}
  explicit GappedOnDevice(const MatrixXf& matrix)
      : m_context(gpu::onCurrentDevice({})), m_all(MatrixXf::Constant(matrix.rows() + 1, matrix.cols(), kGap)) {
    m_all.topRows(matrix.rows()) = matrix;
    m_buffer = m_context.allocate(m_all.size() * sizeof(float));
    gpu::upload({}, m_buffer.get(), m_all.data(), m_all.size() * sizeof(float));
  }

  DeviceDense<float> view() const {
    return deviceDense(static_cast<float*>(m_buffer.get()), m_all.rows() - 1, m_all.cols(), m_all.rows());
  }
  MatrixXf download() {
    gpu::download({}, m_all.data(), m_buffer.get(), m_all.size() * sizeof(float));
    for (Eigen::Index column = 0; column < m_all.cols(); ++column) EXPECT_EQ(m_all(m_all.rows() - 1, column), kGap);
    return m_all.topRows(m_all.rows() - 1);
  }

 private:
  gpu::Context m_context;
  MatrixXf m_all;
  gpu::Buffer m_buffer;
};

using GpuBatchedSvd = GpuTest;

TEST_F(GpuBatchedSvd, DeviceViewsGiveTheBitsOfHostMatrices) {
  for (const Backend backend : {Backend::Cuda, Backend::Host}) {
    for (const SmallShape shape : kKernelShapes) {
      const int count = kSimulated && shape.cols > 8 ? 3 : 67;
      MatrixXf a = batchOfAllKinds(shape, count);
      a(0, shape.cols) = std::numeric_limits<float>::quiet_NaN();
      FloatBatch expected(optionsFor(backend));
      expected.compute(a, count, Eigen::ComputeThinU | Eigen::ComputeFullV);

      GappedOnDevice input(a);
      GappedOnDevice values(expected.singularValues().rows(), count);
      GappedOnDevice u(shape.rows, expected.matrixU().cols());
      GappedOnDevice v(shape.cols, shape.cols * count);
      FloatBatch svd(optionsFor(backend));
      EXPECT_TRUE(
          haveSameResults(svd.compute(input.view(), count, Eigen::ComputeThinU | Eigen::ComputeFullV), expected));
      GappedOnDevice& uTarget = shape.rows >= shape.cols ? input : u;
      svd.compute(input.view(), count, values.view(), uTarget.view(), v.view());
      EXPECT_TRUE(haveSameBits(values.download(), expected.singularValues()));
      EXPECT_TRUE(haveSameBits(uTarget.download(), expected.matrixU()) &&
                  haveSameBits(v.download(), expected.matrixV()));
      std::thread reader([&] { EXPECT_EQ(svd.info(1), Eigen::NumericalIssue); });
      EXPECT_EQ(svd.info(2), Eigen::Success);
      reader.join();
      EXPECT_EQ(svd.backend(), backend);

      svd.compute(GappedOnDevice(batchOfAllKinds(shape, count)).view(), count, values.view());
      EXPECT_EQ(svd.info(), Eigen::Success);
    }
  }
}

TEST_F(GpuBatchedSvd, RefusesWrongViews) {
  MatrixXf onHost = batchOfAllKinds({2, 3}, 4);
  const GappedOnDevice a(onHost);
  const GappedOnDevice values(2, 4);
  const GappedOnDevice u(2, 8);
  FloatBatch svd;
  expectRefusal("singular values is 2 by 8, and must be 2 by 4", [&] { svd.compute(a.view(), 4, u.view()); });
  expectRefusal("V is 2 by 8", [&] { svd.compute(a.view(), 4, values.view(), {}, u.view()); });
  expectRefusal("the matrices is not to memory of device", [&] { svd.compute(deviceDense(onHost.data(), 2, 12), 4); });
  expectRefusal("U is not to memory",
                [&] { svd.compute(a.view(), 4, values.view(), deviceDense(onHost.data(), 2, 8)); });
  expectRefusal("stride", [&] { svd.compute(DeviceDense<float>{a.view().data, 2, 12, 1}, 4, values.view()); });
  expectRefusal("same memory", [&] { svd.compute(a.view(), 4, deviceDense(u.view().data, 2, 4), u.view()); });
  expectRefusal("can overwrite", [&] { svd.compute(a.view(), 4, values.view(), deviceDense(a.view().data, 2, 8)); });
  svd.compute(a.view(), 4, values.view(), u.view());
  expectRefusal("in the device views", [&] { svd.matrixU(); });
}

TEST_F(GpuBatchedSvd, HoldsToTheMemoryLimitAndReusesItsMemory) {
  constexpr int kCount = 301;
  MatrixXf a = batchOfAllKinds({3, 3}, kCount);
  a(0, 3 * 299) = std::numeric_limits<float>::infinity();
  Options options = optionsFor(Backend::Cuda);
  FloatBatch expected(options);
  const std::size_t unlimited = expected.compute(a, kCount, kThinVectors).stats().deviceBytes;
  EXPECT_EQ(expected.compute(a, kCount, kThinVectors).stats().deviceBytes, unlimited);

  const GappedOnDevice input(a);
  for (const std::size_t limit : {300, 5000}) {
    options.deviceMemoryLimit = limit;
    FloatBatch svd(options);
    EXPECT_TRUE(haveSameResults(svd.compute(a, kCount, kThinVectors), expected));
    EXPECT_EQ(svd.info(299), Eigen::NumericalIssue);
    GappedOnDevice values(3, kCount);
    EXPECT_EQ(svd.compute(input.view(), kCount, values.view()).lastErrorMessage(), expected.lastErrorMessage());
    EXPECT_TRUE(haveSameBits(values.download(), expected.singularValues()));
    EXPECT_LE(svd.stats().deviceBytes, limit);
  }
  options.deviceMemoryLimit = 80;
  FloatBatch starved(options);
  EXPECT_THROW(starved.compute(a, kCount, kThinVectors), OutOfMemory);
  EXPECT_TRUE(haveSameBits(starved.compute(a, kCount).singularValues(), expected.singularValues()));
}

TEST_F(GpuBatchedSvd, AutoTakesTheGpuForLargeBatchesOnly) {
  const BackendVariable variable("auto");
  constexpr int kCount = 30000;
  const MatrixXf a = MatrixXf::Constant(4, 4 * kCount, 0);
  Options options;
  options.threads = 1;
  EXPECT_EQ(FloatBatch(options).compute(a.topRows(4), kCount).backend(), Backend::Cuda);
  EXPECT_EQ(FloatBatch(options).compute(batchOfAllKinds({4, 4}, 10), 10).stats().deviceBytes, 0U);
  options.deviceMemoryLimit = 1;
  EXPECT_EQ(FloatBatch(options).compute(a, kCount).backend(), Backend::Host);
}

TEST_F(GpuBatchedSvd, CutsALargeBatchIntoLaunchesAndRounds) {
  if (kSimulated) GTEST_SKIP() << "too large for the simulator";
  for (const auto& [side, copies] : {std::pair{4, 50000}, {32, 2400}}) {
    const MatrixXf kinds = batchOfAllKinds({side, side}, kSmallKinds);
    const int count = kSmallKinds * copies;
    MatrixXf a(side, side * count);
    for (int copy = 0; copy < copies; ++copy) std::copy_n(kinds.data(), kinds.size(), a.data() + copy * kinds.size());
    a(0, a.cols() - 1) = std::numeric_limits<float>::quiet_NaN();
    FloatBatch svd(optionsFor(Backend::Cuda));
    svd.compute(a, count, kThinVectors);
    int unlike = 0;
    for (int k = kSmallKinds; k < count - 1; ++k)
      unlike += haveSameBits(svd.matrixU(k), svd.matrixU(k % kSmallKinds)) ? 0 : 1;
    EXPECT_EQ(unlike, 0);

    GappedOnDevice values(side, count);
    FloatBatch onDevice(optionsFor(Backend::Cuda));
    EXPECT_EQ(onDevice.compute(GappedOnDevice(a).view(), count, values.view()).info(count - 1), Eigen::NumericalIssue);
    EXPECT_TRUE(haveSameBits(values.download(), svd.singularValues()));
  }
}

}  // namespace
}  // namespace cufactor::test
