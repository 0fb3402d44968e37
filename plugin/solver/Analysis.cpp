#include "solver/Analysis.h"

#include <cufactor/Error.h>

#include "cuda/Device.h"
#include "cuda/Tuning.h"
#include "host/HostExecutor.h"
#include "solver/CostModel.h"
#include "solver/MixedExecutor.h"

namespace cufactor {

Analysis::Analysis(const Pattern& pattern, const SparseView& source, Settings settings, CholmodCommon& cholmod,
                   const ProgressCallback* progress)
    : m_settings(std::move(settings)), m_orderingSettings(cholmod.orderingSettings()) {
  const Choice choice = choose(pattern, options(), m_settings.request, cholmod, progress);
  m_backend = choice.backend;
  m_nonZeros = choice.tree.nonZeros;
  m_flops = choice.tree.flops;
  const bool mixed = options().precision == Precision::Mixed && pattern.size() > 0 &&
                     (scalar() == ScalarType::Double || scalar() == ScalarType::ComplexDouble);
  planWithRetreat([&] {
    const bool onGpu = m_backend == Backend::Cuda;
    m_symbolic = symbolicFactor(choice.tree, onGpu ? gpu::kCudaMergePolicy : kHostMergePolicy);
    if (!mixed) return makeExecutor(scalar(), &pattern, source, 0);
    const auto make = [this](ScalarType type, const Pattern& bound, std::size_t heldBytes) {
      SparseView valuesOnDevice;
      valuesOnDevice.onDevice = true;
      return makeExecutor(type, &bound, valuesOnDevice, heldBytes);
    };
    return makeMixedExecutor(scalar(), pattern, make, onGpu ? gpu::makeWorkspace(options()) : makeHostWorkspace());
  });
}

Analysis::Analysis(SymbolicFactor symbolic, double nonZeros, double flops, Settings settings)
    : m_settings(std::move(settings)),
      m_backend(options().backend),
      m_nonZeros(nonZeros),
      m_flops(flops),
      m_symbolic(std::move(symbolic)) {
  if (m_backend == Backend::Auto) {
    m_backend =
        nonZeros > cost::kFewFactorEntries && gpu::whyUnusable(options()).empty() ? Backend::Cuda : Backend::Host;
  }
  planWithRetreat([&] { return makeExecutor(scalar(), nullptr, {}, 0); });
}

template <class Plan>
void Analysis::planWithRetreat(const Plan& plan) {
  if (m_backend == Backend::Cuda) {
    m_settings.options = gpu::onCurrentDevice(options());
    try {
      m_executor = plan();
      return;
    } catch (const OutOfMemory&) {
      if (options().backend == Backend::Cuda) throw;
      m_backend = Backend::Host;
    }
  }
  m_executor = plan();
}

std::unique_ptr<Executor> Analysis::makeExecutor(ScalarType scalar, const Pattern* pattern, const SparseView& source,
                                                 std::size_t heldBytes) const {
  if (m_backend == Backend::Cuda && m_symbolic.size() > 0) {
    Options rest = options();
    if (rest.deviceMemoryLimit > 0) rest.deviceMemoryLimit -= std::min(heldBytes, rest.deviceMemoryLimit - 1);
    return gpu::makeExecutor({scalar, m_symbolic, members(), pattern, source}, rest);
  }
  std::unique_ptr<Executor> executor = makeHostExecutor(scalar, m_symbolic, members());
  if (pattern != nullptr) executor->bind(*pattern, source);
  return executor;
}

}  // namespace cufactor
