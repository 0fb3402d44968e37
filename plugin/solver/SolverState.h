// What stands behind the public class: the order of calls, the status, and the way back from bad input.
#pragma once

#include <cufactor/detail/Solver.h>

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "solver/Analysis.h"
#include "support/Arena.h"

namespace cufactor::detail {

/// SupernodalLLT documents the members.
class SolverState {
 public:
  SolverState(ScalarType scalar, bool wideIndices, const Options& options);

  void analyzePattern(const SparseView& matrix);
  void factorize(const SparseView& matrix);
  void compute(const SparseView& matrix);
  FactorSettings& settings() { return m_settings; }
  Request& request() { return m_request; }
  void setProgressCallback(ProgressCallback callback) { m_progress = std::move(callback); }
  cholmod_common& cholmod() { return m_cholmod.get(); }

  /// Needs an analysis, and operands of its height.
  void solve(const SolveView& operands) const;
  std::vector<double> logDeterminants() const;
  double rcond() const;

  // In FactorAccess.cpp.
  /// Throws without a good factor.
  const Analysis& factored(const char* member) const;
  void readFactor(const FactorEntries& entries) const;
  void readKept(const DenseView& target) const;
  void readInverse(std::int64_t size, EntryQuery query) const;
  void save(const std::string& path) const;
  void load(const std::string& path);

  // In Batch.cpp.
  void factorizeBatch(const DenseView& values, std::int64_t rows, std::int64_t cols);
  Status statusOf(std::int64_t member) const;
  void solveBatch(const SolveView& operands) const;

  /// Null before the first analysis.
  const Analysis* analysis() const { return m_analysis.get(); }
  Status status() const;
  std::string message() const;
  Stats stats() const;

 private:
  using SharedPattern = std::shared_ptr<const Pattern>;

  /// Runs a phase that replaces the factor. Bad input becomes a status; any other failure is thrown as well.
  void guarded(const std::function<void()>& work);
  template <class Work>
  void withThreads(const Work& work) const {
    m_arena.execute(work);
  }
  void report(Status status, std::string message);

  SharedPattern readPattern(const SparseView& matrix, const Options& options) const;
  void analyze(const SharedPattern& pattern, const SparseView& source, const Options& options);
  void adopt(std::unique_ptr<Analysis> analysis, SharedPattern pattern);
  void bind(SharedPattern pattern, const SparseView& source);
  bool tryFactorize(const SparseView& matrix);
  bool factorizeWithin(const SparseView& matrix);
  void factorizeBound(const SparseView& matrix);
  FactorOutcome runExecutor(const SparseView& matrix);
  void runSolve(const SolveView& operands) const;
  void refuseWrongTriangle(const SparseView& matrix) const;

  ScalarType m_scalar;
  Options m_options;
  ProgressCallback m_progress;
  FactorSettings m_settings{0, 1, &m_progress};
  Request m_request;
  CholmodCommon m_cholmod;
  Arena m_arena;

  SharedPattern m_analysed;  ///< Null after `load`.
  SharedPattern m_bound;     ///< What the executor expects: the analysed pattern, or another that its fronts cover.
  std::unique_ptr<Analysis> m_analysis;
  bool m_hasFactor = false;  ///< For every member of a batch.
  Array<int> m_badColumns;   ///< As in FactorOutcome.

  Status m_status = Status::Success;
  std::string m_message;
  mutable std::atomic<bool> m_solvedWithoutFactor = false;
  double m_analyzeSeconds = 0;
  double m_factorizeSeconds = 0;
  mutable std::atomic<double> m_solveSeconds = 0;
};

}  // namespace cufactor::detail
