#include "solver/SolverState.h"

#include <cufactor/Error.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/Condition.h"
#include "solver/Operands.h"
#include "support/InvalidInput.h"
#include "support/Stopwatch.h"

namespace cufactor::detail {

SolverState::SolverState(ScalarType scalar, bool wideIndices, const Options& options)
    : m_scalar(scalar), m_options(options), m_cholmod(wideIndices), m_arena(options.threads) {}

void SolverState::guarded(const std::function<void()>& work) {
  m_hasFactor = m_solvedWithoutFactor = false;
  m_badColumns.clear();
  report(Status::Success, {});
  try {
    withThreads(work);
  } catch (const InvalidInput& error) {
    report(Status::InvalidInput, error.what());
  } catch (const std::bad_alloc& error) {
    m_status = Status::InvalidInput;
    cholmod().status = CHOLMOD_OUT_OF_MEMORY;
    if (dynamic_cast<const OutOfMemory*>(&error) == nullptr) throwHostOutOfMemory(1);
    throw;
  } catch (const std::exception& error) {
    report(Status::InvalidInput, error.what());
    throw;
  }
}

void SolverState::report(Status status, std::string message) {
  m_status = status;
  m_message = std::move(message);
  cholmod().status = status == Status::Success          ? CHOLMOD_OK
                     : status == Status::NumericalIssue ? CHOLMOD_NOT_POSDEF
                                                        : CHOLMOD_INVALID;
}

void SolverState::analyzePattern(const SparseView& matrix) {
  guarded([&] {
    const Stopwatch watch;
    const Options options = resolveOptions(m_options, matrix.onDevice);
    analyze(readPattern(matrix, options), matrix, options);
    m_analyzeSeconds = watch.seconds();
  });
}

void SolverState::factorize(const SparseView& matrix) {
  guarded([&] {
    if (tryFactorize(matrix)) return;
    const Stopwatch watch;
    const Options options = resolveOptions(m_analysis ? m_analysis->options() : m_options, matrix.onDevice);
    SharedPattern pattern = readPattern(matrix, options);
    if (m_analysis && m_analysis->runsOn(options.backend) && m_analysis->symbolic().covers(*pattern)) {
      bind(std::move(pattern), matrix);
    } else {
      analyze(pattern, matrix, options);
      m_analyzeSeconds = watch.seconds();
    }
    factorizeBound(matrix);
  });
}

void SolverState::compute(const SparseView& matrix) {
  guarded([&] {
    const Stopwatch watch;
    const Options options = resolveOptions(m_options, matrix.onDevice);
    const bool reusable =
        m_analysed && m_analysis && m_analysis->runsOn(options.backend) && m_analysis->answers(m_request, m_cholmod);
    m_analyzeSeconds = 0;
    if (reusable && m_bound == m_analysed && tryFactorize(matrix)) return;
    SharedPattern pattern = readPattern(matrix, options);
    if (reusable && *pattern == *m_analysed) {
      bind(m_analysed, matrix);
    } else {
      analyze(pattern, matrix, options);
      m_analyzeSeconds = watch.seconds();
    }
    factorizeBound(matrix);
  });
}

SolverState::SharedPattern SolverState::readPattern(const SparseView& matrix, const Options& options) const {
  return std::make_shared<const Pattern>(matrix, fetchFrom(options));
}

void SolverState::analyze(const SharedPattern& pattern, const SparseView& source, const Options& options) {
  m_analysis.reset();  // its memory may be needed
  m_bound.reset();
  const Analysis::Settings settings{m_scalar, options, m_request};
  adopt(std::make_unique<Analysis>(*pattern, source, settings, m_cholmod, &m_progress), pattern);
}

void SolverState::adopt(std::unique_ptr<Analysis> analysis, SharedPattern pattern) {
  m_analysis = std::move(analysis);
  m_bound = m_analysed = std::move(pattern);
  cholmod().status = CHOLMOD_OK;
  cholmod().lnz = m_analysis->symbolic().nonZeros;
  cholmod().fl = m_analysis->symbolic().flops;
}

void SolverState::bind(SharedPattern pattern, const SparseView& source) {
  m_bound.reset();
  m_analysis->executor().bind(*pattern, source);
  m_bound = std::move(pattern);
}

/// Returns false if the matrix does not have the bound pattern, or belongs on another back end.
bool SolverState::tryFactorize(const SparseView& matrix) {
  if (!m_bound || !m_bound->fits(matrix)) return false;
  if (matrix.onDevice && m_analysis->backend() == Backend::Host && m_analysis->options().backend != Backend::Host) {
    return false;
  }
  return factorizeWithin(matrix);
}

/// Returns false if the executor finds another pattern.
bool SolverState::factorizeWithin(const SparseView& matrix) {
  if (matrix.values == nullptr && m_bound->storedCount() > 0) throw InvalidInput("the matrix's values are null");
  const Stopwatch watch;
  FactorOutcome outcome = runExecutor(matrix);
  if (outcome.kind == FactorOutcome::kOtherPattern) return false;
  refuseWrongTriangle(matrix);
  m_factorizeSeconds = watch.seconds();
  m_hasFactor = outcome.kind == FactorOutcome::kFactored;
  if (!m_hasFactor) {
    m_badColumns = std::move(outcome.badColumns);
    const auto bad = std::ranges::find_if(m_badColumns, [](int column) { return column >= 0; });
    report(Status::NumericalIssue,
           (m_badColumns.size() == 1 ? "the matrix" : "matrix " + std::to_string(bad - m_badColumns.begin())) +
               " is not positive definite, or not finite: the pivot of row and column " +
               std::to_string(m_analysis->symbolic().permutation[*bad]) +
               " (counted from 0) is not a positive number; check the values, or use setShift");
  }
  return true;
}

void SolverState::factorizeBound(const SparseView& matrix) {
  if (!tryFactorize(matrix)) throw Error("the matrix's pattern changed while it was being read");
}

FactorOutcome SolverState::runExecutor(const SparseView& matrix) {
  if (m_bound->size() == 0) return {FactorOutcome::kFactored};
  if (matrix.onDevice && m_analysis->backend() == Backend::Host) {
    return factorizeThroughHost(m_analysis->executor(), *m_bound, matrix, m_settings, m_scalar, m_analysis->options());
  }
  return m_analysis->executor().factorize(matrix, m_settings);
}

void SolverState::refuseWrongTriangle(const SparseView& matrix) const {
  if (!m_bound->isOnlyInOtherTriangle()) return;
  Array<char> copy;
  if (matrix.onDevice) copy = downloadValues(matrix, m_bound->storedCount(), m_scalar, m_analysis->options());
  if (!m_bound->hasValueInOtherTriangle(m_scalar, matrix.onDevice ? copy.data() : matrix.values)) return;
  throw InvalidInput(std::string("all entries off the diagonal are in the triangle that is not read; pass Eigen::") +
                     (matrix.lower ? "Upper" : "Lower") + " as UpLo, or store the other triangle");
}

void SolverState::solve(const SolveView& operands) const {
  if (!m_hasFactor) m_solvedWithoutFactor = true;
  if (operands.rows == 0 || operands.cols == 0) return;
  m_hasFactor ? runSolve(operands) : fillSolutionWithNan(operands, m_scalar, m_analysis->options());
}

void SolverState::runSolve(const SolveView& operands) const {
  const Options& options = m_analysis->options();
  const Stopwatch watch;
  const Executor& executor = m_analysis->executor();
  if (m_analysis->backend() == Backend::Cuda) {
    executor.solve(operands);
  } else if (operands.onDevice) {
    solveThroughHost(operands, m_scalar, options,
                     [&](const SolveView& copy) { withThreads([&] { executor.solve(copy); }); });
  } else {
    withThreads([&] { executor.solve(operands); });
  }
  m_solveSeconds.store(watch.seconds(), std::memory_order_relaxed);
}

double SolverState::rcond() const {
  if (!m_hasFactor) return 0;
  return estimateRcond(m_analysis->executor().diagonal(), m_scalar,
                       [&](const SolveView& operands) { solve(operands); });
}

std::vector<double> SolverState::logDeterminants() const {
  std::vector<double> sums(m_request.members, std::numeric_limits<double>::quiet_NaN());
  const bool someAreGood = m_hasFactor || m_badColumns.size() > 1;
  const Array<double> diagonal = someAreGood ? m_analysis->executor().diagonal() : Array<double>();
  for (int member = 0; member < m_request.members; ++member) {
    if (statusOf(member) != Status::Success) continue;
    const std::size_t size = m_analysis->symbolic().size();
    sums[member] = 0;
    for (std::size_t k = 0; k < size; ++k) sums[member] += 2 * std::log(diagonal[member * size + k]);
  }
  return sums;
}

Status SolverState::status() const {
  return m_status == Status::Success && m_solvedWithoutFactor ? Status::InvalidInput : m_status;
}

std::string SolverState::message() const {
  if (m_status == Status::Success) return m_solvedWithoutFactor ? "solve was called before factorize" : "";
  return m_message.empty() ? "memory ran out" : m_message;
}

Stats SolverState::stats() const {
  if (!m_analysis) return {};
  const MemoryUse memory = m_analysis->executor().memoryUse();
  return {memory.storedEntries,         static_cast<std::int64_t>(m_analysis->symbolic().nonZeros),
          m_analysis->symbolic().flops, memory.peakDeviceBytes,
          memory.spilledBytes,          m_analyzeSeconds,
          m_factorizeSeconds,           m_solveSeconds,
          memory.singlePrecision};
}

}  // namespace cufactor::detail
