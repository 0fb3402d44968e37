// The compiled core behind SupernodalLLT, which documents the members.
#pragma once

#include <cholmod.h>
#include <cufactor/Options.h>
#include <cufactor/detail/Export.h>
#include <cufactor/detail/Views.h>

#include <cstdint>
#include <memory>
#include <string>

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
  void setShift(double shift);
  cholmod_common& cholmod();

  /// Throws unless right-hand sides of that height can be solved for.
  void checkSolvable(std::int64_t rows) const;
  void solve(const SolveView& operands) const;
  double logDeterminant() const;
  double rcond() const;

  std::int64_t size() const noexcept;
  Status status() const noexcept;
  std::string message() const;
  Backend backend() const noexcept;
  Stats stats() const;

 private:
  SolverState& state();

  ScalarType m_scalar;
  bool m_wideIndices;
  Options m_options;
  std::unique_ptr<SolverState> m_state;
};

}  // namespace cufactor::detail
