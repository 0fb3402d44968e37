// The size classes and thresholds of BatchedSVD. Measurements are from an H200, for random floats with U and V.
#pragma once

#include <cstddef>

#include "dense/batched/Batch.h"

namespace cufactor::dense {

/// The arguments of one instance of smallSvd. The host always has one lane.
template <class Entry, int MaxLong, int MaxShort, int Lanes>
struct SizeClass {
  using Scalar = Entry;
  static constexpr int kMaxLong = MaxLong;
  static constexpr int kMaxShort = MaxShort;
  static constexpr int kLanes = Lanes;
};

/// Calls `work` with the smallest class that holds the batch. More lanes exchange more, and fewer need more registers.
/// In milliseconds, with half the lanes, with these and with twice as many:
///
///   2,000,000 of  4 by 4       -   0.29   0.33    (0.62 without the stage in shared memory)
///     500,000 of  8 by 8    0.58   0.60      -    (in double 1.41 and 1.26)
///     500,000 of 32 by 4    0.44   0.29   0.38    (7.4 in the largest class)
///     100,000 of 16 by 16   1.28   1.07   1.58
///      20,000 of 32 by 32      -   2.03   2.91
///
/// Larger scalars get more lanes where A and V would otherwise take over 128 registers.
template <class Work>
auto withSizeClass(const Batch& batch, const Work& work) {
  return withScalar(batch.scalar, [&](auto zero) {
    using Scalar = decltype(zero);
    const int side = batch.longSide();
    if (side <= 4) return work(SizeClass<Scalar, 4, 4, 1>());
    if (side <= 8) return work(SizeClass<Scalar, 8, 8, 4>());
    if (batch.mostVectors() <= 4) return work(SizeClass<Scalar, 32, 4, 4>());
    if (side <= 16) return work(SizeClass<Scalar, 16, 16, sizeof(Scalar) <= 8 ? 8 : 16>());
    return work(SizeClass<Scalar, 32, 32, sizeof(Scalar) == 4 ? 16 : 32>());
  });
}

/// The staged matrices of this many threads fit the 48 KB that any kernel may have, in complex double too.
constexpr int kBatchThreads = 64;

/// Of one real decomposition with U and V: some seven sweeps over all pairs of columns, and a little for any size.
inline double svdFlops(const Batch& batch) {
  return 60.0 * batch.longSide() * batch.mostVectors() * batch.mostVectors() + 200;
}

/// This bounds the time of a launch, for cards that drive a display. It is 32,000 matrices of 32 by 32.
constexpr double kLaunchFlops = 64e9;
/// The most that is copied to the other side at a time, which bounds the device memory for host matrices.
constexpr std::size_t kRoundBytes = std::size_t{128} << 20;

}  // namespace cufactor::dense
