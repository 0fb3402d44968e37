#include "solver/SolutionRefiner.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>

namespace cufactor {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
/// Refinement goes on while each round divides the error by this. Slower than that, a factor in double is cheaper.
constexpr double kLeastGain = 4;
constexpr int kRefinedColumns = 32;

/// Hands out consecutive arrays, the widest type first.
class Carver {
 public:
  explicit Carver(void* memory) : m_next(static_cast<char*>(memory)) {}

  template <class T>
  T* take(std::size_t count) {
    return reinterpret_cast<T*>(std::exchange(m_next, m_next + count * sizeof(T)));
  }

 private:
  char* m_next;
};

}  // namespace

SolutionRefiner::SolutionRefiner(ScalarType scalar, std::unique_ptr<Workspace> workspace)
    : m_workspace(std::move(workspace)) {
  m_step.parts = scalar == ScalarType::ComplexDouble ? 2 : 1;
}

void SolutionRefiner::bind(const Pattern& pattern) {
  const StoredEntries stored = pattern.entries();
  const auto forEachEntry = [&](const auto& visit) {
    for (int outer = 0; outer < stored.size; ++outer) {
      for (int entry = stored.offsets[outer]; entry < stored.offsets[outer + 1]; ++entry) {
        const int inner = stored.indices[entry];
        if (!stored.inTriangle(outer, inner)) continue;
        visit(outer, inner, stored.rowMajor ? entry : ~entry);
        if (inner != outer) visit(inner, outer, stored.rowMajor ? ~entry : entry);
      }
    }
  };
  Array<int> offsets(stored.size + 1, 0);
  forEachEntry([&](int row, int /*column*/, int /*source*/) { ++offsets[row]; });
  const std::size_t count = countsToOffsets(offsets, "entries in both triangles");
  Array<int> next = offsets;
  Array<int> columns(count);
  Array<int> sources(count);
  forEachEntry([&](int row, int column, int source) {
    columns[next[row]] = column;
    sources[next[row]++] = source;
  });

  m_step.size = stored.size;
  m_valueReals = checkedCount(std::int64_t{stored.count} * m_step.parts, "real numbers, for mixed precision");
  Carver carver(m_workspace->reserve(Workspace::kMatrix, 12 * m_valueReals + 4 * (offsets.size() + 2 * count) + 1));
  m_step.values = carver.take<double>(m_valueReals);
  m_step.roundedValues = carver.take<float>(m_valueReals);
  const auto place = [&](const Array<int>& array) {
    int* copy = carver.take<int>(array.size());
    m_workspace->copy(copy, array.data(), array.size() * sizeof(int));
    return copy;
  };
  m_step.offsets = place(offsets);
  m_step.columns = place(columns);
  m_step.sources = place(sources);
  reserve(1);
}

int SolutionRefiner::reserve(std::int64_t columns) {
  int width = static_cast<int>(
      std::clamp<std::int64_t>(std::min<std::int64_t>(columns, (1 << 30) / m_step.size), 1, kRefinedColumns));
  for (;; width = 1) {
    const std::size_t reals = std::size_t{1} * m_step.size * width * m_step.parts;
    try {
      Carver carver(m_workspace->reserve(Workspace::kVectors, 28 * reals + width * sizeof(ColumnNorms)));
      m_step.b = carver.take<double>(reals);
      m_step.x = carver.take<double>(reals);
      m_step.residual = carver.take<double>(reals);
      m_step.rounded = carver.take<float>(reals);
      m_step.norms = carver.take<ColumnNorms>(width);
      return width;
    } catch (const std::bad_alloc&) {
      if (width == 1) throw;
    }
  }
}

SparseView SolutionRefiner::viewOf(const void* values) const {
  SparseView view;
  view.values = values;
  view.onDevice = m_workspace->isOnDevice();
  return view;
}

void SolutionRefiner::run(RefinementStep::Kind kind, std::int64_t items) {
  m_step.kind = kind;
  m_step.items = static_cast<int>(items);
  m_workspace->run(m_step);
}

double SolutionRefiner::measure(RefinementStep::Kind kind, int columns) {
  Array<ColumnNorms> norms(columns, ColumnNorms{});
  m_workspace->copy(m_step.norms, norms.data(), columns * sizeof(ColumnNorms));
  run(kind, std::int64_t{m_step.size} * columns);
  m_workspace->copy(norms.data(), m_step.norms, columns * sizeof(ColumnNorms));
  if (kind == RefinementStep::kMeasureMatrix) m_matrixNorm = fromNorm(norms[0].b);
  int worst = 0;
  for (const ColumnNorms& own : norms) {
    const double scale = m_matrixNorm * fromNorm(own.x) + fromNorm(own.b);
    // Where a norm has left the range of normal numbers, nothing can be told.
    const double error = std::isnormal(scale * kEpsilon) ? fromNorm(own.residual) / scale : scale == 0 ? 0 : NAN;
    worst = std::max(worst, toNorm(error));
  }
  return fromNorm(worst);
}

FactorSettings SolutionRefiner::takeValues(const SparseView& matrix, const FactorSettings& settings) {
  m_workspace->copy(const_cast<double*>(m_step.values), matrix.values, m_valueReals * sizeof(double),
                    matrix.onDevice ? matrix.values : nullptr);
  m_step.shift = settings.shift;
  m_step.diagonalScale = settings.diagonalScale;
  reserve(1);
  measure(RefinementStep::kMeasureMatrix, 1);
  m_step.scale = std::isnormal(m_matrixNorm) ? std::ldexp(1.0, -std::ilogb(m_matrixNorm)) : 1;
  run(RefinementStep::kRoundMatrix, m_valueReals);
  return {settings.shift * m_step.scale, settings.diagonalScale, settings.progress};
}

bool SolutionRefiner::solve(const Executor& single, const SolveView& operands) {
  const auto columns = static_cast<int>(operands.cols);
  const std::int64_t items = operands.rows * columns;
  const std::int64_t scalarBytes = 8 * m_step.parts;
  const std::int64_t columnBytes = operands.rows * scalarBytes;
  m_workspace->copyColumns(const_cast<double*>(m_step.b), columnBytes, operands.b, operands.bStride * scalarBytes,
                           columnBytes, columns, operands.onDevice ? operands.b : nullptr);
  double error = measure(RefinementStep::kStart, columns);
  for (double before = INFINITY; error > kEpsilon / 2 && kLeastGain * error < before;) {
    run(RefinementStep::kRoundResidual, items);
    single.solve({m_step.rounded, m_step.rounded, operands.rows, operands.rows, operands.rows, columns,
                  m_workspace->isOnDevice()});
    run(RefinementStep::kCorrect, items);
    before = std::exchange(error, measure(RefinementStep::kResidual, columns));
  }
  if (!(error <= 2 * kEpsilon)) return false;  // the residual's own rounding may keep it above half of epsilon
  m_workspace->copyColumns(operands.x, operands.xStride * scalarBytes, m_step.x, columnBytes, columnBytes, columns,
                           operands.onDevice ? operands.x : nullptr);
  return true;
}

}  // namespace cufactor
