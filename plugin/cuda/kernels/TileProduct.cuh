// Subtracts from a tile the products of the tiles of L to its left, as they are finished.
#pragma once

#include "cuda/kernels/BlockProduct.cuh"
#include "cuda/kernels/TileBase.cuh"

namespace cufactor::gpu {

template <class T>
class TileProduct : public TileBase<T> {
 public:
  using Base = TileBase<T>;
  using Base::Base;
  using Base::columns, Base::firstColumn, Base::firstRow, Base::front, Base::rows, Base::sums, Base::task, Base::team;
  using Base::isDiagonal, Base::rowInTile;
  using Run = typename BlockMail<T>::Run;

  // A stage of shared memory has kDepth blocks of each of the tile's rows, then of its columns' rows.
  static constexpr int kStages = 4;
  static constexpr int kDepth = 1024 / sizeof(Block<T>);
  static constexpr int kStageBlocks = 2 * kTileBlocks * kDepth;
  static_assert(sizeof(Block<T>) * kStages * kStageBlocks == kLeastSharedBytes);

  Block<T>* const shared = static_cast<Block<T>*>(sharedMemory());
  int readyTiles = 0;

  CUFACTOR_DEVICE const FrontShape& shape() const { return front.shape; }
  CUFACTOR_DEVICE bool isUrgent() const { return task.kind == FactorTask::kUrgentTile; }

  /// With `lastByMail`, it takes the last tile's block columns as they come, unless it has seen that tile finished.
  CUFACTOR_DEVICE void subtractTiles(int begin, int end, bool lastByMail) {
    int done = begin;
    while (done < end && !(lastByMail && done + 1 == end && readyTiles <= done)) {
      if (readyTiles <= done) awaitTiles(done + 1);
      const int ready = lesser(end, readyTiles);
      subtractColumns(blockOf(done), blockOf(ready));
      done = ready;
    }
    if (done < end) subtractMailedColumns(blockOf(done), blockOf(end));
  }

  /// Waits for that many tile columns of L, as far as this tile needs them, or with 0 for the front to start. Either
  /// way it learns how many are ready. A barrier ends it.
  CUFACTOR_DEVICE void awaitTiles(int count) {
    enum { kOwnRow, kRowOfColumn, kChildren, kEmptied };  // a lane polls each of these counters
    const int lane = team.lane.index;
    int finished = 0;
    if (team.warp == 0) {
      const int* counter = front.rowCounter(lane == kOwnRow ? task.tileRow : task.tileColumn);
      int awaited = lane == kOwnRow ? lesser(count, task.tileColumn) : count;
      if (lane == kChildren) {
        counter = front.counter(front.awaitedCounter);
        awaited = front.awaitedCount;
      } else if (lane == kEmptied) {
        counter = front.emptiedCounter();
        awaited = isUrgent() ? emptyingTasks(shape()) : 0;
      }
      if (lane <= (count == 0 ? kEmptied : kRowOfColumn)) finished = awaitCount(counter, awaited);
      if (lane == kOwnRow && finished >= task.tileColumn) ++finished;  // its next tile is this one
      finished = lesser(shuffle(finished, kOwnRow), shuffle(finished, kRowOfColumn));
    }
    readyTiles = count + syncBlockAndCount(finished > count + lane);
  }

 private:
  CUFACTOR_DEVICE int blockOf(int tile) const { return lesser(tile * kTileBlocks, shape().pivotBlocks); }

  /// Each warp fetches its own rows, and as many of the columns' rows unless those are the same.
  static constexpr int kFetched = 2 * kWarpRows;

  /// Where such a row starts in L, or -1.
  CUFACTOR_DEVICE int sourceOf(int k) const {
    const int column = rowInTile() + k - kWarpRows;
    const bool exists = k < kWarpRows ? k < rows : !isDiagonal() && column < shape().blocksIn(task.tileColumn);
    return exists ? shape().factorRow(k < kWarpRows ? firstRow + k : firstColumn + column) : -1;
  }
  CUFACTOR_DEVICE Block<T>* targetOf(int k, int stage) const {
    return stagedRow(stage, rowInTile()) + (k / kWarpRows * kTileBlocks + k % kWarpRows) * kDepth;
  }
  CUFACTOR_DEVICE Block<T>* stagedRow(int stage, int row) const { return shared + stage * kStageBlocks + row * kDepth; }

  /// A lane's place in the rows that its warp fetches. It only moves on from stage to stage.
  struct Feed {
    const char* sources[kFetched];
    bool exists[kFetched];
    int bytesLeft;
  };

  CUFACTOR_DEVICE Feed openFeed(int begin, int end) const {
    const int own = team.lane.index * kCopyBytes;
    Feed feed{{}, {}, (end - begin) * static_cast<int>(sizeof(Block<T>)) - own};
    CUFACTOR_UNROLL
    for (int k = 0; k < kFetched; ++k) {
      feed.sources[k] = opaque(reinterpret_cast<const char*>(front.factor() + (sourceOf(k) + begin)) + own);
      feed.exists[k] = sourceOf(k) >= 0;
    }
    return feed;
  }

  CUFACTOR_DEVICE void startStage(Feed& feed, int stage) const {
    constexpr int kRowBytes = kDepth * sizeof(Block<T>);
    CUFACTOR_UNROLL
    for (int k = 0; k < kFetched; ++k) {
      char* to = reinterpret_cast<char*>(targetOf(k, stage)) + team.lane.index * kCopyBytes;
      CUFACTOR_UNROLL
      for (int offset = 0; offset < kRowBytes; offset += kWarpSize * kCopyBytes) {
        if (feed.exists[k] && offset < feed.bytesLeft) startCopy(to + offset, feed.sources[k] + offset);
      }
    }
    closeCopyGroup();
    CUFACTOR_UNROLL
    for (const char*& source : feed.sources) source = opaque(source + kRowBytes);
    feed.bytesLeft -= kRowBytes;
  }

  CUFACTOR_DEVICE void subtractColumns(int begin, int end) {
    Feed feed = openFeed(begin, end);
    CUFACTOR_UNROLL
    for (int stage = 0; stage < kStages - 1; ++stage) startStage(feed, stage);
    unsigned stage = 0;
    CUFACTOR_NO_UNROLL
    for (int depth = end - begin; depth > 0; depth -= kDepth, stage = (stage + 1) % kStages) {
      awaitCopies<kStages - 2>();
      syncBlock();
      startStage(feed, (stage + kStages - 1) % kStages);
      subtractStage(stage, depth);
    }
  }

  CUFACTOR_DEVICE void subtractMailedColumns(int begin, int end) {
    syncBlock();
    CUFACTOR_NO_UNROLL
    for (int first = begin, stage = 0; first < end; first += kDepth, stage = 1 - stage) {
      Run runs[kFetched];
      CUFACTOR_UNROLL
      for (int k = 0; k < kFetched; ++k) {
        runs[k] = {sourceOf(k) + first, sourceOf(k) < 0 ? 0 : end - first, targetOf(k, stage)};
      }
      front.mail(team.lane).template receive<kDepth>(runs);
      syncBlock();
      subtractStage(stage, end - first);
    }
  }

  CUFACTOR_DEVICE void subtractStage(int stage, int depth) {
    if (columns == kTileBlocks && depth >= kDepth) {  // without a branch between the products
      CUFACTOR_UNROLL
      for (int k = 0; k < kDepth; ++k) subtractProducts(stage, k, kTileBlocks);
    } else if (columns > 0) {
      CUFACTOR_NO_UNROLL
      for (int k = 0; k < lesser(kDepth, depth); ++k) subtractProducts(stage, k, columns);
    }
  }

  CUFACTOR_DEVICE void subtractProducts(int stage, int depth, int count) {
    const Block<T>* lefts = targetOf(0, stage) + depth;
    const Block<T>* rights = stagedRow(stage, isDiagonal() ? 0 : kTileBlocks) + depth;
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
};

}  // namespace cufactor::gpu
