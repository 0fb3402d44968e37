// The compiled core behind the sparse solvers, whose headers document the members.
#pragma once

#include <cholmod.h>
#include <cufactor/Options.h>
#include <cufactor/detail/Export.h>
#include <cufactor/detail/Views.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace cufactor::detail {

enum class Status { Success, NumericalIssue, InvalidInput };

class SolverState;

/// The state is made on first use, so that a new or moved-from solver holds nothing.
class CUFACTOR_EXPORT Solver {
 public:
  Solver(ScalarType scalar, bool wideIndices, const Options& options) noexcept;
  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  void analyzePattern(const SparseView& matrix);
  void factorize(const SparseView& matrix);
  void compute(const SparseView& matrix);
  void setShift(double offset, double scale);
  void setPermutation(std::vector<std::int64_t> positions);
  void setKeptUnknowns(std::vector<std::int64_t> unknowns);
  void setProgressCallback(ProgressCallback callback);
  cholmod_common& cholmod();

  /// Throws unless right-hand sides of that height can be solved for.
  void checkSolvable(std::int64_t rows) const;
  void solve(const SolveView& operands) const;
  /// One for each member of a batch.
  std::vector<double> logDeterminants() const;
  double rcond() const;

  /// These throw without a good factor; the first, without an analysis.
  const int* positions() const;
  std::int64_t factorEntries() const;
  void readFactor(const FactorEntries& entries) const;
  std::int64_t keptUnknowns() const noexcept;
  void readKept(const DenseView& target) const;
  void readInverse(std::int64_t size, const EntryQuery& query) const;
  void save(const std::string& path) const;
  void load(const std::string& path);

  void analyzeBatch(const SparseView& pattern, std::int64_t members);
  void factorizeBatch(const DenseView& values, std::int64_t rows, std::int64_t cols);
  Status statusOf(std::int64_t member) const;

  std::int64_t size() const noexcept;
  Status status() const noexcept;
  std::string message() const;
  Backend backend() const noexcept;
  Stats stats() const;

 private:
  SolverState& state();
  /// Throws unless there is an analysis.
  const SolverState& analysed(const char* member) const;

  ScalarType m_scalar;
  bool m_wideIndices;
  Options m_options;
  std::unique_ptr<SolverState> m_state;
};

}  // namespace cufactor::detail
