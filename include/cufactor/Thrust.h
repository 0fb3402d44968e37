// Views of Thrust device vectors, for the solvers' device overloads.
#pragma once

#include <cufactor/DeviceViews.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>

#include <algorithm>
#include <cstdint>
#include <cuda/std/complex>

namespace cufactor {
namespace detail {

template <class Real>
struct HostScalar<thrust::complex<Real>> {
  using Type = std::complex<Real>;
};

template <class Real>
struct HostScalar<cuda::std::complex<Real>> {
  using Type = std::complex<Real>;
};

template <class Vector>
auto denseViewOf(Vector& vector, std::int64_t rows, std::int64_t cols) {
  if (cols > 0 && rows > static_cast<std::int64_t>(vector.size()) / cols) {
    throw Error("deviceDense: the vector has fewer entries than rows times columns");
  }
  return deviceDense(thrust::raw_pointer_cast(vector.data()), rows, cols);
}

}  // namespace detail

/// A view of a square CSR matrix of `offsets.size() - 1` rows. Resizing a vector invalidates it.
template <class Scalar, class Index, class OffsetAllocator, class ColumnAllocator, class ValueAllocator>
DeviceCsr<Scalar, Index> deviceCsr(const thrust::device_vector<Index, OffsetAllocator>& offsets,
                                   const thrust::device_vector<Index, ColumnAllocator>& columns,
                                   const thrust::device_vector<Scalar, ValueAllocator>& values) {
  return deviceCsr(std::max<std::int64_t>(static_cast<std::int64_t>(offsets.size()) - 1, 0),
                   static_cast<std::int64_t>(std::min(columns.size(), values.size())),
                   thrust::raw_pointer_cast(offsets.data()), thrust::raw_pointer_cast(columns.data()),
                   thrust::raw_pointer_cast(values.data()));
}

/// A view of the first `rows * cols` entries of a vector as a column-major matrix.
template <class Scalar, class Allocator>
DeviceDense<Scalar> deviceDense(thrust::device_vector<Scalar, Allocator>& vector, std::int64_t rows,
                                std::int64_t cols = 1) {
  return detail::denseViewOf(vector, rows, cols);
}

template <class Scalar, class Allocator>
DeviceDense<const Scalar> deviceDense(const thrust::device_vector<Scalar, Allocator>& vector, std::int64_t rows,
                                      std::int64_t cols = 1) {
  return detail::denseViewOf(vector, rows, cols);
}

}  // namespace cufactor
