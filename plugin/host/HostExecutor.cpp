#include "host/HostExecutor.h"

#include "host/Factorization.h"
#include "host/Substitution.h"

namespace cufactor {
namespace {

/// More right-hand sides a pass would only take more memory.
constexpr int kColumnsPerPass = 32;

template <class Scalar>
class HostExecutor final : public Executor {
 public:
  explicit HostExecutor(const SymbolicFactor& symbolic)
      : m_factor(symbolic),
        m_factorJobs(
            symbolic.tree,
            [&](int index) {
              const double height = symbolic.fronts[index].height();
              return 200 + height * height * (1 + symbolic.fronts[index].pivots / 16.0);
            },
            8 * kParallelGrain),
        m_solveJobs(
            symbolic.tree,
            [&](int index) { return 50 + (symbolic.fronts[index].pivots + 4.0) * symbolic.fronts[index].height(); },
            4 * kParallelGrain) {}

  void bind(const Pattern& pattern, const SparseView& /*source*/) override {
    m_entries = HostEntryMap(m_factor.symbolic(), pattern);
    m_pattern = &pattern;
  }

  FactorOutcome factorize(const SparseView& matrix, double shift) override {
    if (!m_pattern->matches(matrix)) return {FactorOutcome::kOtherPattern};
    const SerialBlas serial;
    const auto* values = static_cast<const Scalar*>(matrix.values);
    return HostFactorization<Scalar>(
               m_factor, {m_entries, values, m_pattern->entries().duplicates, static_cast<RealOf<Scalar>>(shift)})
        .run(m_factorJobs);
  }

  void solve(const SolveView& operands) const override {
    const SerialBlas serial;
    forEachPass(operands, kColumnsPerPass, sizeof(Scalar),
                [&](const SolveView& pass) { HostSubstitution<Scalar>(m_factor, pass).run(m_solveJobs); });
  }

  Array<double> diagonal() const override {
    const SymbolicFactor& symbolic = m_factor.symbolic();
    Array<double> diagonal(symbolic.size());
    for (int column = 0; column < symbolic.size(); ++column) {
      const int front = symbolic.frontOfColumn[column];
      const int pivot = column - symbolic.fronts[front].firstPivot;
      diagonal[column] = std::real(m_factor.panel(front)(pivot, pivot));
    }
    return diagonal;
  }

  MemoryUse memoryUse() const override { return {m_factor.storedEntries(), 0, 0}; }

 private:
  HostFactor<Scalar> m_factor;
  TreeTraversal m_factorJobs;
  TreeTraversal m_solveJobs;
  HostEntryMap m_entries;
  const Pattern* m_pattern = nullptr;
};

}  // namespace

std::unique_ptr<Executor> makeHostExecutor(ScalarType scalar, const SymbolicFactor& symbolic) {
  return withScalar(scalar, [&](auto zero) -> std::unique_ptr<Executor> {
    return std::make_unique<HostExecutor<decltype(zero)>>(symbolic);
  });
}

}  // namespace cufactor
