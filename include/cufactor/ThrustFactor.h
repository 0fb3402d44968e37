// Writes a solver's factor into Thrust vectors. This header needs nvcc.
#pragma once

#include <cufactor/SupernodalLLT.h>
#include <cufactor/Thrust.h>
#include <thrust/binary_search.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/remove.h>
#include <thrust/sort.h>

namespace cufactor {
namespace detail {

struct HasZeroLast {
  template <class Tuple>
  __host__ __device__ bool operator()(const Tuple& entry) const {
    const auto value = thrust::get<2>(entry);
    return value == decltype(value){};
  }
};

}  // namespace detail

/// Sets the first three vectors to `solver.matrixL()` as sorted, zero-based CSR without zeros, and `permutation` to the
/// indices of `permutationP()`. No value passes through the host if the factor is on the device.
template <class Scalar, class Index, class DeviceScalar>
void exportFactor(const FactorView<Scalar, Eigen::Lower>& factor, thrust::device_vector<Index>& offsets,
                  thrust::device_vector<Index>& columns, thrust::device_vector<DeviceScalar>& values,
                  thrust::device_vector<Index>& permutation) {
  static_assert(detail::standsFor<DeviceScalar, Scalar>, "the values must have the solver's scalar type");
  const std::int64_t count = factor.core().factorEntries();
  if (count > std::numeric_limits<Index>::max()) throw Error("exportFactor: use 64-bit indices for so many entries");
  thrust::device_vector<int> rowOf(count);
  thrust::device_vector<int> columnOf(count);
  thrust::device_vector<int> positions(factor.rows());
  values.resize(count);
  factor.core().readFactor(detail::FactorEntries{rowOf.data().get(), columnOf.data().get(), values.data().get(),
                                                 positions.data().get(), true});

  const auto entries = thrust::make_zip_iterator(rowOf.begin(), columnOf.begin(), values.begin());
  const auto kept = thrust::remove_if(entries, entries + count, detail::HasZeroLast()) - entries;
  thrust::stable_sort_by_key(rowOf.begin(), rowOf.begin() + kept,
                             thrust::make_zip_iterator(columnOf.begin(), values.begin()));
  values.resize(kept);
  columns.assign(columnOf.begin(), columnOf.begin() + kept);
  permutation = positions;
  offsets.resize(factor.rows() + 1);
  const thrust::counting_iterator<int> rows(0);
  thrust::lower_bound(rowOf.begin(), rowOf.begin() + kept, rows, rows + offsets.size(), offsets.begin());
}

}  // namespace cufactor
