// A fixture that puts operands in device memory without Thrust, so that the simulator can run its tests too.
#pragma once

#include "cuda/Context.h"
#include "support/Solving.h"

namespace cufactor::test {

/// A lower triangle by columns is an upper triangle by rows.
using DeviceSolver = SupernodalLLT<Eigen::SparseMatrix<double, Eigen::RowMajor>, Eigen::Upper>;

class GpuOperands : public GpuTest {
 protected:
  template <class T>
  T* upload(const T* values, Eigen::Index count) {
    if (!m_context) m_context.emplace(gpu::onCurrentDevice({}));
    void* memory = m_buffers.emplace_back(m_context->allocate((count + 1) * sizeof(T))).get();
    gpu::upload({}, memory, values, count * sizeof(T));
    return static_cast<T*>(memory);
  }

  template <class Index = int>
  DeviceCsr<double, Index> uploadMatrix(const Matrix& lower) {
    const Eigen::SparseMatrix<double, Eigen::ColMajor, Index>& a = lower;
    return deviceCsr(a.rows(), a.nonZeros(), upload(a.outerIndexPtr(), a.rows() + 1),
                     upload(a.innerIndexPtr(), a.nonZeros()), upload(a.valuePtr(), a.nonZeros()));
  }
  DeviceDense<double> uploadDense(const Eigen::MatrixXd& b) {
    return deviceDense(upload(b.data(), b.size()), b.rows(), b.cols());
  }

  static Eigen::MatrixXd download(const DeviceDense<double>& x) {
    Eigen::MatrixXd all(x.stride, x.cols);
    gpu::download({}, all.data(), x.data, all.size() * sizeof(double));
    return all;
  }

  double errorOnDevice(const DeviceSolver& solver, const Matrix& lower, int columns = 1) {
    const Eigen::MatrixXd b = randomDense(lower.rows(), columns);
    const DeviceDense<double> x = uploadDense(b);
    solver.solve(x, x);
    return backwardError(lower, download(x), b);
  }

  const Matrix m_a = lowerMatrix(grid(11, 10));

 private:
  std::optional<gpu::Context> m_context;
  std::vector<gpu::Buffer> m_buffers;
};

}  // namespace cufactor::test
