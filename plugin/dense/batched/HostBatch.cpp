#include "dense/batched/Decompose.h"
#include "dense/batched/Tuning.h"
#include "support/Parallel.h"

namespace cufactor::dense {
namespace {

template <class Scalar, int MaxLong, int MaxShort>
SvdStatus decomposeOne(const Batch& batch, int matrix) {
  return smallSvd<MaxLong, MaxShort>(batch.operands<Scalar>(matrix));
}

}  // namespace

void decomposeOnHost(const Batch& batch, SvdStatus* statuses) {
  const auto decompose = withSizeClass(batch, [](auto size) {
    using Size = decltype(size);
    return &decomposeOne<typename Size::Scalar, Size::kMaxLong, Size::kMaxShort>;
  });
  // A flop counts as a fraction of a step, since they run several at a time.
  const int grain = grainFor(batch.count, static_cast<Index>(batch.count * svdFlops(batch) / 8));
  parallelFor(batch.count, grain, [&](int matrix) { statuses[matrix] = decompose(batch, matrix); });
}

}  // namespace cufactor::dense
