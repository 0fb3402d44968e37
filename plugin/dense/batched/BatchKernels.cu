// Runs smallSvd over a batch: a kernel for each size class.
#include "cuda/kernels/Primitives.cuh"
#include "dense/batched/Decompose.h"
#include "dense/batched/Tuning.h"

namespace cufactor::dense {
namespace {

constexpr int kWarpLanes = 32;

struct BatchArguments {
  Batch batch;
  SvdStatus* statuses;
  int* anyFailed;
};

/// A warp's matrices in shared memory, one for each lane. Lanes that went to global memory themselves would each touch
/// another sector with every entry.
template <class Entry, int Rows, int Cols>
struct Stage {
  static constexpr int kPitch = Rows * Cols + 1;  ///< Odd, so that the lanes' matrices start in different banks.

  Entry entries[kWarpLanes * kPitch];

  CUFACTOR_DEVICE Entry* own() { return entries + detail::warp::lane() * kPitch; }

  /// Copies from or to `count` matrices of a strip, with consecutive lanes on consecutive entries.
  template <bool Inward>
  CUFACTOR_DEVICE void exchange(const Strip& strip, int first, int count) {
    Entry* const global = strip.at<Entry>(first);
    const int total = count * strip.rows * strip.cols;
    const int rowsInverse = inverseOf(strip.rows);
    const int colsInverse = inverseOf(strip.cols);
    CUFACTOR_IN_REGISTERS
    for (int turn = 0; turn < Rows * Cols; ++turn) {
      const int index = turn * kWarpLanes + detail::warp::lane();
      const int column = index * rowsInverse >> kFractionBits;
      const int matrix = column * colsInverse >> kFractionBits;
      if (index >= total) continue;
      Entry* const near = entries + (index + column * (Rows - strip.rows) + matrix * (kPitch - Rows * strip.cols));
      Entry* const far = global + (index + column * (strip.stride - strip.rows));
      detail::small::write(Inward ? near : far, detail::small::read(Inward ? far : near));
    }
  }

 private:
  static constexpr int kFractionBits = 16;
  static_assert(kWarpLanes * Rows * Cols * Rows < 1 << kFractionBits, "the quotients would not be exact");

  /// In fixed point and rounded up, to divide by multiplying.
  static CUFACTOR_DEVICE int inverseOf(int divisor) {
    int inverse = 0;
    CUFACTOR_IN_REGISTERS
    for (int known = 1; known <= Rows; ++known) inverse = divisor == known ? (1 << kFractionBits) / known + 1 : inverse;
    return inverse;
  }
};

template <class Scalar, int Side>
struct WarpStages {
  Stage<Scalar, Side, Side> aThenU;
  Stage<Scalar, Side, Side> v;
  Stage<SvdReal<Scalar>, Side, 1> values;
};

/// A matrix for each thread. The warp has `count` of them, from `first` on.
template <class Scalar, int Side>
CUFACTOR_DEVICE SvdStatus decomposeStaged(const Batch& batch, int first, int count) {
  auto& stages = static_cast<WarpStages<Scalar, Side>*>(gpu::sharedMemory())[gpu::threadIndex() / kWarpLanes];
  stages.aThenU.template exchange<true>(batch.a, first, count);
  gpu::syncWarp();
  SvdStatus status = SvdStatus::Success;
  if (detail::warp::lane() < count) {
    Scalar* const u = batch.u.data == nullptr ? nullptr : stages.aThenU.own();
    Scalar* const v = batch.v.data == nullptr ? nullptr : stages.v.own();
    status = smallSvd<Side, Side>(SvdOperands<Scalar>{batch.a.rows, batch.a.cols, stages.aThenU.own(), Side,
                                                      stages.values.own(), u, Side, v, Side,
                                                      batch.mostVectors() > batch.shortSide()});
  }
  gpu::syncWarp();
  stages.values.template exchange<false>(batch.values, first, count);
  if (batch.u.data != nullptr) stages.aThenU.template exchange<false>(batch.u, first, count);
  if (batch.v.data != nullptr) stages.v.template exchange<false>(batch.v, first, count);
  return status;
}

template <class Size>
CUFACTOR_KERNEL(kBatchThreads, 1)
void decomposeBatch(CUFACTOR_ARGUMENTS BatchArguments arguments) {
  using Scalar = typename Size::Scalar;
  const Batch& batch = arguments.batch;
  const int matrix = gpu::blockIndex() * (kBatchThreads / Size::kLanes) + gpu::threadIndex() / Size::kLanes;
  const bool present = matrix < batch.count;
  SvdStatus status;
  if constexpr (Size::kLanes == 1) {
    const int first = matrix - detail::warp::lane();
    if (first >= batch.count) return;
    status = decomposeStaged<Scalar, Size::kMaxLong>(batch, first, lesser(batch.count - first, kWarpLanes));
  } else {
    status = smallSvd<Size::kMaxLong, Size::kMaxShort, Size::kLanes>(present ? batch.operands<Scalar>(matrix)
                                                                             : SvdOperands<Scalar>{});
  }
  if (!present || gpu::threadIndex() % Size::kLanes != 0) return;
  arguments.statuses[matrix] = status;
  if (status != SvdStatus::Success) gpu::atomicRaise(arguments.anyFailed, 1);
}

}  // namespace

void decomposeOnDevice(const Batch& batch, SvdStatus* statuses, int* anyFailed, gpu::Stream stream) {
  const BatchArguments arguments{batch, statuses, anyFailed};
  withSizeClass(batch, [&](auto size) {
    using Size = decltype(size);
    int sharedBytes = 0;
    if constexpr (Size::kLanes == 1) {
      sharedBytes = sizeof(WarpStages<typename Size::Scalar, Size::kMaxLong>) * (kBatchThreads / kWarpLanes);
    }
    gpu::runtime::launch(gpu::kernelOf<BatchArguments, decomposeBatch<Size>>(kBatchThreads),
                         divideUp(batch.count, kBatchThreads / Size::kLanes), sharedBytes, &arguments, stream);
  });
}

}  // namespace cufactor::dense
