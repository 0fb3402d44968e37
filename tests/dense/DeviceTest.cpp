#include "cuda/Context.h"
#include "support/Backends.h"

namespace cufactor::test {
namespace {

using GpuDense = GpuTest;

TEST_F(GpuDense, HasADevice) { EXPECT_GT(gpu::runtime::limits().multiprocessors, 0); }

}  // namespace
}  // namespace cufactor::test
