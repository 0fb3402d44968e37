#include "host/HostExecutor.h"

#include <limits>
#include <mutex>
#include <optional>

#include "host/Factorization.h"
#include "host/Inversion.h"
#include "host/Substitution.h"
#include "symbolic/EntryQuery.h"

namespace cufactor {
namespace {

/// More right-hand sides a pass would only take more memory.
constexpr int kColumnsPerPass = 32;

template <class Scalar>
class HostExecutor final : public Executor {
 public:
  HostExecutor(const SymbolicFactor& symbolic, int members)
      : m_symbolic(symbolic),
        m_factorJobs(
            symbolic.tree, [&](int index) { return factorCost(symbolic.fronts[index]); }, 8 * kParallelGrain),
        m_solveJobs(
            symbolic.tree,
            [&](int index) { return 50 + (symbolic.fronts[index].pivots + 4.0) * symbolic.fronts[index].height(); },
            4 * kParallelGrain) {
    m_factors.reserve(members);
    m_factors.emplace_back(symbolic);
    requireHostMemory(memoryUse().storedEntries * sizeof(Scalar) * members);
    while (sizeOf(m_factors) < members) m_factors.emplace_back(symbolic);
    m_kept.resize(static_cast<std::size_t>(symbolic.keptColumns) * symbolic.keptColumns);
  }

  void bind(const Pattern& pattern, const SparseView& /*source*/) override {
    m_entries = HostEntryMap(m_symbolic, pattern);
    m_pattern = &pattern;
  }

  FactorOutcome factorize(const SparseView& matrix, const FactorSettings& settings) override {
    if (matrix.offsets != nullptr && !m_pattern->matches(matrix)) return {FactorOutcome::kOtherPattern};
    m_inverse.reset();
    const SerialBlas serial;
    ProgressMeter meter(settings.progress, Progress::Factorization, m_factorJobs.totalCost() * sizeOf(m_factors));
    Array<int> badColumns(m_factors.size());
    parallelJobs(sizeOf(m_factors), true, [&](int member) {
      const Scalar* values = static_cast<const Scalar*>(matrix.values) + member * settings.valueStride;
      HostFactorization<Scalar> factorization(
          m_factors[member], {m_entries, values, m_pattern->entries().duplicates, settings, m_kept.data()});
      badColumns[member] = factorization.run(m_factorJobs, meter);
    });
    if (std::ranges::max(badColumns) < 0) return {FactorOutcome::kFactored};
    return {FactorOutcome::kBadPivot, std::move(badColumns)};
  }

  void solve(const SolveView& operands) const override {
    const SerialBlas serial;
    if (m_factors.size() == 1) {
      return forEachPass(operands, kColumnsPerPass, sizeof(Scalar),
                         [&](const SolveView& pass) { HostSubstitution<Scalar>(m_factors[0], pass).run(m_solveJobs); });
    }
    parallelJobs(sizeOf(m_factors), true, [&](int member) {
      HostSubstitution<Scalar>(m_factors[member], columnsOf(operands, member, 1, sizeof(Scalar))).run(m_solveJobs);
    });
  }

  Array<double> diagonal() const override {
    Array<double> diagonal;
    diagonal.reserve(m_factors.size() * m_symbolic.size());
    for (const HostFactor<Scalar>& factor : m_factors) {
      for (int column = 0; column < m_symbolic.size(); ++column) {
        const int front = m_symbolic.frontOfColumn[column];
        const int pivot = column - m_symbolic.fronts[front].firstPivot;
        diagonal.push_back(std::real(factor.panel(front)(pivot, pivot)));
      }
    }
    return diagonal;
  }

  void readFactor(const FactorEntries& entries) const override {
    forEachColumn([&](const Scalar* column, int count, std::int64_t first) {
      std::copy_n(column, count, static_cast<Scalar*>(entries.values) + first);
    });
  }

  void writeFactor(const void* values) override {
    forEachColumn([&](Scalar* column, int count, std::int64_t first) {
      std::copy_n(static_cast<const Scalar*>(values) + first, count, column);
    });
  }

  void readKept(const DenseView& target) const override {
    const std::int64_t size = m_symbolic.keptColumns;
    for (int column = 0; column < size; ++column) {
      std::copy_n(m_kept.data() + column * size, size, static_cast<Scalar*>(target.data) + column * target.stride);
    }
  }

  void readInverse(const EntryQuery& query) const override {
    const std::shared_ptr<const HostFactor<Scalar>> inverse = selectedInverse();
    parallelFor(static_cast<int>(query.count), kParallelGrain / 16, [&](int entry) {
      const EntryPlace place = locate(query, entry, m_symbolic.size(), m_symbolic.index());
      const Scalar value = place.row < 0 ? std::numeric_limits<RealOf<Scalar>>::quiet_NaN()
                                         : inverse->panel(place.front)(place.row, place.column);
      static_cast<Scalar*>(query.values)[entry] = place.row == place.column ? Scalar(std::real(value))
                                                  : place.conjugated        ? conjugate(value)
                                                                            : value;
    });
  }

  MemoryUse memoryUse() const override { return {m_factors[0].storedEntries(), 0, 0, false}; }

 private:
  template <class Visit>
  void forEachColumn(const Visit& visit) const {
    m_symbolic.forEachColumn([&](int front, int pivot, std::int64_t first) {
      visit(&m_factors[0].panel(front)(pivot, pivot), m_symbolic.fronts[front].height() - pivot, first);
    });
  }

  /// No lock is held over the work, since a thread that waits in TBB may take up another of the user's tasks.
  std::shared_ptr<const HostFactor<Scalar>> selectedInverse() const {
    if (const std::lock_guard lock(m_mutex); m_inverse) return m_inverse;
    auto inverse = std::make_shared<HostFactor<Scalar>>(m_symbolic);
    const SerialBlas serial;
    HostInversion<Scalar>(m_factors[0], *inverse).run(m_factorJobs);
    const std::lock_guard lock(m_mutex);
    return m_inverse = std::move(inverse);
  }

  const SymbolicFactor& m_symbolic;
  TreeTraversal m_factorJobs;
  TreeTraversal m_solveJobs;
  std::vector<HostFactor<Scalar>> m_factors;  ///< One for each member of a batch.
  Array<Scalar> m_kept;
  HostEntryMap m_entries;
  const Pattern* m_pattern = nullptr;
  mutable std::mutex m_mutex;
  mutable std::shared_ptr<const HostFactor<Scalar>> m_inverse;  ///< Of the current factor, once it was asked for.
};

}  // namespace

std::unique_ptr<Executor> makeHostExecutor(ScalarType scalar, const SymbolicFactor& symbolic, int members) {
  return withScalar(scalar, [&](auto zero) -> std::unique_ptr<Executor> {
    return std::make_unique<HostExecutor<decltype(zero)>>(symbolic, members);
  });
}

}  // namespace cufactor
