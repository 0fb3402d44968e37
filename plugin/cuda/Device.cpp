#include "cuda/Device.h"

#include <cufactor/Error.h>

#include <algorithm>

#include "cuda/Context.h"
#include "cuda/CudaExecutor.h"
#include "cuda/Tuning.h"

namespace cufactor::gpu {

std::unique_ptr<Executor> makeExecutor(const Job& job, const Options& options) {
  const Scope scope(options.device, "cufactor plan");
  const Target target = chooseTarget(job.scalar, job.members);
  const auto within = [&](std::size_t byteBudget) {
    auto executor = std::make_unique<CudaExecutor>(job.scalar, job.symbolic, target, options, job.members, byteBudget);
    if (job.pattern != nullptr) executor->bind(*job.pattern, job.source);
    return executor;
  };
  try {
    return within(std::numeric_limits<std::size_t>::max());
  } catch (const OutOfMemory&) {
    auto available = static_cast<std::size_t>((1 - kFreeMemoryMargin) * static_cast<double>(runtime::freeBytes()));
    available -= std::min(available, 3 * runtime::kAllocationGranule);
    if (options.deviceMemoryLimit > 0) available = std::min(available, options.deviceMemoryLimit);
    const std::size_t forBinding = job.pattern == nullptr ? 0 : bindingBytes(*job.pattern, job.scalar);
    if (forBinding > available) throw;
    return within(available - forBinding);
  }
}

}  // namespace cufactor::gpu
