// What stands behind the public class: the order of calls, the status, and the way back from bad input.
#pragma once

#include <cufactor/detail/Solver.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "solver/Analysis.h"

namespace cufactor::detail {

/// SupernodalLLT documents the members.
class SolverState {
 public:
  SolverState(ScalarType scalar, bool wideIndices, const Options& options);

  void analyzePattern(const SparseView& matrix);
  void factorize(const SparseView& matrix);
  void compute(const SparseView& matrix);
  void setShift(double shift) { m_shift = shift; }
  cholmod_common& cholmod() { return m_cholmod.get(); }

  /// Needs an analysis, and operands of its height.
  void solve(const SolveView& operands) const;
  double logDeterminant() const;
  double rcond() const;

  /// Null before the first analysis.
  const Analysis* analysis() const { return m_analysis.get(); }
  Status status() const;
  std::string message() const;
  Stats stats() const;

 private:
  using SharedPattern = std::shared_ptr<const Pattern>;

  template <class Work>
  void guarded(const Work& work);
  template <class Work>
  void withThreads(const Work& work) const;
  void report(Status status, std::string message);

  SharedPattern readPattern(const SparseView& matrix, const Options& options) const;
  void analyze(SharedPattern pattern, const SparseView& source, const Options& options);
  void bind(SharedPattern pattern, const SparseView& source);
  bool tryFactorize(const SparseView& matrix);
  void factorizeBound(const SparseView& matrix);
  FactorOutcome runExecutor(const SparseView& matrix);
  void refuseWrongTriangle(const SparseView& matrix) const;

  ScalarType m_scalar;
  Options m_options;
  double m_shift = 0;
  CholmodCommon m_cholmod;
  mutable std::optional<tbb::task_arena> m_arena;

  SharedPattern m_analysed;
  SharedPattern m_bound;  ///< What the executor expects: the analysed pattern, or another that its fronts cover.
  std::unique_ptr<Analysis> m_analysis;
  bool m_hasFactor = false;

  Status m_status = Status::Success;
  std::string m_message;
  mutable std::atomic<bool> m_solvedWithoutFactor = false;
  double m_analyzeSeconds = 0;
  double m_factorizeSeconds = 0;
  mutable std::atomic<double> m_solveSeconds = 0;
};

}  // namespace cufactor::detail
