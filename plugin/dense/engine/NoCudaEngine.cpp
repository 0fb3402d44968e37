// The CUDA engine of a build without CUDA.
#include <cufactor/Error.h>

#include "cuda/DeviceAccess.h"
#include "dense/engine/Engine.h"

namespace cufactor::dense {

std::unique_ptr<Engine> makeCudaEngine(ScalarType /*scalar*/, const Options& options) {
  throw Error(gpu::whyUnusable(options));
}

}  // namespace cufactor::dense
