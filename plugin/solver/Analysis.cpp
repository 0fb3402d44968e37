#include "solver/Analysis.h"

#include <cufactor/Error.h>

#include "cuda/Device.h"
#include "cuda/Tuning.h"
#include "host/HostExecutor.h"
#include "solver/CostModel.h"
#include "solver/MixedExecutor.h"

namespace cufactor {
namespace {

/// The parts of a solver in mixed precision each grow on their own, so each gets a fixed part of the memory limit.
Options withPartOfLimit(Options options, std::size_t parts) {
  if (options.deviceMemoryLimit > 0)
    options.deviceMemoryLimit = std::max<std::size_t>(options.deviceMemoryLimit / parts, 1);
  return options;
}

}  // namespace

Analysis::Analysis(const Pattern& pattern, const SparseView& source, Settings settings, CholmodCommon& cholmod,
                   const ProgressCallback* progress)
    : m_settings(std::move(settings)), m_orderingSettings(cholmod.orderingSettings()) {
  const Choice choice = choose(pattern, options(), m_settings.request, cholmod, progress);
  m_backend = choice.backend;
  const bool mixed = options().precision == Precision::Mixed && pattern.size() > 0 &&
                     (scalar() == ScalarType::Double || scalar() == ScalarType::ComplexDouble);
  planWithRetreat([&] {
    const bool onGpu = m_backend == Backend::Cuda;
    m_symbolic = symbolicFactor(choice.tree, onGpu ? gpu::kCudaMergePolicy : kHostMergePolicy);
    if (!mixed) return makeExecutor(scalar(), &pattern, source, options());
    const auto make = [this](ScalarType type, const Pattern& bound) {
      SparseView valuesOnDevice;
      valuesOnDevice.onDevice = true;
      return makeExecutor(type, &bound, valuesOnDevice, withPartOfLimit(options(), type == scalar() ? 2 : 4));
    };
    return makeMixedExecutor(scalar(), pattern, make,
                             onGpu ? gpu::makeWorkspace(withPartOfLimit(options(), 4)) : makeHostWorkspace());
  });
}

Analysis::Analysis(SymbolicFactor symbolic, Settings settings)
    : m_settings(std::move(settings)), m_backend(options().backend), m_symbolic(std::move(symbolic)) {
  if (m_backend == Backend::Auto) {
    m_backend = m_symbolic.nonZeros > cost::kFewFactorEntries && gpu::whyUnusable(options()).empty() ? Backend::Cuda
                                                                                                     : Backend::Host;
  }
  planWithRetreat([&] { return makeExecutor(scalar(), nullptr, {}, options()); });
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
                                                 const Options& limits) const {
  if (m_backend == Backend::Cuda && m_symbolic.size() > 0) {
    return gpu::makeExecutor({scalar, m_symbolic, members(), pattern, source}, limits);
  }
  std::unique_ptr<Executor> executor = makeHostExecutor(scalar, m_symbolic, members());
  if (pattern != nullptr) executor->bind(*pattern, source);
  return executor;
}

}  // namespace cufactor
