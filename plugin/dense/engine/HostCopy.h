// Copies between blocks in host memory.
#pragma once

#include <optional>

#include "dense/Block.h"
#include "support/Arena.h"

namespace cufactor::dense {

/// On the calling thread. Only `from` may have a step.
void copyPiece(const Block& to, const Block& from);

/// Cuts blocks of one shape into pieces of a bounded size, along the direction in which `source` lies in memory.
class Pieces {
 public:
  Pieces(const Block& source, std::size_t bytes);

  Index count() const { return m_down * m_across; }
  Block of(const Block& block, Index piece) const;

 private:
  Index m_rows;
  Index m_cols;
  Index m_down;
  Index m_across;
};

class HostCopier {
 public:
  /// As in Options. Threads start with the first large copy.
  explicit HostCopier(int threads) : m_threads(threads) {}

  /// Only `from` may have a step.
  void copy(const Block& to, const Block& from);

 private:
  int m_threads;
  std::optional<Arena> m_arena;
};

}  // namespace cufactor::dense
