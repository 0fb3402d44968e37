// A kernel that is never launched. It is built for the same cards as the others, so it loads where they do.
#include "cuda/Runtime.h"

namespace cufactor::gpu {
namespace {

__global__ void probe() {}

}  // namespace

KernelHandle probeKernel() { return {reinterpret_cast<const void*>(probe), 1}; }

}  // namespace cufactor::gpu
