#include <cufactor/Error.h>
#include <cufactor/detail/Solver.h>

#include <limits>

#include "solver/SolverState.h"

namespace cufactor::detail {

Solver::Solver(ScalarType scalar, bool wideIndices, const Options& options) noexcept
    : m_scalar(scalar), m_wideIndices(wideIndices), m_options(options) {}
Solver::Solver(Solver&& other) noexcept = default;
Solver& Solver::operator=(Solver&& other) noexcept = default;
Solver::~Solver() = default;

SolverState& Solver::state() {
  if (!m_state) m_state = std::make_unique<SolverState>(m_scalar, m_wideIndices, m_options);
  return *m_state;
}

void Solver::analyzePattern(const SparseView& matrix) { state().analyzePattern(matrix); }
void Solver::factorize(const SparseView& matrix) { state().factorize(matrix); }
void Solver::compute(const SparseView& matrix) { state().compute(matrix); }
void Solver::setShift(double shift) { state().setShift(shift); }
cholmod_common& Solver::cholmod() { return state().cholmod(); }

void Solver::checkSolvable(std::int64_t rows) const {
  if (!m_state || m_state->analysis() == nullptr) {
    throw Error("solve: " + (status() == Status::Success ? "call compute first" : "the analysis failed: " + message()));
  }
  if (rows != size()) {
    throw Error("solve: the right-hand side has " + std::to_string(rows) + " rows, and the matrix " +
                std::to_string(size()));
  }
}

void Solver::solve(const SolveView& operands) const {
  checkSolvable(operands.rows);
  m_state->solve(operands);
}

double Solver::logDeterminant() const {
  return m_state ? m_state->logDeterminant() : std::numeric_limits<double>::quiet_NaN();
}

double Solver::rcond() const { return m_state ? m_state->rcond() : 0; }

std::int64_t Solver::size() const noexcept {
  return m_state && m_state->analysis() != nullptr ? m_state->analysis()->symbolic().size() : 0;
}

Status Solver::status() const noexcept { return m_state ? m_state->status() : Status::Success; }

std::string Solver::message() const { return m_state ? m_state->message() : ""; }

Backend Solver::backend() const noexcept {
  if (m_state && m_state->analysis() != nullptr) return m_state->analysis()->backend();
  return m_options.backend == Backend::Cuda ? Backend::Cuda : Backend::Host;
}

Stats Solver::stats() const { return m_state ? m_state->stats() : Stats(); }

}  // namespace cufactor::detail
