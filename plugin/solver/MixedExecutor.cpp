#include "solver/MixedExecutor.h"

#include <cufactor/Error.h>

#include <mutex>

#include "solver/Condition.h"
#include "solver/SolutionRefiner.h"
#include "support/Parallel.h"

namespace cufactor {
namespace {

class MixedExecutor final : public Executor {
 public:
  MixedExecutor(ScalarType scalar, const Pattern& pattern, MakeExecutor make, std::unique_ptr<Workspace> workspace)
      : m_scalar(scalar), m_make(std::move(make)), m_refiner(scalar, std::move(workspace)), m_pattern(&pattern) {
    m_refiner.bind(pattern);
    m_single = m_make(scalar == ScalarType::Double ? ScalarType::Float : ScalarType::ComplexFloat, pattern);
  }

  void bind(const Pattern& pattern, const SparseView& /*source*/) override {
    m_double.reset();
    m_refiner.bind(pattern);
    m_single->bind(pattern, m_refiner.values());
    m_pattern = &pattern;
  }

  FactorOutcome factorize(const SparseView& matrix, const FactorSettings& settings) override {
    if (!matrix.onDevice && !m_pattern->matches(matrix)) return {FactorOutcome::kOtherPattern};
    m_settings = {settings.shift, settings.diagonalScale};
    m_hasDouble = false;
    const FactorSettings rounded = m_refiner.takeValues(matrix, settings);
    SparseView view = matrix.onDevice ? matrix : m_refiner.roundedValues();
    view.values = m_refiner.roundedValues().values;
    FactorOutcome outcome = m_single->factorize(view, rounded);
    if (outcome.kind == FactorOutcome::kOtherPattern) return outcome;
    return outcome.kind == FactorOutcome::kFactored && converges() ? outcome : factorizeInDouble(settings);
  }

  void solve(const SolveView& operands) const override {
    if (operands.sweeps != Sweeps::Both) return inDouble().solve(operands);
    exclusively([&] {
      const auto scalarBytes = static_cast<std::int64_t>(bytesOf(m_scalar));
      forEachPass(operands, m_refiner.reserve(operands.cols), scalarBytes, [&](const SolveView& pass) {
        if (m_hasDouble || !m_refiner.solve(*m_single, pass)) inDouble().solve(pass);
      });
    });
  }

  void writeFactor(const void* /*values*/) override { throw Error("a factor in mixed precision needs its matrix"); }
  Array<double> diagonal() const override { return inDouble().diagonal(); }
  void readFactor(const FactorEntries& entries) const override { inDouble().readFactor(entries); }
  void readKept(const DenseView& target) const override { inDouble().readKept(target); }
  void readInverse(const EntryQuery& query) const override { inDouble().readInverse(query); }

  MemoryUse memoryUse() const override {
    const std::lock_guard lock(m_mutex);
    MemoryUse use = m_single->memoryUse();
    use.peakDeviceBytes += m_refiner.peakDeviceBytes() + (m_double ? m_double->memoryUse().peakDeviceBytes : 0);
    use.singlePrecision = !m_hasDouble;
    return use;
  }

 private:
  template <class Work>
  void exclusively(const Work& work) const {
    const std::lock_guard lock(m_mutex);
    threads::isolated(work);
  }

  /// Refinement from a random start converges only if the matrix is positive definite and not too ill-conditioned.
  bool converges() {
    const int size = m_pattern->size();
    Array<double> x(size * (bytesOf(m_scalar) / sizeof(double)));
    parallelFor(sizeOf(x), kParallelGrain, [&](int k) { x[k] = startingEntry(k); });
    return m_refiner.solve(*m_single, {x.data(), x.data(), size, size, size, 1, false});
  }

  FactorOutcome factorizeInDouble(const FactorSettings& settings) const {
    if (!m_double) m_double = m_make(m_scalar, *m_pattern);
    FactorOutcome outcome = m_double->factorize(m_refiner.values(), settings);
    m_hasDouble = outcome.kind == FactorOutcome::kFactored;
    return outcome;
  }

  const Executor& inDouble() const {
    exclusively([&] {
      if (!m_hasDouble && factorizeInDouble(m_settings).kind != FactorOutcome::kFactored) {
        throw Error("the matrix, which passed in single precision, is not positive definite in double");
      }
    });
    return *m_double;
  }

  ScalarType m_scalar;
  MakeExecutor m_make;
  mutable std::recursive_mutex m_mutex;
  mutable SolutionRefiner m_refiner;
  const Pattern* m_pattern;
  FactorSettings m_settings;
  std::unique_ptr<Executor> m_single;
  mutable std::unique_ptr<Executor> m_double;
  mutable bool m_hasDouble = false;  ///< Whether that holds the factor of the current values.
};

}  // namespace

std::unique_ptr<Executor> makeMixedExecutor(ScalarType scalar, const Pattern& pattern, MakeExecutor make,
                                            std::unique_ptr<Workspace> workspace) {
  return std::make_unique<MixedExecutor>(scalar, pattern, std::move(make), std::move(workspace));
}

}  // namespace cufactor
