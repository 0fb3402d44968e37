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
void Solver::setPermutation(std::vector<std::int64_t> positions) { state().request().positions = std::move(positions); }
void Solver::setKeptUnknowns(std::vector<std::int64_t> unknowns) { state().request().kept = std::move(unknowns); }
void Solver::setProgressCallback(ProgressCallback callback) { state().setProgressCallback(std::move(callback)); }
void Solver::load(const std::string& path) { state().load(path); }
cholmod_common& Solver::cholmod() { return state().cholmod(); }

void Solver::setShift(double offset, double scale) {
  state().settings().shift = offset;
  state().settings().diagonalScale = scale;
}

const SolverState& Solver::analysed(const char* member) const {
  if (m_state && m_state->analysis() != nullptr) return *m_state;
  throw Error(member + (status() == Status::Success ? ": call compute first" : ": the analysis failed: " + message()));
}

void Solver::checkSolvable(std::int64_t rows) const {
  if (rows != analysed("solve").analysis()->symbolic().size()) {
    throw Error("solve: the right-hand side has " + std::to_string(rows) + " rows, and the matrix " +
                std::to_string(size()));
  }
}

void Solver::solve(const SolveView& operands) const {
  checkSolvable(operands.rows);
  m_state->analysis()->members() > 1 ? m_state->solveBatch(operands) : m_state->solve(operands);
}

std::vector<double> Solver::logDeterminants() const {
  return m_state ? m_state->logDeterminants() : std::vector{std::numeric_limits<double>::quiet_NaN()};
}

const int* Solver::positions() const { return analysed("permutationP").analysis()->symbolic().positions.data(); }
std::int64_t Solver::factorEntries() const {
  return analysed("matrixL").factored("matrixL").symbolic().firstEntries().back();
}
void Solver::readFactor(const FactorEntries& entries) const { analysed("matrixL").readFactor(entries); }
void Solver::readKept(const DenseView& target) const { analysed("the Schur complement").readKept(target); }
void Solver::save(const std::string& path) const { analysed("save").save(path); }
Status Solver::statusOf(std::int64_t member) const { return analysed("info").statusOf(member); }

void Solver::readInverse(std::int64_t size, const EntryQuery& query) const {
  analysed("the inverse").readInverse(size, query);
}

std::int64_t Solver::keptUnknowns() const noexcept {
  return m_state && m_state->analysis() != nullptr ? m_state->analysis()->symbolic().keptColumns : 0;
}

void Solver::analyzeBatch(const SparseView& pattern, std::int64_t members) {
  if (members < 1 || members > std::numeric_limits<int>::max()) {
    throw Error("analyzePattern: a batch cannot have " + std::to_string(members) + " matrices");
  }
  state().request().members = static_cast<int>(members);
  state().analyzePattern(pattern);
}

void Solver::factorizeBatch(const DenseView& values, std::int64_t rows, std::int64_t cols) {
  state().factorizeBatch(values, rows, cols);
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
