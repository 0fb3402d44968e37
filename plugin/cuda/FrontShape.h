// How a front is cut into blocks and tiles. The schedule and the kernels share this.
#pragma once

#include <cstdint>

#include "support/Shared.h"
#include "symbolic/Front.h"

namespace cufactor::gpu {

/// Everything is stored in 8×8 blocks, each by rows, so that lane l of a warp holds entries 2l and 2l + 1. That is
/// the layout of all three operands of the tensor cores' FP64 product.
constexpr int kBlockSize = 8;
constexpr int kBlockEntries = kBlockSize * kBlockSize;
constexpr int kTileBlocks = 8;
constexpr int kTileSize = kTileBlocks * kBlockSize;
constexpr int kWarpSize = 32;

/// The blocks in a lower triangle of `rows` block rows; also where row `rows` starts in one stored by rows.
CUFACTOR_SHARED constexpr int triangle(int rows) {
  return static_cast<int>(static_cast<unsigned>(rows) * (rows + 1) / 2);
}

/// A triangle of blocks is stored by rows. An entry's position there is the sum of these two.
CUFACTOR_SHARED constexpr int entryRowOffset(int row) {
  return triangle(row >> 3) * kBlockEntries + (row & 7) * kBlockSize;
}
CUFACTOR_SHARED constexpr int entryColumnOffset(int column) { return (column >> 3) * kBlockEntries + (column & 7); }

/// Pivots and update rows are each padded to whole blocks, pivots with the identity, and each start a new tile.
struct FrontShape {
  int pivots;
  int pivotBlocks;
  int updateBlocks;

  CUFACTOR_SHARED explicit FrontShape(const Front& front)
      : pivots(front.pivots), pivotBlocks((front.pivots + 7) >> 3), updateBlocks((front.updateRows + 7) >> 3) {}

  CUFACTOR_SHARED int blocks() const { return pivotBlocks + updateBlocks; }
  CUFACTOR_SHARED int pivotTiles() const { return (pivotBlocks + 7) >> 3; }
  CUFACTOR_SHARED int updateTiles() const { return (updateBlocks + 7) >> 3; }
  CUFACTOR_SHARED int tiles() const { return pivotTiles() + updateTiles(); }

  CUFACTOR_SHARED int firstBlockOf(int tile) const {
    return tile < pivotTiles() ? tile * kTileBlocks : pivotBlocks + (tile - pivotTiles()) * kTileBlocks;
  }
  CUFACTOR_SHARED int blocksIn(int tile) const {
    return lesser(kTileBlocks, (tile < pivotTiles() ? pivotBlocks : blocks()) - firstBlockOf(tile));
  }

  /// A row of the front, counted with the padding of the pivots to blocks, and to tiles.
  CUFACTOR_SHARED int paddedRow(int row) const { return row < pivots ? row : row - pivots + pivotBlocks * kBlockSize; }
  CUFACTOR_SHARED int tiledRow(int row) const { return row < pivots ? row : row - pivots + pivotTiles() * kTileSize; }

  /// The front's part of L is stored by block rows: a triangle, then a rectangle. This is where a row starts.
  CUFACTOR_SHARED int factorRow(int blockRow) const {
    const int inTriangle = lesser(blockRow, pivotBlocks);
    return triangle(inTriangle) + (blockRow - inTriangle) * pivotBlocks;
  }
  /// Where an entry of the lower triangle lies in the front's part of L. `row` is without padding.
  CUFACTOR_SHARED std::int64_t factorEntry(int row, int column) const {
    const int padded = paddedRow(row);
    return std::int64_t{factorRow(padded >> 3)} * kBlockEntries +
           ((padded & 7) * kBlockSize + entryColumnOffset(column));
  }
  CUFACTOR_SHARED int factorBlocks() const { return factorRow(blocks()); }
};

}  // namespace cufactor::gpu
