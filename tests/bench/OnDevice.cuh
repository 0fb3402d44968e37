// A problem uploaded ahead of the timing. A lower triangle by columns is an upper triangle by rows.
#pragma once

#include <thrust/device_vector.h>

#include <stdexcept>

#include "Measure.h"

namespace bench {

/// Zero means success in CUDA, cuDSS and Eigen alike.
template <class Status>
void check(Status status, const char* action) {
  if (status != Status{}) throw std::runtime_error(std::string(action) + " gave status " + std::to_string(status));
}

struct OnDevice {
  std::int64_t n;
  thrust::device_vector<int> offsets;
  thrust::device_vector<int> columns;
  std::array<thrust::device_vector<double>, 3> values;
  thrust::device_vector<double> b;
  thrust::device_vector<double> x;

  OnDevice(const Versions& a, const Eigen::MatrixXd& rhs)
      : n(a[0].rows()),
        offsets(a[0].outerIndexPtr(), a[0].outerIndexPtr() + n + 1),
        columns(a[0].innerIndexPtr(), a[0].innerIndexPtr() + a[0].nonZeros()),
        b(rhs.data(), rhs.data() + rhs.size()),
        x(b) {
    for (int k : {0, 1, 2}) values[k].assign(a[k].valuePtr(), a[k].valuePtr() + a[k].nonZeros());
  }

  static void finish() { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }
  void poison() { check(cudaMemset(x.data().get(), 0xff, x.size() * sizeof(double)), "cudaMemset"); }
  Eigen::MatrixXd solution() const {
    Eigen::MatrixXd host(n, kColumns);
    thrust::copy(x.begin(), x.end(), host.data());
    return host;
  }
  static double freeBytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return static_cast<double>(free);
  }
};

}  // namespace bench
