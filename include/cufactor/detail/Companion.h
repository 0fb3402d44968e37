// What SchurComplement and BatchedLLT have in common.
#pragma once

#include <cufactor/detail/EigenOperands.h>

#include <string>
#include <utility>

namespace cufactor::detail {

/// The members mean what they do in SupernodalLLT. `Options::precision` is ignored.
template <class MatrixType, int UpLo>
class Companion {
 public:
  using Scalar = typename MatrixType::Scalar;
  using RealScalar = typename MatrixType::RealScalar;
  using StorageIndex = typename MatrixType::StorageIndex;
  using Dense = Eigen::MatrixX<Scalar>;

  static_assert(UpLo == Eigen::Lower || UpLo == Eigen::Upper, "UpLo is Eigen::Lower or Eigen::Upper");

  explicit Companion(const Options& options = {})
      : m_solver(scalarTypeOf<Scalar>(), sizeof(StorageIndex) == 8, inFullPrecision(options)) {}

  void setShift(RealScalar offset, RealScalar scale = 1) { m_solver.setShift(offset, scale); }
  void setProgressCallback(ProgressCallback callback) { m_solver.setProgressCallback(std::move(callback)); }
  Eigen::ComputationInfo info() const { return infoOf(m_solver.status()); }
  std::string lastErrorMessage() const { return m_solver.message(); }
  Eigen::Index rows() const { return m_solver.size(); }
  Eigen::Index cols() const { return rows(); }
  Backend backend() const { return m_solver.backend(); }
  Stats stats() const { return m_solver.stats(); }

 protected:
  template <class Matrix, class Work>
  static void withViewOf(const Matrix& matrix, const Work& work) {
    withView<Scalar, StorageIndex>(matrix, UpLo == Eigen::Lower, work);
  }
  Solver& core() { return m_solver; }
  const Solver& core() const { return m_solver; }

 private:
  static Options inFullPrecision(Options options) {
    options.precision = Precision::Full;
    return options;
  }

  Solver m_solver;
};

}  // namespace cufactor::detail
