// The one interface that both back ends implement.
#pragma once

#include <cufactor/Options.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "support/Pattern.h"
#include "support/Scalar.h"

namespace cufactor {

struct FactorOutcome {
  enum Kind { kFactored, kBadPivot, kOtherPattern };

  Kind kind;
  /// After a bad pivot, its column of L for each member of the batch; or -1.
  Array<int> badColumns{};  // NOLINT(readability-redundant-member-init): so that it may be left out
};

struct FactorSettings {
  double shift = 0;
  double diagonalScale = 1;
  const ProgressCallback* progress = nullptr;
  std::int64_t valueStride = 0;  ///< From one member of a batch to the next.
};

struct MemoryUse {
  std::int64_t storedEntries;
  std::size_t peakDeviceBytes;
  std::size_t spilledBytes;
  bool singlePrecision;
};

/// Holds the values of L for one SymbolicFactor, which must outlive it; or those of a batch of matrices.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// Learns where a pattern's entries go. The fronts must cover it, and it must live until the next call.
  /// `source` is the view that it was copied from. If this throws, no pattern is bound.
  virtual void bind(const Pattern& pattern, const SparseView& source) = 0;

  /// The view must fit the bound pattern. Whether it really is that pattern is checked here, alongside the work.
  /// Without offsets, it is taken to be.
  virtual FactorOutcome factorize(const SparseView& matrix, const FactorSettings& settings) = 0;
  /// For a new executor: sets L to values on the host, listed as for `readFactor`.
  virtual void writeFactor(const void* values) = 0;

  // The const members need a good factor, and may run on many threads at once. Only the GPU's take device memory.

  /// A batch takes one column for each member.
  virtual void solve(const SolveView& operands) const = 0;
  /// Of each member, one after another.
  virtual Array<double> diagonal() const = 0;
  /// Only the values, unless the entries go to the device.
  virtual void readFactor(const FactorEntries& entries) const = 0;
  /// The Schur complement on the kept columns, in both triangles. L has an identity there.
  virtual void readKept(const DenseView& target) const = 0;
  virtual void readInverse(const EntryQuery& query) const = 0;

  virtual MemoryUse memoryUse() const = 0;
};

inline SolveView columnsOf(SolveView operands, std::int64_t first, std::int64_t count, std::int64_t scalarBytes) {
  operands.b = static_cast<const char*>(operands.b) + first * operands.bStride * scalarBytes;
  operands.x = static_cast<char*>(operands.x) + first * operands.xStride * scalarBytes;
  operands.cols = count;
  return operands;
}

/// Calls `work` on up to `columns` right-hand sides at a time.
template <class Work>
void forEachPass(const SolveView& operands, int columns, std::int64_t scalarBytes, const Work& work) {
  for (std::int64_t first = 0; first < operands.cols; first += columns) {
    work(columnsOf(operands, first, std::min<std::int64_t>(columns, operands.cols - first), scalarBytes));
  }
}

}  // namespace cufactor
