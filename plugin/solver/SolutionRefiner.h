// Iterative refinement in double precision round a factor in single.
#pragma once

#include "symbolic/Executor.h"
#include "symbolic/Workspace.h"

namespace cufactor {

/// Holds a copy of the matrix, in both precisions. Calls must not overlap.
class SolutionRefiner {
 public:
  SolutionRefiner(ScalarType scalar, std::unique_ptr<Workspace> workspace);

  void bind(const Pattern& pattern);
  /// Returns the settings for the rounded values.
  FactorSettings takeValues(const SparseView& matrix, const FactorSettings& settings);
  /// Views of the values alone.
  SparseView values() const { return viewOf(m_step.values); }
  SparseView roundedValues() const { return viewOf(m_step.roundedValues); }

  /// The most columns for `solve`, which needs memory for that many.
  int reserve(std::int64_t columns);
  /// Returns false, with x untouched, unless all columns reach the backward error of double precision.
  bool solve(const Executor& single, const SolveView& operands);
  std::size_t peakDeviceBytes() const { return m_workspace->peakDeviceBytes(); }

 private:
  SparseView viewOf(const void* values) const;
  void run(RefinementStep::Kind kind, std::int64_t items);
  /// Runs a step that takes norms, and returns the worst backward error.
  double measure(RefinementStep::Kind kind, int columns);

  std::unique_ptr<Workspace> m_workspace;
  RefinementStep m_step{};
  std::int64_t m_valueReals = 0;
  double m_matrixNorm = 0;
};

}  // namespace cufactor
