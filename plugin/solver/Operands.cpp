#include "solver/Operands.h"

#include <algorithm>
#include <cstring>

#include "cuda/Device.h"

namespace cufactor {

Fetch fetchFrom(const Options& options) {
  return [options](void* to, const void* from, std::size_t bytes) { gpu::download(options, to, from, bytes); };
}

Array<char> downloadValues(const SparseView& matrix, std::int64_t count, ScalarType scalar, const Options& options) {
  Array<char> values(count * bytesOf(scalar));
  gpu::download(options, values.data(), matrix.values, values.size());
  return values;
}

FactorOutcome factorizeThroughHost(Executor& host, const Pattern& bound, const SparseView& matrix,
                                   const FactorSettings& settings, ScalarType scalar, const Options& options) {
  const Pattern pattern(matrix, fetchFrom(options));
  if (!(pattern == bound)) return {FactorOutcome::kOtherPattern};
  const Array<char> values = downloadValues(matrix, pattern.storedCount(), scalar, options);
  SparseView copy = matrix;
  copy.capacity = pattern.storedCount();
  copy.offsets = pattern.offsets().data();
  copy.indices = pattern.indices().data();
  copy.values = values.data();
  copy.wideIndices = copy.onDevice = false;
  return host.factorize(copy, settings);
}

void solveThroughHost(const SolveView& operands, ScalarType scalar, const Options& options,
                      const std::function<void(const SolveView&)>& solveOnHost) {
  const auto scalarBytes = static_cast<std::int64_t>(bytesOf(scalar));
  const std::size_t columnBytes = operands.rows * scalarBytes;
  Array<char> copy(columnBytes * operands.cols);
  char* next = copy.data();
  forEachPass(operands, 1, scalarBytes, [&](const SolveView& column) {
    gpu::download(options, std::exchange(next, next + columnBytes), column.b, columnBytes);
  });
  solveOnHost({copy.data(), copy.data(), operands.rows, operands.rows, operands.rows, operands.cols, false,
               operands.sweeps, operands.inFactorOrder});
  next = copy.data();
  forEachPass(operands, 1, scalarBytes, [&](const SolveView& column) {
    gpu::upload(options, column.x, std::exchange(next, next + columnBytes), columnBytes);
  });
}

void fillSolutionWithNan(const SolveView& operands, ScalarType scalar, const Options& options) {
  const std::size_t columnBytes = operands.rows * bytesOf(scalar);
  forEachPass(operands, 1, static_cast<std::int64_t>(bytesOf(scalar)), [&](const SolveView& column) {
    if (column.onDevice) return gpu::fillWithNan(options, column.x, columnBytes);
    std::memset(column.x, 0xff, columnBytes);
  });
}

}  // namespace cufactor
