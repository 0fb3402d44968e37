// One tile of a large front in the registers of a thread block, and where its entries lie in the children's updates.
#pragma once

#include "cuda/kernels/ActiveFront.cuh"

namespace cufactor::gpu {

/// Each warp holds this many block rows, across the tile's width.
constexpr int kWarpRows = kTileBlocks / kFactorWarps;

/// A lane's view of one child's update.
template <class T>
struct ChildInTile {
  int rows[kWarpRows];    ///< The child's row for the lane's row of each block, or -1.
  T* entries[kWarpRows];  ///< Where each of those rows starts in the update.
  /// The entryColumnOffset of the child's columns for the tile's columns 2l and 2l + 1 in lane l; negative for none.
  Fragment<int> offsets;

  /// The child's row or column for bit `bit` of a span, or -1.
  CUFACTOR_DEVICE static int indexOf(std::uint64_t bits, int first, int bit) {
    return (bits >> bit & 1) != 0 ? first + popCount(bits & ((std::uint64_t{1} << bit) - 1)) : -1;
  }

  /// Those of the lane's two entries in a block column.
  CUFACTOR_DEVICE Fragment<unsigned> offsetsIn(int column, Lane lane) const {
    const int holder = column * (kBlockSize / 2) + lane.column() / 2;
    return {static_cast<unsigned>(shuffle(offsets.x, holder)), static_cast<unsigned>(shuffle(offsets.y, holder))};
  }

  CUFACTOR_DEVICE bool has(int row, unsigned offset) const {
    return offset < static_cast<unsigned>(greater(entryColumnOffset(rows[row]) + 1, 0));
  }
};

template <class T>
struct TileBase {
  const ActiveFront<T> front;
  const FactorTask& task;
  const Team<kFactorWarps> team;
  // This warp's blocks, in the front's block rows and columns. It may have none.
  const int firstRow;
  const int rows;
  const int firstColumn;
  const int columns;
  Fragment<T> sums[kTileBlocks][kWarpRows] = {};  ///< By column.

  CUFACTOR_DEVICE TileBase(const ActiveFront<T>& owner, const FactorTask& tile, Team<kFactorWarps> warps)
      : front(owner),
        task(tile),
        team(warps),
        firstRow(front.shape.firstBlockOf(task.tileRow) + rowInTile()),
        rows(lesser(kWarpRows, front.shape.blocksIn(task.tileRow) - rowInTile())),
        firstColumn(front.shape.firstBlockOf(task.tileColumn)),
        columns(rows > 0 ? lesser(front.shape.blocksIn(task.tileColumn), firstRow + rows - firstColumn) : 0) {}

  CUFACTOR_DEVICE int rowInTile() const { return team.warp * kWarpRows; }
  CUFACTOR_DEVICE bool isDiagonal() const { return task.tileRow == task.tileColumn; }
  CUFACTOR_DEVICE bool isInUpdate() const { return task.tileColumn >= front.shape.pivotTiles(); }

  /// Calls `visit(row, column, sum)` for this warp's blocks that lie in the front's lower triangle.
  template <class Visit>
  CUFACTOR_DEVICE void forEachBlock(const Visit& visit) {
    CUFACTOR_UNROLL
    for (int row = 0; row < kWarpRows; ++row) {
      const int count = row < rows ? lesser(columns, firstRow + row - firstColumn + 1) : 0;
      CUFACTOR_UNROLL
      for (int column = 0; column < kTileBlocks; ++column) {
        if (column < count) visit(row, column, sums[column][row]);
      }
    }
  }

  /// Calls `visit(sum, stored)` for the same blocks, with their place in L or in the update.
  template <class Visit>
  CUFACTOR_DEVICE void forEachStored(const Visit& visit) {
    Fragment<T>* starts[kWarpRows];
    CUFACTOR_UNROLL
    for (int row = 0; row < kWarpRows; ++row) starts[row] = &(*front.blockAt(firstRow + row, firstColumn))[team.lane];
    forEachBlock([&](int row, int column, Fragment<T>& sum) { visit(sum, starts[row][column * kWarpSize]); });
  }
  CUFACTOR_DEVICE void store() {
    forEachStored([](const Fragment<T>& sum, Fragment<T>& stored) { stored = sum; });
  }

  /// A child for each lane.
  struct Spans {
    unsigned rows;  ///< The bits of this warp's rows.
    int firstRow;
    ChildSpan columns;
  };

  CUFACTOR_DEVICE Spans loadSpans(int firstChild) const {
    const int child = firstChild + team.lane.index;
    if (child >= front.children || rows <= 0) return {};
    const ChildSpan* spans = front.arguments.childSpans + front.firstChild + child;
    const ChildSpan own = spans[task.tileRow * front.children];
    const int skipped = rowInTile() * kBlockSize;
    const std::uint64_t before = own.rows & ((std::uint64_t{1} << skipped) - 1);
    return {static_cast<unsigned>(own.rows >> skipped) & (~0U >> (32 - kWarpRows * kBlockSize)),
            own.firstRow + popCount(before), spans[task.tileColumn * front.children]};
  }

  /// Calls `visit(ChildInTile)` for the children that reach this warp's blocks, in order. `spans` are the first ones.
  template <class Visit>
  CUFACTOR_DEVICE void forEachChild(Spans spans, const Visit& visit) const {
    for (int first = 0; first < front.children; first += kWarpSize) {
      if (first > 0) spans = loadSpans(first);
      for (unsigned left = ballot(spans.rows != 0 && spans.columns.rows != 0); left != 0; left &= left - 1) {
        const int holder = lowestBit(left);
        ChildInTile<T> child{};
        Block<T>* update = front.updateAt(shuffle(spans.columns.updateOffset, holder));
        const std::uint64_t columnBits = shuffle(spans.columns.rows, holder);
        const int childColumn = shuffle(spans.columns.firstRow, holder);
        child.offsets = {entryColumnOffset(child.indexOf(columnBits, childColumn, 2 * team.lane.index)),
                         entryColumnOffset(child.indexOf(columnBits, childColumn, 2 * team.lane.index + 1))};
        const unsigned rowBits = shuffle(spans.rows, holder);
        const int childRow = shuffle(spans.firstRow, holder);
        CUFACTOR_UNROLL
        for (int row = 0; row < kWarpRows; ++row) {
          const int own = child.indexOf(rowBits, childRow, row * kBlockSize + team.lane.row());
          child.rows[row] = own;
          child.entries[row] = opaque(entriesOf(update + triangle(own >> 3)) + (own & 7) * kBlockSize);
        }
        visit(child);
      }
    }
  }
};

}  // namespace cufactor::gpu
