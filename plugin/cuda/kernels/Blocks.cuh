// An 8×8 block in memory and in a warp's registers, and the threads that work on blocks together.
#pragma once

#include <cstddef>

#include "cuda/Kernels.h"
#include "cuda/kernels/Scalars.cuh"

namespace cufactor::gpu {

/// One lane's two entries of a block.
template <class T>
struct alignas(sizeof(T) == 4 ? 8 : 16) Fragment {
  T x;
  T y;

  friend CUFACTOR_DEVICE Fragment operator+(Fragment a, Fragment b) { return {a.x + b.x, a.y + b.y}; }
  friend CUFACTOR_DEVICE Fragment operator-(Fragment a, Fragment b) { return {a.x - b.x, a.y - b.y}; }
};

struct Lane {
  int index;

  CUFACTOR_DEVICE int row() const { return index >> 2; }
  /// Of `x`; `y` is in the next.
  CUFACTOR_DEVICE int column() const { return 2 * (index & 3); }
  /// The position of `x` in the transpose.
  CUFACTOR_DEVICE int mirrored() const { return column() * kBlockSize + row(); }
  CUFACTOR_DEVICE static int holding(int row, int column) { return 4 * row + (column >> 1); }
};

template <class T>
CUFACTOR_DEVICE Fragment<T> identity(Lane lane) {
  return {fromReal<T>(lane.column() == lane.row() ? 1 : 0), fromReal<T>(lane.column() + 1 == lane.row() ? 1 : 0)};
}

template <class T>
CUFACTOR_DEVICE Fragment<T> adjointAt(const T* mirrored) {
  return {conjugated(mirrored[0]), conjugated(mirrored[kBlockSize])};
}

template <class T>
struct Block {
  Fragment<T> fragments[kWarpSize];

  CUFACTOR_DEVICE Fragment<T>& operator[](Lane lane) { return fragments[lane.index]; }
  CUFACTOR_DEVICE const Fragment<T>& operator[](Lane lane) const { return fragments[lane.index]; }

  /// The lane's entries of the conjugate transpose.
  CUFACTOR_DEVICE Fragment<T> adjoint(Lane lane) const {
    return adjointAt(reinterpret_cast<const T*>(this) + lane.mirrored());
  }
};

template <class T>
CUFACTOR_DEVICE T* entriesOf(Block<T>* blocks) {
  return reinterpret_cast<T*>(blocks);
}
template <class T>
CUFACTOR_DEVICE const T* entriesOf(const Block<T>* blocks) {
  return reinterpret_cast<const T*>(blocks);
}

template <class T>
CUFACTOR_DEVICE const Block<T>* blocksAt(const FactorMemory& factor, int offset) {
  return offset < factor.windowStart ? static_cast<const Block<T>*>(factor.spilled) + offset
                                     : static_cast<const Block<T>*>(factor.window) + (offset - factor.windowStart);
}

/// The inverse of `triangle`, for small numbers.
CUFACTOR_DEVICE int rowOfBlock(int block) {
  const auto square = static_cast<float>(2 * block + 1);
  return static_cast<int>(square * roughInverseRoot(square) - 0.49F);
}

/// For the kernels that take a thread an item.
constexpr int kItemThreads = 256;
CUFACTOR_DEVICE int itemIndex() { return blockIndex() * kItemThreads + threadIndex(); }

/// One warp, or all warps of the thread block.
template <int Warps>
struct Team {
  static constexpr int kThreads = Warps * kWarpSize;

  int warp;
  Lane lane;

  CUFACTOR_DEVICE static Team wholeBlock() {
    const int thread = threadIndex();
    return {shuffleNumber(thread / kWarpSize, 0), {thread % kWarpSize}};  // the shuffle shows that it is uniform
  }
  CUFACTOR_DEVICE int thread() const { return warp * kWarpSize + lane.index; }
  CUFACTOR_DEVICE void sync() const { Warps == 1 ? syncWarp() : syncBlock(); }
};

/// Starts a warp's copy of consecutive blocks to shared memory.
template <class T>
CUFACTOR_DEVICE void startCopy(Block<T>* to, const Block<T>* from, int blocks, Lane lane) {
  const int bytes = blocks * static_cast<int>(sizeof(Block<T>));
  for (int offset = lane.index * kCopyBytes; offset < bytes; offset += kWarpSize * kCopyBytes) {
    startCopy(reinterpret_cast<char*>(to) + offset, reinterpret_cast<const char*>(from) + offset);
  }
}

/// Starts a copy of a tile on the diagonal of a front's part of L, as a triangle, and closes the group.
template <class T, int Warps>
CUFACTOR_DEVICE void startDiagonalCopy(Block<T>* to, const Block<T>* factor, const FrontShape& shape, int tile,
                                       Team<Warps> team) {
  const int first = tile * kTileBlocks;
  for (int row = team.warp; row < shape.blocksIn(tile); row += Warps) {
    startCopy(to + triangle(row), factor + triangle(first + row) + first, row + 1, team.lane);
  }
  closeCopyGroup();
}

/// Returns the counter once it has reached `count`. What was written before it was raised is then visible.
CUFACTOR_DEVICE int awaitCount(const int* counter, int count) {
  for (Patience patience;; patience.spend()) {
    if (const int value = loadAcquire(counter); value >= count) return value;
  }
}

/// Each block fetches the task of a ticket this much later into the L2 cache.
constexpr int kTicketsAhead = 512;

/// Hands the whole thread block the next ticket. Shared memory is free before and after.
CUFACTOR_DEVICE int drawTicket(int* counter) {
  // The last warp draws, as the first may still be waiting for its task's results to be published.
  const bool draws = threadIndex() == 3 * kWarpSize;
  int* shared = static_cast<int*>(sharedMemory());
  if (draws) *shared = atomicFetchAdd(counter, 1);
  syncBlock();
  const int ticket = *shared;
  syncBlock();
  return ticket;
}

}  // namespace cufactor::gpu
