// From a pattern to an executor: chooses the ordering and the back end.
#pragma once

#include <cufactor/Options.h>

#include <memory>
#include <vector>

#include "ordering/CholmodOrdering.h"
#include "symbolic/Executor.h"
#include "symbolic/SymbolicFactor.h"

namespace cufactor {

/// The options with CUFACTOR_BACKEND applied, and `Cuda` for device input unless the host is forced. They name their
/// device if the call needs one, and throw if that is not usable.
Options resolveOptions(Options options, bool deviceInput);

class Analysis {
 public:
  /// `options` come from resolveOptions, and `source` is the view that the pattern was read from. The pattern is bound
  /// to the executor on return.
  Analysis(const Pattern& pattern, const SparseView& source, ScalarType scalar, const Options& options,
           CholmodCommon& cholmod);

  /// `Cuda` or `Host`.
  Backend backend() const { return m_backend; }
  const Options& options() const { return m_options; }
  const SymbolicFactor& symbolic() const { return m_symbolic; }
  Executor& executor() const { return *m_executor; }
  double nonZeros() const { return m_nonZeros; }
  double flops() const { return m_flops; }
  bool runsOn(Backend requested) const { return requested == Backend::Auto || requested == m_backend; }
  bool wasOrderedBy(const CholmodCommon& cholmod) const { return cholmod.orderingSettings() == m_orderingSettings; }

 private:
  Options m_options;
  Backend m_backend = Backend::Host;
  std::vector<double> m_orderingSettings;
  double m_nonZeros = 0;
  double m_flops = 0;
  SymbolicFactor m_symbolic;
  std::unique_ptr<Executor> m_executor;
};

}  // namespace cufactor
