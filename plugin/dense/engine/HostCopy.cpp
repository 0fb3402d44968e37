#include "dense/engine/HostCopy.h"

#include <cstdlib>
#include <cstring>

#include "dense/Tuning.h"
#include "support/Parallel.h"

namespace cufactor::dense {

void copyPiece(const Block& to, const Block& from) {
  if (from.step == 1 && from.stride == from.rows && to.stride == to.rows) {
    std::memcpy(to.data, from.data, bytesOf(to));
    return;
  }
  withScalar(to.scalar, [&](auto zero) {
    using Scalar = decltype(zero);
    for (Index col = 0; col < to.cols; ++col) {
      const auto* source = columnOf<Scalar>(from, col);
      auto* target = columnOf<Scalar>(to, col);
      if (from.step == 1) {
        std::copy_n(source, to.rows, target);
      } else {
        for (Index row = 0; row < to.rows; ++row) target[row] = source[row * from.step];
      }
    }
  });
}

Pieces::Pieces(const Block& source, std::size_t bytes) {
  constexpr Index kLeastRows = 32;  // of a piece that is transposed, so that it writes whole cache lines
  const auto entries = static_cast<Index>(bytes / bytesOf(source.scalar));
  const bool byRows = source.step != 1 && std::abs(source.stride) < std::abs(source.step);
  m_rows = std::min(source.rows, byRows ? std::max(entries / source.cols, kLeastRows) : entries);
  m_cols = std::min(source.cols, entries / m_rows);
  m_down = piecesOf(source.rows, m_rows);
  m_across = piecesOf(source.cols, m_cols);
}

Block Pieces::of(const Block& block, Index piece) const {
  return columnsOf(rowsOf(block, piece % m_down * m_rows, m_rows), piece / m_down * m_cols, m_cols);
}

void HostCopier::copy(const Block& to, const Block& from) {
  if (isEmpty(to)) return;
  if (bytesOf(to) <= 4 * kCopyPieceBytes) return copyPiece(to, from);
  if (!m_arena) m_arena.emplace(m_threads > 0 ? std::min(m_threads, kCopyThreads) : kCopyThreads);
  const Pieces pieces(from, kCopyPieceBytes);
  m_arena->execute([&] {
    parallelFor(static_cast<int>(pieces.count()), 1,
                [&](int piece) { copyPiece(pieces.of(to, piece), pieces.of(from, piece)); });
  });
}

}  // namespace cufactor::dense
