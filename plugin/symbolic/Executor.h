// The one interface that both back ends implement.
#pragma once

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
  int column = 0;  ///< Of L, for a bad pivot.
};

struct MemoryUse {
  std::int64_t storedEntries;
  std::size_t peakDeviceBytes;
  std::size_t spilledBytes;
};

/// Holds the values of L for one SymbolicFactor, which must outlive it.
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
  virtual FactorOutcome factorize(const SparseView& matrix, double shift) = 0;

  /// These need a good factor, and may run on many threads at once.
  virtual void solve(const SolveView& operands) const = 0;
  virtual Array<double> diagonal() const = 0;

  virtual MemoryUse memoryUse() const = 0;
};

/// Calls `work` on up to `columns` right-hand sides at a time.
template <class Work>
void forEachPass(const SolveView& operands, int columns, std::int64_t scalarBytes, const Work& work) {
  for (std::int64_t first = 0; first < operands.cols; first += columns) {
    SolveView pass = operands;
    pass.b = static_cast<const char*>(operands.b) + first * operands.bStride * scalarBytes;
    pass.x = static_cast<char*>(operands.x) + first * operands.xStride * scalarBytes;
    pass.cols = std::min<std::int64_t>(columns, operands.cols - first);
    work(pass);
  }
}

}  // namespace cufactor
