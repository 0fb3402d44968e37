// The factorization of one tile of a large front.
#pragma once

#include "cuda/kernels/Panel.cuh"
#include "cuda/kernels/PivotBlock.cuh"
#include "cuda/kernels/TileProduct.cuh"

namespace cufactor::gpu {

/// The tile takes its entries of A and of the children's updates, and subtracts the products of the tiles of L to its
/// left as they are finished. It ends as a part of the update, a factored diagonal tile, or a tile of L below one.
///
/// In an urgent front, a tile does not wait for the last tiles that it needs to be finished, but takes their block
/// columns by mail. The diagonal tile, the tiles below it and those to their right then all work at the same time.
template <class T>
class Tile : TileProduct<T> {
  using Base = TileProduct<T>;
  using Base::awaitTiles, Base::forEachBlock, Base::isDiagonal, Base::rowInTile, Base::subtractTiles;
  using Base::columns, Base::firstColumn, Base::firstRow, Base::front, Base::rows, Base::sums, Base::task, Base::team;
  using Base::isUrgent, Base::kDepth, Base::readyTiles, Base::shape, Base::shared;
  using typename Base::Run;

 public:
  using Base::Base;

  CUFACTOR_DEVICE void run() {
    const bool kept = task.fronts[0] == front.arguments.keptFront;
    const int tiles = kept ? 0 : lesser(task.tileColumn, shape().pivotTiles());
    // Thousands of small products, each rounded to the size of an entry of A, would cost a digit. So they come first,
    // but for the last few, which the chain of pivots is waiting for.
    const int early = tiles > 4 * kLateTiles ? tiles - kLateTiles : 0;
    subtractTiles(0, early, false);
    if (early > 0) syncBlock();
    assemble();
    subtractTiles(early, tiles, isUrgent());

    if (kept || this->isInUpdate()) {
      this->store();
    } else if (isDiagonal()) {
      factorDiagonal();
    } else {
      solveBelowDiagonal();
    }
    syncBlock();
    if (team.thread() == 0) {
      addRelease(this->isInUpdate() ? front.counter(front.parentCounter) : front.rowCounter(task.tileRow), 1);
    }
  }

 private:
  // Assembly.

  static constexpr int kLateTiles = 2;

  CUFACTOR_DEVICE void assemble() {
    const typename Base::Spans spans = this->loadSpans(0);
    addEntries();
    awaitTiles(0);
    this->forEachChild(spans, [&](const ChildInTile<T>& child) { addChild(child); });
  }

  CUFACTOR_DEVICE void addEntries() {
    if (task.bucket < 0) return;
    const bool diagonal = isDiagonal();
    const Bucket bucket = front.arguments.entryMap.buckets[task.bucket];
    if (!diagonal && bucket.begin == bucket.end) return;
    const int count = shape().blocksIn(task.tileRow);
    front.loadEntries(shared, diagonal ? triangle(count) : count * kTileBlocks, bucket, team);
    if (diagonal) {
      front.completeDiagonal(shared, firstColumn * kBlockSize, count, team);
      syncBlock();
    }
    forEachBlock([&](int row, int column, Fragment<T>& sum) {
      const int inTile = rowInTile() + row;
      sum = sum + shared[(diagonal ? triangle(inTile) : inTile * kTileBlocks) + column][team.lane];
    });
  }

  /// Each lane fetches the entries that it holds, so the children need no barrier between them.
  CUFACTOR_DEVICE void addChild(const ChildInTile<T>& child) {
    constexpr int kBatch = sizeof(T) > 8 ? 2 : 4;  // block columns whose loads are in flight together
    CUFACTOR_UNROLL
    for (int batch = 0; batch < kTileBlocks; batch += kBatch) {
      Fragment<T> values[kBatch][kWarpRows];
      CUFACTOR_UNROLL
      for (int k = 0; k < kBatch; ++k) {
        const Fragment<unsigned> places = child.offsetsIn(batch + k, team.lane);
        CUFACTOR_UNROLL
        for (int row = 0; row < kWarpRows; ++row) {
          values[k][row] = {child.has(row, places.x) ? child.entries[row][places.x] : T{},
                            child.has(row, places.y) ? child.entries[row][places.y] : T{}};
        }
      }
      CUFACTOR_UNROLL
      for (int k = 0; k < kBatch * kWarpRows; ++k) {
        sums[batch + k / kWarpRows][k % kWarpRows] =
            sums[batch + k / kWarpRows][k % kWarpRows] + values[k / kWarpRows][k % kWarpRows];
      }
    }
  }

  // The endings in pivot columns.

  CUFACTOR_DEVICE void factorDiagonal() {
    syncBlock();
    forEachBlock(
        [&](int row, int column, Fragment<T>& sum) { shared[triangle(rowInTile() + row) + column][team.lane] = sum; });
    syncBlock();
    const int count = shape().blocksIn(task.tileColumn);
    Panel<T, kFactorWarps, true>(front, shared, firstColumn, count, team).factor(count);
  }

  CUFACTOR_DEVICE void solveBelowDiagonal() {
    const bool ready = readyTiles > task.tileColumn;
    const bool byMail = !ready && isUrgent();
    if (!byMail) {
      ready ? syncBlock() : awaitTiles(task.tileColumn + 1);
      startDiagonalCopy(shared, front.factor(), shape(), task.tileColumn, team);
      awaitCopies<0>();
      syncBlock();
    }
    const auto blockAt = [&](int row, int column) -> const Block<T>& { return shared[triangle(row) + column]; };
    const auto finish = [&](int column) {
      CUFACTOR_UNROLL
      for (int row = 0; row < kWarpRows; ++row) {
        const int first = shape().factorRow(firstRow + row) + firstColumn;
        if (row < rows) BlockMail<T>(front.factor() + first, team.lane).send(column, sums[column][row]);
      }
    };
    const auto fetch = [&](int column) {
      if (!byMail || column % kDepth != 0) return false;
      receiveDiagonal(column);
      return true;
    };
    divideByTriangle<false>(sums, byMail ? shape().blocksIn(task.tileColumn) : columns, blockAt, team.lane, finish,
                            fetch);
  }

  /// Waits for kDepth block columns of the diagonal tile.
  CUFACTOR_DEVICE void receiveDiagonal(int first) {
    Run runs[kWarpRows];
    CUFACTOR_UNROLL
    for (int k = 0; k < kWarpRows; ++k) {
      const int row = first + team.warp + k * kFactorWarps;
      const int count = row < shape().blocksIn(task.tileColumn) ? row + 1 - first : 0;
      runs[k] = {triangle(firstColumn + row) + firstColumn + first, count, shared + triangle(row) + first};
    }
    syncBlock();
    front.mail(team.lane).template receive<kDepth>(runs);
    syncBlock();
  }
};

}  // namespace cufactor::gpu
