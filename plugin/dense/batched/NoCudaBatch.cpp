// The batched kernels of a build without CUDA.
#include <cufactor/Error.h>

#include "dense/batched/Decompose.h"

namespace cufactor::dense {

void decomposeOnDevice(const Batch& /*batch*/, SvdStatus* /*statuses*/, int* /*anyFailed*/, gpu::Stream /*stream*/) {
  throw Error(gpu::runtime::whyUnusable(-1));
}

}  // namespace cufactor::dense
