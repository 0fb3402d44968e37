// The sparse solver's CUDA back end in a build without CUDA.
#include <cufactor/Error.h>

#include "cuda/Device.h"

namespace cufactor::gpu {

std::unique_ptr<Executor> makeExecutor(const Job& /*job*/, const Options& options) {
  throw Error(whyUnusable(options));
}

std::unique_ptr<Workspace> makeWorkspace(const Options& options) { throw Error(whyUnusable(options)); }

}  // namespace cufactor::gpu
