// A system whose matrix and vectors are in Thrust vectors.
#pragma once

#include <cufactor/Thrust.h>

#include "support/Solving.h"

namespace cufactor::test {

/// The conjugate of a lower triangle by columns is an upper triangle by rows.
template <class Scalar, class DeviceScalar = Scalar>
struct DeviceSystem {
  using Solver = SupernodalLLT<Eigen::SparseMatrix<Scalar, Eigen::RowMajor>, Eigen::Upper>;

  DeviceSystem(const Shape& shape, int count, unsigned seed = 1)
      : lower(lowerMatrix<Scalar>(shape, seed)),
        rhs(randomDense<Scalar>(shape.size, count, seed)),
        offsets(lower.outerIndexPtr(), lower.outerIndexPtr() + shape.size + 1),
        columns(lower.innerIndexPtr(), lower.innerIndexPtr() + lower.nonZeros()),
        values(uploaded(lower.coeffs().conjugate())),
        b(uploaded(rhs)),
        x(b.size()) {
    cudaDeviceSynchronize();
  }

  static thrust::device_vector<DeviceScalar> uploaded(const Dense<Scalar>& host) {
    return std::vector<DeviceScalar>(host.data(), host.data() + host.size());
  }

  auto matrix() const { return deviceCsr(offsets, columns, values); }
  void solveWith(const Solver& solver) {
    solver.solve(deviceDense(b, rhs.rows(), rhs.cols()), deviceDense(x, rhs.rows(), rhs.cols()));
  }
  double error() const {
    Dense<Scalar> host(rhs.rows(), rhs.cols());
    cudaMemcpy(host.data(), x.data().get(), x.size() * sizeof(Scalar), cudaMemcpyDeviceToHost);
    return backwardError(lower, host, rhs);
  }

  const Sparse<Scalar> lower;
  const Dense<Scalar> rhs;
  const thrust::device_vector<int> offsets;
  const thrust::device_vector<int> columns;
  const thrust::device_vector<DeviceScalar> values;
  const thrust::device_vector<DeviceScalar> b;
  thrust::device_vector<DeviceScalar> x;
};

using System = DeviceSystem<double>;

}  // namespace cufactor::test
