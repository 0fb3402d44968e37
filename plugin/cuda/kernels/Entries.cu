// Sorts the entries of A into buckets, with a thread for each.
#include "cuda/Kernels.h"
#include "cuda/kernels/Blocks.cuh"

namespace cufactor::gpu {
namespace {

struct Destination {
  int bucket;
  int target;
};

CUFACTOR_DEVICE Destination destinationOf(const EntryMapArguments& arguments, const EntryPlace& place) {
  const FrontShape shape(arguments.index.fronts[place.front]);
  const int firstBucket = arguments.firstBuckets[place.front];
  if (firstBucket < 0)
    return {place.front, entryRowOffset(shape.paddedRow(place.row)) + entryColumnOffset(place.column)};
  const int tileRow = shape.tiledRow(place.row) / kTileSize;
  const int tileColumn = place.column / kTileSize;
  const int row = shape.tiledRow(place.row) % kTileSize;
  const int rowOffset = tileRow == tileColumn
                            ? entryRowOffset(row)
                            : row / kBlockSize * kTileBlocks * kBlockEntries + row % kBlockSize * kBlockSize;
  return {bucketOfTile(shape, firstBucket, tileRow, tileColumn),
          rowOffset + entryColumnOffset(place.column % kTileSize)};
}

/// A counting sort in three launches. The order of the buckets, and within one, does not matter, so atomics will do.
CUFACTOR_KERNEL(kItemThreads, 1) void mapEntries(CUFACTOR_ARGUMENTS EntryMapArguments arguments) {
  const int item = itemIndex();
  const EntryMap& map = arguments.entryMap;
  if (arguments.pass == EntryMapArguments::kReserve) {
    if (item >= arguments.bucketCount || map.buckets[item].end == 0) return;
    const int begin = atomicFetchAdd(&map.buckets[arguments.bucketCount].end, map.buckets[item].end);
    map.buckets[item] = {begin, begin};
    return;
  }
  const StoredEntries& pattern = arguments.pattern;
  if (item >= pattern.count) return;
  const int outer = countBelow(pattern.offsets, pattern.size, item + 1) - 1;
  if (outer < 0 || !pattern.isRead(outer, item)) return;
  const EntryPlace place = arguments.index.locate(pattern, outer, item);
  const Destination destination = destinationOf(arguments, place);
  const int position = atomicFetchAdd(&map.buckets[destination.bucket].end, 1);
  if (arguments.pass == EntryMapArguments::kCount) return;
  map.sources[position] = item;
  map.targets[position] = static_cast<std::uint16_t>(destination.target | (place.conjugated ? kConjugateTarget : 0));
}

}  // namespace

Kernel<EntryMapArguments> entryMapKernel() { return kernelOf<EntryMapArguments, mapEntries>(kItemThreads); }

}  // namespace cufactor::gpu
