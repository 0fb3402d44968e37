// The records that the schedule writes and the kernels read. Offsets into L and the updates count blocks.
#pragma once

#include <cstdint>

#include "cuda/FrontShape.h"

namespace cufactor::gpu {

constexpr int kFactorWarps = 4;
constexpr int kSolveWarps = 8;

/// The counters of a factorization start with these. Then come one a front, which counts its children's finished
/// tasks. A tiled front also has one for each tile row, which counts the row's finished tiles of L, and one for its
/// emptying tasks.
constexpr int kTicketCounter = 0;
constexpr int kFailureCounter = 1;  ///< The matrix's size minus the first bad column; 0 without one.
constexpr int kFirstFrontCounter = 32;

struct alignas(16) PlacedFront {
  Front front;
  int factorOffset;
  int updateOffset;
  int parentCounter;    ///< -1 for a root.
  int firstRowCounter;  ///< -1 unless the front is tiled.
  /// The front starts once this counter reaches this count. For a leaf, that is when its update's memory is free.
  int awaitedCounter;
  int awaitedCount;
  int firstChild;  ///< Its first ChildLink; or, if tiled, its first ChildSpan, `children` of them for each tile row.
  int children;
};

/// A child of a front that lies whole in shared memory.
struct alignas(16) ChildLink {
  int updateOffset;
  int updateBlocks;
  int firstTarget;  ///< Its rows' padded rows in the parent, as bytes, start here.
  int firstStep;    ///< The sum of childSteps over the children before it.
};
constexpr std::uint8_t kNoTarget = 255;  ///< Of padding, and of one block that comes before all children's rows.

/// In a step, each warp of a front's team adds one block of a child's update.
CUFACTOR_SHARED constexpr int childSteps(int updateBlocks, int warps) {
  return divideUp(triangle(updateBlocks), warps);
}

/// The rows of a child's update that fall in one tile row of its parent.
struct alignas(16) ChildSpan {
  std::uint64_t rows;  ///< A bit for each row of the tile that the child has. They come in the same order there.
  int firstRow;        ///< The child's row for the lowest bit.
  int updateOffset;
};

struct alignas(16) FactorTask {
  enum Kind : int {
    kWarpFronts,  ///< A whole front for each warp.
    kBlockFront,  ///< A whole front.
    kTile,        ///< One tile of a front.
    kUrgentTile,  ///< The same, where the chain of pivots sets the pace.
    kEmptying,    ///< Empties part `tileRow` of such a front's L, which then serves as mailboxes.
  };

  Kind kind;
  int tileRow;
  int tileColumn;
  int bucket;                ///< Of a tile in a pivot column; else -1.
  int fronts[kFactorWarps];  ///< For each warp, its front or -1.
};

constexpr int kEmptiedBlocks = 256;
CUFACTOR_SHARED int emptyingTasks(const FrontShape& shape) { return divideUp(shape.factorBlocks(), kEmptiedBlocks); }

/// The entries of A are sorted into buckets. A small front's has the front's number; a tiled front has one for each
/// tile of its pivot columns.
struct alignas(8) Bucket {
  int begin;
  int end;
};

CUFACTOR_SHARED int bucketOfTile(const FrontShape& shape, int firstBucket, int tileRow, int tileColumn) {
  return firstBucket + tileColumn * shape.tiles() + tileRow;
}

/// An entry's target is its position in a triangle of blocks; in a tile off the diagonal, in a square of them.
constexpr int kConjugateTarget = 0x8000;

/// A ticket of a solve has one of these for each warp.
struct alignas(16) SolveTask {
  enum Kind : int {
    kWarpFront,
    kTile,
    kUrgentTile,  ///< It is likely to wait for its values, and others for it.
  };

  Front front;  ///< Without pivots for an idle warp.
  int factorOffset;
  Kind kind;
  int place;  ///< The tile row; or, for a warp, its first block of shared memory.
  int children;
};

/// The shared memory, in blocks, for the right-hand sides of that many block rows and an int for each row.
CUFACTOR_SHARED constexpr int vectorBlocks(int blockRows) { return blockRows + (blockRows + 7) / 8; }

}  // namespace cufactor::gpu
