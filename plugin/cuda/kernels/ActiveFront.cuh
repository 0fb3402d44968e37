// A front as a task of the factor kernel sees it: its memory, its counters, and the entries of A that it takes.
#pragma once

#include "cuda/Kernels.h"
#include "cuda/kernels/Mailboxes.cuh"

namespace cufactor::gpu {

template <class T>
struct ActiveFront : PlacedFront {
  const FactorArguments& arguments;
  FrontShape shape;
  int member;  ///< Of a batch.

  CUFACTOR_DEVICE ActiveFront(const FactorArguments& all, int index, int matrix)
      : PlacedFront(all.fronts[index]), arguments(all), shape(front), member(matrix) {
    factorOffset += member * arguments.perMember.factorBlocks;
  }

  CUFACTOR_DEVICE Block<T>* factor() const {
    return static_cast<Block<T>*>(arguments.factor.window) + (factorOffset - arguments.factor.windowStart);
  }
  CUFACTOR_DEVICE Block<T>* updateAt(int offset) const {
    return static_cast<Block<T>*>(arguments.updates) + (offset + member * arguments.perMember.updateBlocks);
  }
  /// A block of the lower triangle, in L or in the update.
  CUFACTOR_DEVICE Block<T>* blockAt(int row, int column) const {
    const int corner = shape.pivotBlocks;
    const int inFactor = shape.factorRow(row);
    const int inUpdate = triangle(row - corner) - corner;
    return (column < corner ? factor() : updateAt(updateOffset)) + ((column < corner ? inFactor : inUpdate) + column);
  }
  /// How far it is from that block to the one below.
  CUFACTOR_DEVICE int rowLength(int row, int column) const {
    return column < shape.pivotBlocks ? lesser(row + 1, shape.pivotBlocks) : row + 1 - shape.pivotBlocks;
  }
  CUFACTOR_DEVICE int* counter(int index) const {
    return arguments.counters + (index + member * arguments.perMember.counters);
  }
  CUFACTOR_DEVICE int* rowCounter(int tile) const { return counter(firstRowCounter + tile); }
  CUFACTOR_DEVICE int* emptiedCounter() const { return rowCounter(shape.tiles()); }
  CUFACTOR_DEVICE BlockMail<T> mail(Lane lane) const { return {factor(), lane}; }

  template <int Warps>
  CUFACTOR_DEVICE void awaitStart(Team<Warps> team) const {
    if (awaitedCount > 0 && team.thread() == 0) awaitCount(counter(awaitedCounter), awaitedCount);
    team.sync();
  }

  /// Records the failure and, outside a batch, lets no further task start. Those under way run to their end, so none
  /// waits in vain.
  CUFACTOR_DEVICE void reportBadPivot(int pivot) const {
    const int column = front.firstPivot + lesser(pivot, front.pivots - 1);
    atomicRaise(counter(kFailureCounter), arguments.pattern.size - column);
    if (arguments.members == 1) atomicRaise(counter(kTicketCounter), arguments.taskCount);
    arguments.flags->badPivot = 1;
  }

  /// Sets `count` blocks of shared memory to a bucket's entries and zeros. The team has synchronized on return.
  template <int Warps>
  CUFACTOR_DEVICE void loadEntries(Block<T>* blocks, int count, Bucket bucket, Team<Warps> team) const {
    constexpr int kBatch = 4;  // loads in flight
    const EntryMap& map = arguments.entryMap;
    const T* stored = static_cast<const T*>(arguments.values) + member * arguments.perMember.values;
    for (int block = team.warp; block < count; block += Warps) blocks[block][team.lane] = {};
    team.sync();
    for (int first = bucket.begin + team.thread(); first < bucket.end; first += kBatch * team.kThreads) {
      int sources[kBatch];
      int targets[kBatch];
      T values[kBatch];
      CUFACTOR_UNROLL
      for (int k = 0; k < kBatch; ++k) {
        const int entry = first + k * team.kThreads < bucket.end ? first + k * team.kThreads : first;
        sources[k] = map.sources[entry];
        targets[k] = map.targets[entry];
      }
      const auto loadValues = [&](const int* duplicates) {
        CUFACTOR_UNROLL
        for (int k = 0; k < kBatch; ++k) values[k] = summedValue(stored, duplicates, sources[k]);
      };
      arguments.pattern.duplicates == nullptr ? loadValues(nullptr) : loadValues(arguments.pattern.duplicates);
      CUFACTOR_UNROLL
      for (int k = 0; k < kBatch; ++k) {
        entriesOf(blocks)[targets[k] & ~kConjugateTarget] =
            (targets[k] & kConjugateTarget) != 0 ? conjugated(values[k]) : values[k];
      }
    }
    team.sync();
  }

  /// Adds the shift to the diagonal of a triangle that starts at `firstPivot`, and makes the padding an identity.
  template <int Warps>
  CUFACTOR_DEVICE void completeDiagonal(Block<T>* blocks, int firstPivot, int count, Team<Warps> team) const {
    for (int k = team.thread(); k < count * kBlockSize; k += team.kThreads) {
      T& entry = entriesOf(blocks)[entryRowOffset(k) + entryColumnOffset(k)];
      Real<T> value =
          realPart(entry) * static_cast<Real<T>>(arguments.diagonalScale) + static_cast<Real<T>>(arguments.shift);
      if constexpr (kIsComplex<T>) value += 0 * entry.im;  // it counts only if it is not finite
      entry = fromReal<T>(firstPivot + k < front.pivots ? value : 1);
    }
  }
};

}  // namespace cufactor::gpu
