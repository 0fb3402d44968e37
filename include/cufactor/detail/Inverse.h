// Turns the operands of selected inversion into the core's query.
#pragma once

#include <cufactor/DeviceViews.h>
#include <cufactor/detail/Solver.h>

#include <Eigen/SparseCore>

namespace cufactor::detail {

template <class Scalar, class StorageIndex, class Pattern>
auto inverseOnPattern(const Solver& solver, const Pattern& pattern) {
  if (pattern.rows() != pattern.cols()) throw Error("inverseOnPattern: the pattern is not square");
  Eigen::SparseMatrix<Scalar, Pattern::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor, StorageIndex> result(pattern);
  result.makeCompressed();
  solver.readInverse(result.rows(), EntryQuery{result.nonZeros(), result.valuePtr(), false, result.outerIndexPtr(),
                                               result.innerIndexPtr(), sizeof(StorageIndex) == 8, Pattern::IsRowMajor});
  return result;
}

template <class Scalar, class DeviceScalar, class Index = int>
void inverseOnDevice(const Solver& solver, std::int64_t size, std::int64_t count,
                     const DeviceDense<DeviceScalar>& values, const Index* offsets = nullptr,
                     const Index* columns = nullptr) {
  static_assert(standsFor<DeviceScalar, Scalar>, "the values must have the solver's scalar type");
  if (values.rows != count || values.cols != 1) throw Error("the inverse needs one column, with a row for each entry");
  solver.readInverse(size, EntryQuery{count, values.data, true, offsets, columns, sizeof(Index) == 8, true});
}

}  // namespace cufactor::detail
