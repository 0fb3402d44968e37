// The singular value decompositions of many matrices of one shape, up to 32 by 32. See docs/batched-svd.md.
#pragma once

#include <cufactor/detail/BatchedSolver.h>
#include <cufactor/detail/DenseSolverBase.h>

#include <cstdint>
#include <string>
#include <vector>

namespace cufactor {

/// A batch is its matrices side by side: matrix k is columns k·cols to (k + 1)·cols − 1. So are U and V, and the
/// singular values of matrix k are column k of theirs, largest first. A matrix that fails touches no other.
///
/// `Matrix` is the type of one matrix. The solver is movable, and its const members may be called from many threads.
/// The maps that it returns last until the next `compute`.
template <class Matrix>
class BatchedSVD {
 public:
  using MatrixType = Matrix;
  using Scalar = typename Matrix::Scalar;
  using RealScalar = typename Matrix::RealScalar;
  using Index = Eigen::Index;
  using MatrixUType = detail::DenseMatrix<Scalar>;
  using MatrixVType = detail::DenseMatrix<Scalar>;
  using SingularValuesType = Eigen::Matrix<RealScalar, Eigen::Dynamic, 1>;

  static_assert(int{Matrix::RowsAtCompileTime} <= kMaxSmallSize && int{Matrix::ColsAtCompileTime} <= kMaxSmallSize,
                "BatchedSVD takes matrices of up to 32 by 32");

  explicit BatchedSVD(const Options& options = {}) : m_core(options) {}

  // With results on the host. The options are Eigen's `ComputeThinU` or `ComputeFullU`, and the same for V. A wrong
  // shape gives `InvalidInput`, and the members that would return a result then throw.

  /// Matrices, maps and blocks of either order are read in place.
  template <class Derived>
  BatchedSVD& compute(const Eigen::EigenBase<Derived>& matrices, Index count, unsigned computationOptions = 0) {
    detail::withBlock<Scalar>(matrices, [&](const dense::Block& a) { computeToHost(a, count, computationOptions); });
    return *this;
  }
  template <class DeviceScalar>
  BatchedSVD& compute(const DeviceDense<DeviceScalar>& matrices, Index count, unsigned computationOptions = 0) {
    return computeToHost(detail::deviceBlockOf<Scalar>(matrices), count, computationOptions);
  }
  /// Column-major matrices of a fixed size are read in place.
  template <class Allocator>
  BatchedSVD& compute(const std::vector<Matrix, Allocator>& matrices, unsigned computationOptions = 0) {
    const auto count = static_cast<Index>(matrices.size());
    if (count == 0) return compute(MatrixUType(), 0, computationOptions);
    const Index height = matrices[0].rows();
    const Index width = matrices[0].cols();
    if constexpr (kIsPlainArray) {
      return compute(MatrixUType::Map(matrices[0].data(), height, width * count), count, computationOptions);
    } else {
      MatrixUType all(height, width * count);
      for (Index k = 0; k < count; ++k) {
        if (matrices[k].rows() != height || matrices[k].cols() != width) {
          m_core.refuse("matrix " + std::to_string(k) + " has another shape than matrix 0");
          return *this;
        }
        all.middleCols(k * width, width) = matrices[k];
      }
      return compute(all, count, computationOptions);
    }
  }

  /// From the device to the device, in the order of the solver's stream. Pass `{}` for a U or V that is not wanted; the
  /// widths say whether they are thin or full. One of them may be the input's own view. Wrong shapes throw.
  template <class DeviceScalar>
  BatchedSVD& compute(const DeviceDense<DeviceScalar>& matrices, Index count, const DeviceDense<RealScalar>& values,
                      const DeviceDense<std::remove_const_t<DeviceScalar>>& u = {},
                      const DeviceDense<std::remove_const_t<DeviceScalar>>& v = {}) {
    m_core.compute(
        dense::BatchBlocks{detail::deviceBlockOf<Scalar>(matrices), detail::deviceBlockOf<RealScalar>(values),
                           detail::deviceBlockOf<Scalar>(u), detail::deviceBlockOf<Scalar>(v)},
        requestFor(count));
    return *this;
  }

  // Of one matrix.
  Eigen::Map<const SingularValuesType> singularValues(Index matrix) const {
    return resultOf<SingularValuesType>(dense::kPartValues, matrix);
  }
  Eigen::Map<const MatrixUType> matrixU(Index matrix) const { return resultOf<MatrixUType>(dense::kPartU, matrix); }
  Eigen::Map<const MatrixVType> matrixV(Index matrix) const { return resultOf<MatrixVType>(dense::kPartV, matrix); }

  // Of all, side by side.
  Eigen::Map<const detail::DenseMatrix<RealScalar>> singularValues() const {
    return detail::mapOf<detail::DenseMatrix<RealScalar>>(m_core.result(dense::kPartValues, nullptr));
  }
  Eigen::Map<const MatrixUType> matrixU() const {
    return detail::mapOf<MatrixUType>(m_core.result(dense::kPartU, nullptr));
  }
  Eigen::Map<const MatrixVType> matrixV() const {
    return detail::mapOf<MatrixVType>(m_core.result(dense::kPartV, nullptr));
  }

  // These four wait for the device.

  SvdStatus status(Index matrix) const { return m_core.status(matrix); }
  Eigen::ComputationInfo info(Index matrix) const {
    return status(matrix) == SvdStatus::Success ? Eigen::Success : Eigen::NumericalIssue;
  }
  /// `NumericalIssue` if any matrix failed; `InvalidInput` for a wrong shape, and before any result.
  Eigen::ComputationInfo info() const {
    if (m_core.report().outcome != dense::Outcome::Success) return Eigen::InvalidInput;
    return m_core.failures().empty() ? Eigen::Success : Eigen::NumericalIssue;
  }
  std::string lastErrorMessage() const {
    return m_core.report().outcome == dense::Outcome::Success ? m_core.failures() : m_core.report().message;
  }

  Index count() const { return m_core.request().count; }
  /// Of one matrix.
  Index rows() const noexcept { return m_core.report().rows; }
  Index cols() const noexcept { return m_core.report().cols; }
  bool computeU() const { return m_core.request().u != dense::Vectors::None; }
  bool computeV() const { return m_core.request().v != dense::Vectors::None; }
  /// Where the result was computed: `Cuda` or `Host`.
  Backend backend() const noexcept { return m_core.report().backend; }
  /// It has `deviceBytes` and `factorizeSeconds`, which for results on the device is only the time to enqueue.
  Stats stats() const { return m_core.stats(); }

 private:
  static constexpr int kEntries = Matrix::SizeAtCompileTime;
  static constexpr bool kIsPlainArray = kEntries > 0 && (!Matrix::IsRowMajor || Matrix::IsVectorAtCompileTime) &&
                                        sizeof(Matrix) == kEntries * sizeof(Scalar);

  static dense::BatchRequest requestFor(Index count) {
    return {count, Matrix::RowsAtCompileTime, Matrix::ColsAtCompileTime};
  }

  static dense::Vectors vectorsOf(unsigned options, unsigned thin, unsigned full) {
    if ((options & full) != 0) return dense::Vectors::Full;
    return (options & thin) != 0 ? dense::Vectors::Thin : dense::Vectors::None;
  }

  BatchedSVD& computeToHost(const dense::Block& a, Index count, unsigned options) {
    constexpr unsigned kBothU = unsigned{Eigen::ComputeThinU} | unsigned{Eigen::ComputeFullU};
    constexpr unsigned kBothV = unsigned{Eigen::ComputeThinV} | unsigned{Eigen::ComputeFullV};
    if ((options & kBothU) == kBothU || (options & kBothV) == kBothV) {
      m_core.refuse("U or V is asked for both thin and full");
      return *this;
    }
    dense::BatchRequest request = requestFor(count);
    request.u = vectorsOf(options, Eigen::ComputeThinU, Eigen::ComputeFullU);
    request.v = vectorsOf(options, Eigen::ComputeThinV, Eigen::ComputeFullV);
    m_core.compute(a, request);
    return *this;
  }

  template <class Result>
  Eigen::Map<const Result> resultOf(dense::BatchPart part, std::int64_t matrix) const {
    return detail::mapOf<Result>(m_core.result(part, &matrix));
  }

  dense::BatchedSolver m_core;
};

}  // namespace cufactor
