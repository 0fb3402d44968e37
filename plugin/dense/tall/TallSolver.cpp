// The state behind TallSVD.
#include <cmath>
#include <cstring>
#include <functional>

#include "dense/State.h"
#include "dense/Tuning.h"
#include "dense/tall/RowReducer.h"
#include "dense/tall/TriangleSvd.h"
#include "support/Stopwatch.h"

namespace cufactor::dense {
namespace {

constexpr Index kAnyRows = std::numeric_limits<Index>::max();

bool overlapInPart(const Block& a, const Block& b) {
  if (!a.onDevice || isEmpty(a) || (a.data == b.data && a.stride == b.stride)) return false;
  const auto endOf = [](const Block& block) {
    return static_cast<char*>(columnsOf(block, block.cols - 1, 1).data) + block.rows * bytesOf(block.scalar);
  };
  return std::less<void*>()(a.data, endOf(b)) && std::less<void*>()(b.data, endOf(a));
}

/// The first column with a NaN or an Inf, or -1.
Index firstBadColumn(const Block& block) {
  return withEntries(block, [&](auto entries) {
    for (Index col = 0; col < block.cols; ++col) {
      if (std::isnan(entries.columnSum(col, block.rows, 0, 1))) return col;
    }
    return Index{-1};
  });
}

class TallState final : public State {
 public:
  using State::State;

  void compute(const Block& matrix, const SvdRequest& request) {
    const Stopwatch stopwatch;
    if (request.target != nullptr) {
      checkShape("compute: u", request.target->rows, request.target->cols, matrix.rows, matrix.cols);
      if (request.target->stride > std::numeric_limits<int>::max())
        throw Error("compute: u's stride must be below 2³¹");
      if (overlapInPart(matrix, *request.target))
        throw Error("compute: the matrix and u overlap without being the same");
    }
    clear();
    if (!accepts(matrix.rows, matrix.cols, request.u)) return;
    Block shape = matrix;
    shape.onDevice = matrix.onDevice || request.target != nullptr;
    const bool inPlace = request.target != nullptr && request.target->data == matrix.data;
    runAt(placementOf(shape), "cufactor tall SVD", !inPlace, [&] { m_work = {}; }, [&] { decompose(matrix, request); });
    report.rows = matrix.rows;
    report.cols = matrix.cols;
    m_rows = Rows::InTriangle;
    stats.factorizeSeconds = stopwatch.seconds();
  }

  void clear() {
    report.rows = report.cols = m_rightHandSides = 0;
    m_rows = Rows::None;
    conclude(Outcome::Nothing);
  }

  void addRows(const Block& a, const Block& b, Index count) {
    if (b.rows != a.rows) {
      throw Error("addRows: the block has " + std::to_string(a.rows) + " rows, and b " + std::to_string(b.rows));
    }
    if (m_rows != Rows::None) {
      checkShape("addRows: the block", a.rows, a.cols, a.rows, report.cols);
      checkShape("addRows: b", b.rows, b.cols, b.rows, m_rightHandSides);
    }
    if (a.cols == 0) throw Error("addRows: the block has no columns");
    const Block shape{a.scalar, nullptr, report.rows + count, a.cols + b.cols, 0, a.onDevice || b.onDevice};
    // The rows stay on a GPU once they are there, and move to it once it is worth it.
    if (m_rows != Rows::InReducer || (!engine->onDevice() && (shape.onDevice || !m_staysOnHost))) place(shape);
    const auto scope = engine->enter("cufactor add rows");
    engine->checkOperand(a, "the block");
    engine->checkOperand(b, "b");
    const Index rows = report.rows;
    // A failure in the middle of a block leaves no sum that means anything.
    clear();
    m_work.reducer->add(a, b);
    report.rows = rows + count;
    report.cols = a.cols;
    m_rightHandSides = b.cols;
    m_rows = Rows::InReducer;
  }

  Block triangle() {
    if (m_rows == Rows::InReducer) {
      const auto scope = engine->enter("cufactor triangle");
      download(m_work.reducer->triangle());
    }
    return m_rows == Rows::None ? Block{} : m_triangle;
  }

  void finish(bool v) {
    if (m_rows == Rows::None) throw Error("finish: no rows have been added");
    const Stopwatch stopwatch;
    conclude(Outcome::Nothing);
    if (!accepts(report.rows, report.cols, false)) return;
    if (!engine) place(m_triangle);  // memory ran out since the rows came
    triangle();
    const auto scope = engine->enter("cufactor tall SVD");
    m_request = {false, v || m_rightHandSides > 0};
    const Verdict verdict = decomposeTriangle(report.cols);
    if (m_rightHandSides > 0) projectRightHandSides();
    conclude(verdict.outcome, verdict.message);
    stats.factorizeSeconds = stopwatch.seconds();
  }

  const SvdBlocks& svd() const { return m_work.svd.result(); }

  Block matrixV() const {
    if (!m_request.v) throw Error("V was not computed; ask for ComputeThinV");
    return svd().v;
  }

  Block matrixU(bool onDevice) {
    if (!m_request.u) throw Error("U was not computed; ask for ComputeThinU");
    const Block& source = onDevice && m_target.onDevice ? m_target : m_u;
    if (source.onDevice == onDevice) return source;
    if (onDevice) throw Error("U is on the host; see backend()");
    const std::lock_guard lock(mutex);
    const Block copy = reserveOnHost(m_work.u, m_u.scalar, m_u.rows, m_u.cols);
    if (m_hasHostU) return copy;
    const auto scope = engine->enter("cufactor dense download");
    engine->copy(copy, m_u);
    m_hasHostU = true;
    return copy;
  }

  void checkSolvable(Index rows) const {
    if (!m_request.u || !m_request.v) {
      throw Error("solve needs ComputeThinU | ComputeThinV; without U, pass b to addRows and call solution()");
    }
    checkHeight(rows, report.rows);
  }

  void project(const Block& b, const Block& coordinates) {
    checkSolvable(b.rows);
    if (isEmpty(coordinates)) return;
    const std::lock_guard lock(mutex);
    const Stopwatch stopwatch;
    const auto scope = engine->enter("cufactor dense solve");
    engine->checkOperand(b, "b");
    const Block sum = engine->reserve(m_work.coordinates, coordinates.rows, b.cols);
    for (Index first = 0; first < b.rows; first += kSliceRows) {
      const Block u = rowsOf(m_u, first, kSliceRows);
      const Block slice = engine->reserve(m_work.slice, u.rows, b.cols);
      engine->copy(slice, rowsOf(b, first, u.rows));
      engine->routines().multiply(1, Form::Adjoint, u, slice, first == 0 ? 0 : 1, sum);
    }
    engine->copy(coordinates, sum);
    stats.solveSeconds = stopwatch.seconds();
  }

  Block projectedRightHandSides() const {
    if (m_rightHandSides == 0) throw Error("solution: no right-hand sides came with the rows");
    return m_projected;
  }

  void upload(const Block& to, const Block& from) {
    checkShape("solve: x", to.rows, to.cols, from.rows, from.cols);
    const std::lock_guard lock(mutex);
    const auto scope = engine->enter("cufactor dense solve");
    engine->checkOperand(to, "x");
    engine->copy(to, from);
  }

 private:
  /// What stands for the rows so far.
  enum class Rows { None, InTriangle, InReducer };

  /// All that comes from the engine.
  struct Work {
    std::unique_ptr<RowReducer> reducer;
    TriangleSvd svd;
    Storage u;
    Storage slice;
    Storage coordinates;
  };

  struct Verdict {
    Outcome outcome;
    std::string message;
  };

  bool accepts(Index rows, Index cols, bool withU) {
    const char* fault = nullptr;
    if (rows < cols) fault = ", and must have at least as many rows as columns; decompose its adjoint";
    if (withU && rows > std::numeric_limits<int>::max()) fault = ", and U must have fewer than 2³¹ rows";
    if (fault != nullptr) conclude(Outcome::Refused, "the matrix is " + shapeOf(rows, cols) + fault);
    return fault == nullptr;
  }

  Placement placementOf(const Block& shape) const {
    const auto cols = static_cast<double>(shape.cols);
    return {options, shape, 2 * static_cast<double>(shape.rows) * cols * cols};
  }

  /// `takenBytes` of the user's limit are not the reducer's.
  RowReducer& startReducer(Index cols, Index mostRows, bool fromDevice, std::size_t takenBytes = 0) {
    const std::size_t limit = options.deviceMemoryLimit > 0 ? options.deviceMemoryLimit : SIZE_MAX;
    if (!m_work.reducer) m_work.reducer = engine->makeReducer();
    m_work.reducer->start({cols, mostRows, fromDevice, limit - std::min(limit, takenBytes)});
    return *m_work.reducer;
  }

  /// Makes a reducer ready for more rows, with those so far in it.
  void place(const Block& shape) {
    const Placement placement = placementOf(shape);
    if (m_rows == Rows::InReducer && (placement.isFor(*engine) || !placement.onDevice())) return;
    const Block earlier = triangle();
    if (m_rows == Rows::InReducer) m_rows = Rows::InTriangle;
    conclude(Outcome::Nothing);
    runAt(
        placement, "cufactor add rows", true, [&] { m_work = {}; },
        [&] {
          RowReducer& reducer = startReducer(shape.cols, kAnyRows, shape.onDevice);
          reducer.reserve();
          if (!isEmpty(earlier)) reducer.add(earlier, {});
        });
    if (m_rows == Rows::InTriangle) m_rows = Rows::InReducer;
    m_staysOnHost = placement.onDevice() && !engine->onDevice();
  }

  void decompose(const Block& matrix, const SvdRequest& request) {
    engine->checkOperand(matrix, "the matrix");
    m_request = {request.u, request.v};
    m_target = request.target != nullptr ? *request.target : Block{};
    m_hasHostU = false;
    engine->checkOperand(m_target, "u");
    const bool ownsU = request.u && !(m_target.onDevice && engine->onDevice());
    m_u = ownsU ? engine->reserve(m_work.u, matrix.rows, matrix.cols) : m_target;
    if (matrix.cols == 0) {
      m_triangle = packed(matrix.scalar, nullptr, 0, 0, false);
      return conclude(decomposeTriangle(0).outcome);
    }

    RowReducer& reducer = startReducer(matrix.cols, matrix.rows, matrix.onDevice, ownsU ? bytesOf(m_u) : 0);
    if (!request.u) reducer.add(matrix, {});
    download(request.u ? reducer.factor(matrix, m_u) : reducer.triangle());
    if (request.u) reducer.prepareToExpand();
    const Verdict verdict = decomposeTriangle(matrix.cols);
    // After a failure the small U is NaN, and so is the product.
    if (request.u) reducer.expand(m_u, svd().u);
    if (ownsU && m_target.onDevice) engine->copy(m_target, m_u);
    conclude(verdict.outcome, verdict.message);
  }

  void download(const Block& triangle) {
    m_triangle = reserveOnHost(m_triangleStorage, triangle.scalar, triangle.rows, triangle.cols);
    engine->copy(m_triangle, triangle);
    for (Index col = 0; col + 1 < triangle.cols; ++col) {
      const Block below = partOf(m_triangle, col + 1, col, triangle.rows - col - 1, 1);
      std::memset(below.data, 0, bytesOf(below));
    }
  }

  /// A NaN or an Inf in a column of the rows reaches that column of the triangle, and none before it.
  Verdict decomposeTriangle(Index cols) {
    const bool vectors = m_request.u || m_request.v;
    std::string fault;
    if (const Index bad = firstBadColumn(m_triangle); bad >= 0) {
      fault = "column " + (bad < cols ? std::to_string(bad) : std::to_string(bad - cols) + " of b") +
              " has a NaN or an Inf, or its norm overflows";
    } else if (!m_work.svd.compute(*engine, partOf(m_triangle, 0, 0, cols, cols), vectors)) {
      fault = "the SVD of the triangle did not converge";
    } else if (firstBadColumn(svd().values) >= 0) {
      fault = "the largest singular value overflows; scale the matrix";
    }
    if (fault.empty()) return {Outcome::Success, {}};
    m_work.svd.fail(engine->scalar(), cols, vectors);
    return {Outcome::Failed, fault};
  }

  void projectRightHandSides() {
    const Block b = columnsOf(m_triangle, report.cols, m_rightHandSides);
    m_projected = reserveOnHost(m_projectedStorage, b.scalar, b.rows, b.cols);
    std::memcpy(m_projected.data, b.data, bytesOf(b));
    Lapack().multiply(1, Form::Adjoint, svd().u, rowsOf(b, 0, report.cols), 0, rowsOf(m_projected, 0, report.cols));
  }

  Work m_work;
  Rows m_rows = Rows::None;
  Index m_rightHandSides = 0;
  bool m_staysOnHost = false;  ///< The GPU had too little memory for these rows.
  SvdRequest m_request;
  Block m_u;       ///< In the engine's memory.
  Block m_target;  ///< The user's memory for U.
  bool m_hasHostU = false;
  Block m_triangle;
  Block m_projected;
  Storage m_triangleStorage;
  Storage m_projectedStorage;
};

}  // namespace

void TallSolver::compute(const Block& matrix, const SvdRequest& request) {
  state<TallState>().compute(matrix, request);
}

void TallSolver::clear() { state<TallState>().clear(); }

void TallSolver::addRows(const Block& a, const Block& b, Index count) { state<TallState>().addRows(a, b, count); }

Block TallSolver::triangle() { return state<TallState>().triangle(); }

void TallSolver::finish(bool v) { state<TallState>().finish(v); }

Block TallSolver::singularValues() const { return computed<TallState>("singularValues").svd().values; }

Block TallSolver::matrixV() const { return computed<TallState>("matrixV").matrixV(); }

Block TallSolver::matrixU(bool onDevice) const { return computed<TallState>("matrixU").matrixU(onDevice); }

void TallSolver::checkSolvable(Index rows) const { computed<TallState>("solve").checkSolvable(rows); }

void TallSolver::project(const Block& b, const Block& coordinates) const {
  computed<TallState>("solve").project(b, coordinates);
}

Block TallSolver::projectedRightHandSides() const { return computed<TallState>("solution").projectedRightHandSides(); }

void TallSolver::upload(const Block& to, const Block& from) const { computed<TallState>("solve").upload(to, from); }

}  // namespace cufactor::dense
