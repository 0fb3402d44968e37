// A symbolic factor, and the executor that holds its values.
#pragma once

#include <memory>
#include <vector>

#include "solver/Choice.h"
#include "symbolic/Executor.h"
#include "symbolic/SymbolicFactor.h"

namespace cufactor {

class Analysis {
 public:
  /// What an analysis is made with. `options` come from resolveOptions.
  struct Settings {
    ScalarType scalar;
    Options options;
    Request request;
  };

  /// `source` is the view that the pattern was read from. The pattern is bound to the executor on return.
  Analysis(const Pattern& pattern, const SparseView& source, Settings settings, CholmodCommon& cholmod,
           const ProgressCallback* progress);
  /// For a factor that will be written to the executor.
  Analysis(SymbolicFactor symbolic, Settings settings);

  /// `Cuda` or `Host`.
  Backend backend() const { return m_backend; }
  ScalarType scalar() const { return m_settings.scalar; }
  const Options& options() const { return m_settings.options; }
  int members() const { return m_settings.request.members; }
  const SymbolicFactor& symbolic() const { return m_symbolic; }
  Executor& executor() const { return *m_executor; }
  bool runsOn(Backend requested) const { return requested == Backend::Auto || requested == m_backend; }
  bool answers(const Request& request, const CholmodCommon& cholmod) const {
    return request == m_settings.request && cholmod.orderingSettings() == m_orderingSettings;
  }

 private:
  /// Calls `plan()`, which makes the executor, and again for the host if the GPU was only a choice and is too small.
  template <class Plan>
  void planWithRetreat(const Plan& plan);
  std::unique_ptr<Executor> makeExecutor(ScalarType scalar, const Pattern* pattern, const SparseView& source,
                                         const Options& limits) const;

  Settings m_settings;
  Backend m_backend = Backend::Host;
  std::vector<double> m_orderingSettings;
  SymbolicFactor m_symbolic;
  std::unique_ptr<Executor> m_executor;
};

}  // namespace cufactor
