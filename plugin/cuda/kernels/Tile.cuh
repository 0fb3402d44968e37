// The factorization of one tile of a large front.
#pragma once

#include "cuda/kernels/Panel.cuh"
#include "cuda/kernels/PivotBlock.cuh"
#include "cuda/kernels/TileBase.cuh"

namespace cufactor::gpu {

/// The tile takes its entries of A and of the children's updates, and subtracts the products of the tiles of L to its
/// left as they are finished. It ends as a part of the update, a factored diagonal tile, or a tile of L below one.
template <class T>
class Tile : TileBase<T> {
  using Base = TileBase<T>;
  using Base::columns, Base::firstColumn, Base::firstRow, Base::front, Base::rows, Base::sums, Base::task, Base::team;
  using Base::forEachBlock, Base::isDiagonal, Base::rowInTile;

 public:
  using Base::Base;

  CUFACTOR_DEVICE void run() {
    const bool kept = task.fronts[0] == front.arguments.keptFront;
    const int tiles = kept ? 0 : lesser(task.tileColumn, shape().pivotTiles());
    // Thousands of small products, each rounded to the size of an entry of A, would cost a digit. So they come first,
    // but for the last few, which the chain of pivots is waiting for.
    const int early = tiles > 2 * kLateTiles ? tiles - kLateTiles : 0;
    CUFACTOR_NO_UNROLL
    for (bool late = early == 0;; late = true) {
      if (late) assemble(early > 0);
      subtractTiles(late ? early : 0, late ? tiles : early);
      if (late) break;
    }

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
  CUFACTOR_DEVICE const FrontShape& shape() const { return front.shape; }

  // Assembly.

  static constexpr int kLateTiles = 2;

  CUFACTOR_DEVICE void assemble(bool afterProducts) {
    const typename Base::Spans spans = this->loadSpans(0);
    if (afterProducts) syncBlock();
    addEntries();
    awaitTiles(0);
    this->forEachChild(spans, [&](ChildInTile<T>& child) { addChild(child); });
  }

  CUFACTOR_DEVICE void addEntries() {
    if (task.bucket < 0) return;
    const bool diagonal = isDiagonal();
    const Bucket bucket = front.arguments.entryMap.buckets[task.bucket];
    if (!diagonal && bucket.begin == bucket.end) return;
    const int count = shape().blocksIn(task.tileRow);
    front.loadEntries(m_shared, diagonal ? triangle(count) : count * kTileBlocks, bucket, team);
    if (diagonal) {
      front.completeDiagonal(m_shared, firstColumn * kBlockSize, count, team);
      syncBlock();
    }
    forEachBlock([&](int row, int column, Fragment<T>& sum) {
      const int inTile = rowInTile() + row;
      sum = sum + m_shared[(diagonal ? triangle(inTile) : inTile * kTileBlocks) + column][team.lane];
    });
  }

  /// Each lane fetches the entries that it holds, so the children need no barrier between them.
  CUFACTOR_DEVICE void addChild(ChildInTile<T>& child) {
    constexpr int kBatch = sizeof(T) > 8 ? 2 : 4;  // block columns whose loads are in flight together
    const T* entries[kWarpRows];
    CUFACTOR_UNROLL
    for (int row = 0; row < kWarpRows; ++row) entries[row] = child.entriesOfRow(child.rows[row]);
    CUFACTOR_UNROLL
    for (int batch = 0; batch < kTileBlocks; batch += kBatch) {
      Fragment<T> values[kBatch][kWarpRows];
      CUFACTOR_UNROLL
      for (int k = 0; k < kBatch; ++k) {
        const Fragment<int> places = child.nextColumns(team.lane);
        CUFACTOR_UNROLL
        for (int row = 0; row < kWarpRows; ++row) {
          values[k][row] = {child.has(row, places.x) ? entries[row][entryColumnOffset(places.x)] : T{},
                            child.has(row, places.y) ? entries[row][entryColumnOffset(places.y)] : T{}};
        }
      }
      CUFACTOR_UNROLL
      for (int k = 0; k < kBatch * kWarpRows; ++k) {
        sums[batch + k / kWarpRows][k % kWarpRows] =
            sums[batch + k / kWarpRows][k % kWarpRows] + values[k / kWarpRows][k % kWarpRows];
      }
    }
  }

  // The product. A stage of shared memory has kDepth blocks of each of the tile's rows, then of its columns' rows.

  static constexpr int kStages = 4;
  static constexpr int kDepth = 1024 / sizeof(Block<T>);
  static constexpr int kStageBlocks = 2 * kTileBlocks * kDepth;
  static_assert(sizeof(Block<T>) * kStages * kStageBlocks == kLeastSharedBytes);

  CUFACTOR_DEVICE void subtractTiles(int begin, int end) {
    for (int done = begin; done < end;) {
      if (m_readyTiles <= done) awaitTiles(done + 1);
      const int ready = lesser(end, m_readyTiles);
      subtractColumns(done * kTileBlocks, lesser(ready * kTileBlocks, shape().pivotBlocks));
      done = ready;
    }
  }

  /// Waits for that many tile columns of L, as far as this tile needs them, or with 0 for the front's children. Either
  /// way it learns how many are ready. A barrier ends it.
  CUFACTOR_DEVICE void awaitTiles(int count) {
    enum { kOwnRow, kRowOfColumn, kChildren };  // a lane polls each of these counters
    const int lane = team.lane.index;
    int finished = 0;
    if (team.warp == 0) {
      const int* counter = front.rowCounter(lane == kOwnRow ? task.tileRow : task.tileColumn);
      int awaited = lane == kOwnRow ? lesser(count, task.tileColumn) : count;
      if (lane == kChildren) {
        counter = front.counter(front.awaitedCounter);
        awaited = front.awaitedCount;
      }
      if (lane <= (count == 0 ? kChildren : kRowOfColumn)) finished = awaitCount(counter, awaited);
      if (lane == kOwnRow && finished >= task.tileColumn) ++finished;  // its next tile is this one
      finished = lesser(shuffle(finished, kOwnRow), shuffle(finished, kRowOfColumn));
    }
    m_readyTiles = count + syncBlockAndCount(finished > count + lane);
  }

  CUFACTOR_DEVICE void subtractColumns(int begin, int end) {
    // Each warp copies its own rows, and two of the columns' rows unless those are the same.
    constexpr int kCopied = kWarpRows + 2;
    const bool shared = task.tileRow == task.tileColumn;
    const int columnRows = shared ? 0 : shape().blocksIn(task.tileColumn);
    int sources[kCopied];
    CUFACTOR_UNROLL
    for (int k = 0; k < kCopied; ++k) {
      const int column = 2 * team.warp + k - kWarpRows;
      const bool exists = k < kWarpRows ? k < rows : column < columnRows;
      sources[k] = exists ? shape().factorRow(k < kWarpRows ? firstRow + k : firstColumn + column) : -1;
    }
    const auto startStage = [&](int first, int stage) {
      const int bytes = (end - first) * static_cast<int>(sizeof(Block<T>));
      CUFACTOR_UNROLL
      for (int k = 0; k < kCopied; ++k) {
        const int row = k < kWarpRows ? team.warp * kWarpRows + k : kTileBlocks + 2 * team.warp + k - kWarpRows;
        char* to = reinterpret_cast<char*>(m_shared + stage * kStageBlocks + row * kDepth);
        const char* from = reinterpret_cast<const char*>(front.factor() + (sources[k] + first));
        CUFACTOR_UNROLL
        for (int half = 0; half < 2; ++half) {
          const int offset = (half * kWarpSize + team.lane.index) * kCopyBytes;
          if (sources[k] >= 0 && offset < bytes) startCopy(to + offset, from + offset);
        }
      }
      closeCopyGroup();
    };

    CUFACTOR_UNROLL
    for (int stage = 0; stage < kStages - 1; ++stage) startStage(begin + stage * kDepth, stage);
    CUFACTOR_NO_UNROLL
    for (int first = begin, stage = 0; first < end; first += kDepth, stage = (stage + 1) % kStages) {
      awaitCopies<kStages - 2>();
      syncBlock();
      startStage(first + (kStages - 1) * kDepth, (stage + kStages - 1) % kStages);
      const Block<T>* lefts = m_shared + stage * kStageBlocks + team.warp * kWarpRows * kDepth;
      const Block<T>* rights = m_shared + stage * kStageBlocks + (shared ? 0 : kTileBlocks * kDepth);
      if (columns == kTileBlocks && first + kDepth <= end) {  // without a branch between the products
        CUFACTOR_UNROLL
        for (int k = 0; k < kDepth; ++k) subtractProducts(lefts + k, rights + k, kTileBlocks);
      } else if (columns > 0) {
        CUFACTOR_NO_UNROLL
        for (int k = 0; k < lesser(kDepth, end - first); ++k) subtractProducts(lefts + k, rights + k, columns);
      }
    }
  }

  CUFACTOR_DEVICE void subtractProducts(const Block<T>* lefts, const Block<T>* rights, int count) {
    Left<T> left[kWarpRows];
    CUFACTOR_UNROLL
    for (int row = 0; row < kWarpRows; ++row) left[row] = Left<T>::of(lefts[row * kDepth], team.lane);
    CUFACTOR_UNROLL
    for (int pair = 0; pair < kTileBlocks; pair += 2) {
      if (pair >= count) break;
      const Right<T> first = Right<T>::of(rights[pair * kDepth], team.lane);
      const Right<T> second = Right<T>::of(rights[(pair + 1) * kDepth], team.lane);
      accumulate<kSubtract>(sums[pair], left, first);
      accumulate<kSubtract>(sums[pair + 1], left, second);
    }
  }

  // The endings in pivot columns.

  CUFACTOR_DEVICE void factorDiagonal() {
    syncBlock();
    forEachBlock([&](int row, int column, Fragment<T>& sum) {
      m_shared[triangle(rowInTile() + row) + column][team.lane] = sum;
    });
    syncBlock();
    const int count = shape().blocksIn(task.tileColumn);
    const Panel<T, kFactorWarps> panel(front, m_shared, firstColumn, count, team);
    panel.factor(count);
    panel.store(count);
  }

  CUFACTOR_DEVICE void solveBelowDiagonal() {
    m_readyTiles > task.tileColumn ? syncBlock() : awaitTiles(task.tileColumn + 1);
    startDiagonalCopy(m_shared, front.factor(), shape(), task.tileColumn, team);
    Fragment<T>* targets[kWarpRows];
    CUFACTOR_UNROLL
    for (int row = 0; row < kWarpRows; ++row) {
      targets[row] = &(front.factor() + shape().factorRow(firstRow + row) + firstColumn)[0][team.lane];
    }
    awaitCopies<0>();
    syncBlock();
    const auto blockAt = [&](int row, int column) -> const Block<T>& { return m_shared[triangle(row) + column]; };
    divideByTriangle<false>(sums, columns, blockAt, team.lane, [&](int column) {
      CUFACTOR_UNROLL
      for (int row = 0; row < kWarpRows; ++row) {
        if (row < rows) targets[row][column * kWarpSize] = sums[column][row];
      }
    });
  }

  Block<T>* const m_shared = static_cast<Block<T>*>(sharedMemory());
  int m_readyTiles = 0;
};

}  // namespace cufactor::gpu
