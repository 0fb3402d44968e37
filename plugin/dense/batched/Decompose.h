// The two ways to decompose a batch, all of whose memory is on that side.
#pragma once

#include "cuda/Runtime.h"
#include "dense/batched/Batch.h"

namespace cufactor::dense {

/// With the threads of the caller's arena.
void decomposeOnHost(const Batch& batch, SvdStatus* statuses);

/// Enqueues one launch on the current device. A matrix that fails raises `anyFailed` to 1.
void decomposeOnDevice(const Batch& batch, SvdStatus* statuses, int* anyFailed, gpu::Stream stream);

}  // namespace cufactor::dense
