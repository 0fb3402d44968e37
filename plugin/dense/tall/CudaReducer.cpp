// The reduction on the device: by the tree alone if the matrix is narrow, else by the tree for each panel of columns
// and cuBLAS for the columns to its right.
#include "dense/tall/CudaTree.h"
#include "dense/tall/RowReducer.h"

namespace cufactor::dense {
namespace {

class CudaReducer final : public RowReducer {
 public:
  explicit CudaReducer(CudaEngine& engine) : RowReducer(engine), m_device(engine), m_tree(engine) {}

  Block factor(const Block& a, const Block& u) override {
    if (isNarrow() && a.onDevice) return m_root = m_tree.factor(a, u);
    m_device.copy(u, a);
    if (isNarrow()) return m_root = m_tree.factor(u, u);
    // The first rows make the triangle, for the reason given at takeTop.
    m_root = m_device.reserve(m_first, u.cols, u.cols);
    m_device.copy(m_root, rowsOf(u, 0, u.cols));
    m_device.factorQr(m_root, m_device.reserve(m_coefficients, u.cols, 1));
    if (u.rows > u.cols) absorbByPanels(m_root, rowsOf(u, u.cols, u.rows), true);
    return m_root;
  }

  void prepareToExpand() override {
    if (!isNarrow()) return;
    const Block identity = reserveOnHost(m_first, m_root.scalar, m_root.rows, m_root.cols);
    withScalar(identity.scalar, [&](auto zero) {
      for (Index col = 0; col < identity.cols; ++col) {
        std::fill_n(columnOf<decltype(zero)>(identity, col), identity.rows, zero);
        columnOf<decltype(zero)>(identity, col)[col] = 1;
      }
    });
    m_device.copy(m_root, identity);
    m_tree.expand();
  }

  void expand(const Block& u, const Block& c) override {
    if (isNarrow()) {
      m_device.copy(m_root, c);
      return multiplyInPlace(1, u, m_root);
    }
    const Index size = u.cols;
    const Block work = m_device.reserve(m_work, size, 3 * size);
    const Block top = columnsOf(work, 0, size);
    m_device.copy(top, c);
    if (u.rows > size) {
      const Block reflectors = rowsOf(u, size, u.rows);
      const Block inverseFactor = columnsOf(work, size, size);
      const Block weights = columnsOf(work, 2 * size, size);
      findInverseFactor(reflectors, inverseFactor);
      m_device.copy(weights, top);
      routines().solveTriangular(Triangle::Upper, Form::Plain, inverseFactor, weights);
      routines().subtract(top, weights);
      multiplyInPlace(-1, reflectors, weights);
    }
    m_device.applyQ(Form::Plain, m_root, m_device.reserve(m_coefficients, size, 1), top);
    m_device.copy(rowsOf(u, 0, size), top);
  }

 private:
  Routines& routines() { return m_device.routines(); }
  gpu::Stream stream() { return m_device.context().stream(); }
  bool isNarrow() const { return plan().cols <= mostTreeColumns(m_device.scalar()); }

  // Rows from the host fill one half of the buffer, on a stream of their own, while the other half is absorbed.

  Index chooseCapacity() override {
    m_tree.limitTo(plan().byteLimit / 4);
    m_halves = plan().fromDevice ? 1 : 2;
    m_half = 0;
    m_hasUploads = false;
    // The halves may now lie elsewhere, so each must wait for all earlier work.
    m_device.uploads().joinInto(stream());
    for (Marker& marker : m_emptied) marker.record(stream());
    const std::size_t bytes = std::min(kBufferBytes, plan().byteLimit / 2);
    const Index rows = std::min<Index>(kBufferRows, bytes / (plan().cols * bytesOf(m_device.scalar()))) / m_halves;
    constexpr Index kAlignedRows = 32;
    return rows < kAlignedRows ? rows : rows / kAlignedRows * kAlignedRows;
  }

  Block buffer() override {
    const int halves = capacity() < plan().mostRows ? m_halves : 1;
    const Block all = m_device.reserve(m_buffer, capacity(), halves * plan().cols);
    return columnsOf(all, m_half % halves * plan().cols, plan().cols);
  }

  void put(const Block& to, const Block& from) override {
    if (from.onDevice) return m_device.copy(to, from);
    if (!std::exchange(m_hasUploads, true)) m_emptied[m_half].holdBack(m_device.uploads().get());
    m_device.stager().upload(to, from, m_device.uploads().get());
  }

  void absorbBuffer(const Block& triangle, const Block& rows) override {
    if (std::exchange(m_hasUploads, false)) m_device.uploads().joinInto(stream());
    absorb(triangle, rows);
    m_emptied[m_half].record(stream());
    m_half = (m_half + 1) % m_halves;
  }

  bool absorbsInPlace(const Block& block) const override { return block.onDevice && isNarrow(); }

  void absorb(const Block& triangle, const Block& rows) override {
    if (!isNarrow()) return absorbByPanels(triangle, rows, false);
    m_tree.absorb(triangle, rows, {});
  }

  /// The tree factors a panel as Q times its root, and reflectors [I; V] merge the root into the triangle. So [I; Q V]
  /// are the reflectors of the panel below the triangle, with the same T. They replace the rows.
  void absorbByPanels(const Block& triangle, const Block& rows, bool keepLast) {
    const Block work = m_device.reserve(m_work, kPanelColumns, rows.cols);
    for (Index first = 0; first < rows.cols; first += kPanelColumns) {
      const Block panel = columnsOf(rows, first, kPanelColumns);
      const Index next = first + panel.cols;
      const Block right = columnsOf(rows, next, rows.cols);
      const Block root = m_tree.absorb(partOf(triangle, first, first, panel.cols, panel.cols), panel, panel);
      if (isEmpty(right)) return keepLast ? m_tree.expand() : void();

      const Block inverseFactor = columnsOf(work, 0, panel.cols);
      const Block weights = columnsOf(work, panel.cols, right.cols);
      const Block top = partOf(triangle, first, next, panel.cols, right.cols);
      findInverseFactor(root, inverseFactor);
      m_tree.expand();
      m_device.copy(weights, top);
      routines().multiply(1, Form::Adjoint, panel, right, 1, weights);
      routines().solveTriangular(Triangle::Upper, Form::Adjoint, inverseFactor, weights);
      routines().subtract(top, weights);
      routines().multiply(-1, Form::Plain, panel, weights, 1, right);
    }
  }

  void findInverseFactor(const Block& reflectors, const Block& result) {
    for (Index first = 0; first < reflectors.rows; first += kSliceRows) {
      const Block slice = rowsOf(reflectors, first, kSliceRows);
      routines().multiply(1, Form::Adjoint, slice, slice, first == 0 ? 0 : 1, result);
    }
    m_device.context().launchOver(inverseFactorKernel(result.scalar), result.cols, result);
  }

  CudaEngine& m_device;
  Tree m_tree;
  Block m_root;
  Storage m_first;
  Storage m_coefficients;
  Storage m_work;
  Storage m_buffer;

  int m_halves = 1;
  int m_half = 0;
  bool m_hasUploads = false;  ///< Into the current half.
  std::array<Marker, 2> m_emptied;
};

}  // namespace

std::unique_ptr<RowReducer> makeCudaReducer(CudaEngine& engine) { return std::make_unique<CudaReducer>(engine); }

}  // namespace cufactor::dense
