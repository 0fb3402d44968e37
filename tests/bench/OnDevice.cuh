// A problem uploaded ahead of the timing.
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

/// Which triangles the rows on the device hold.
enum class Stored { Upper, Lower, Both };

/// Each matrix's columns become the rows on the device, so a lower triangle turns into an upper one.
template <class Scalar, class Index>
struct OnDevice {
  std::int64_t n;
  thrust::device_vector<Index> offsets;
  thrust::device_vector<Index> columns;
  std::array<thrust::device_vector<Scalar>, 3> values;
  thrust::device_vector<Scalar> b;
  thrust::device_vector<Scalar> x;

  OnDevice(const Versions<Scalar>& a, const Dense<Scalar>& rhs)
      : n(a[0].rows()),
        offsets(a[0].outerIndexPtr(), a[0].outerIndexPtr() + n + 1),
        columns(a[0].innerIndexPtr(), a[0].innerIndexPtr() + a[0].nonZeros()),
        b(rhs.data(), rhs.data() + rhs.size()),
        x(b) {
    for (int k : {0, 1, 2}) values[k].assign(a[k].valuePtr(), a[k].valuePtr() + a[k].nonZeros());
  }

  static void finish() { check(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }
  void poison() { check(cudaMemset(x.data().get(), 0xff, x.size() * sizeof(Scalar)), "cudaMemset"); }
  Dense<Scalar> solution() const {
    Dense<Scalar> host(n, x.size() / n);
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
