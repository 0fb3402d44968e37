// The members of SolverState for batches: many sets of values on the analysed pattern.
#include <cufactor/Error.h>

#include "solver/Operands.h"
#include "solver/SolverState.h"

namespace cufactor::detail {

void SolverState::factorizeBatch(const DenseView& values, std::int64_t rows, std::int64_t cols) {
  if (!m_bound || m_analysis->members() != m_request.members) {
    throw Error("factorize: " + (m_message.empty() ? "call analyzePattern first" : m_message));
  }
  if (rows != m_bound->storedCount() || cols != m_analysis->members()) {
    throw Error("factorize: the values are " + std::to_string(rows) + " by " + std::to_string(cols) +
                ", and must have a row for each of the pattern's " + std::to_string(m_bound->storedCount()) +
                " entries and a column for each of the " + std::to_string(m_analysis->members()) + " matrices");
  }
  guarded([&] {
    SparseView matrix;
    matrix.values = values.data;
    matrix.onDevice = values.onDevice;
    m_settings.valueStride = values.stride;
    Array<char> copy;
    if (values.onDevice && m_analysis->backend() == Backend::Host) {
      copy = downloadValues(matrix, (cols - 1) * values.stride + rows, m_scalar, m_analysis->options());
      matrix.values = copy.data();
      matrix.onDevice = false;
    }
    factorizeWithin(matrix);
  });
}

Status SolverState::statusOf(std::int64_t member) const {
  if (member < 0 || member >= m_request.members) {
    throw Error("there is no matrix " + std::to_string(member) + " in a batch of " + std::to_string(m_request.members));
  }
  if (m_badColumns.empty()) return m_hasFactor ? Status::Success : Status::InvalidInput;
  return m_badColumns[member] < 0 ? Status::Success : Status::NumericalIssue;
}

void SolverState::solveBatch(const SolveView& operands) const {
  const int members = m_analysis->members();
  if (operands.cols % members != 0) {
    throw Error("solve: " + std::to_string(operands.cols) + " right-hand sides cannot be shared evenly by " +
                std::to_string(members) + " matrices");
  }
  if (!m_hasFactor && m_badColumns.empty()) return solve(operands);
  const std::int64_t each = operands.cols / members;
  const auto scalarBytes = static_cast<std::int64_t>(bytesOf(m_scalar));
  for (std::int64_t turn = 0; turn < each && operands.rows > 0; ++turn) {
    SolveView pass = columnsOf(operands, turn, members, scalarBytes);
    pass.bStride *= each;
    pass.xStride *= each;
    runSolve(pass);
  }
  for (int member = 0; member < sizeOf(m_badColumns); ++member) {
    if (m_badColumns[member] < 0) continue;
    fillSolutionWithNan(columnsOf(operands, member * each, each, scalarBytes), m_scalar, m_analysis->options());
  }
}

}  // namespace cufactor::detail
