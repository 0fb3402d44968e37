// Views of matrices in device memory. They own nothing, and need no CUDA header.
#pragma once

#include <cufactor/Error.h>
#include <cufactor/detail/Views.h>

#include <complex>
#include <cstdint>
#include <type_traits>

namespace cufactor {

/// A square matrix in zero-based compressed sparse rows.
template <class Scalar, class Index>
struct DeviceCsr {
  static_assert(detail::isSupportedIndex<Index>, "cufactor takes signed indices of 32 or 64 bits");

  std::int64_t size;
  std::int64_t nonZeros;  ///< The length of `columns` and of `values`.
  const Index* offsets;
  const Index* columns;
  const Scalar* values;
};

/// A column-major matrix. `Scalar` is const for one that is only read.
template <class Scalar>
struct DeviceDense {
  Scalar* data;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t stride;  ///< From one column to the next, in scalars.
};

template <class Scalar, class Index>
DeviceCsr<Scalar, Index> deviceCsr(std::int64_t size, std::int64_t nonZeros, const Index* offsets, const Index* columns,
                                   const Scalar* values) {
  return {size, nonZeros, offsets, columns, values};
}

template <class Scalar>
DeviceDense<Scalar> deviceDense(Scalar* data, std::int64_t rows, std::int64_t cols, std::int64_t stride) {
  if (rows < 0 || cols < 0 || stride < rows) {
    throw Error("deviceDense: the sizes must not be negative, nor the stride less than the number of rows");
  }
  return {data, rows, cols, stride};
}

template <class Scalar>
DeviceDense<Scalar> deviceDense(Scalar* data, std::int64_t rows, std::int64_t cols = 1) {
  return deviceDense(data, rows, cols, rows);
}

namespace detail {

/// The Eigen scalar that a device scalar stands for. Thrust.h adds CUDA's complex types.
template <class DeviceScalar>
struct HostScalar {
  using Type = DeviceScalar;
};

template <class DeviceScalar, class Scalar>
constexpr bool standsFor = std::is_same_v<typename HostScalar<std::remove_const_t<DeviceScalar>>::Type, Scalar>;

}  // namespace detail
}  // namespace cufactor
