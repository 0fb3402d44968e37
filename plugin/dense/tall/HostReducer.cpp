// The reduction on LAPACK.
#include "dense/Tuning.h"
#include "dense/engine/Lapack.h"
#include "dense/tall/RowReducer.h"

namespace cufactor::dense {
namespace {

class HostReducer final : public RowReducer {
 public:
  HostReducer(Engine& engine, Lapack& lapack) : RowReducer(engine), m_host(engine), m_lapack(lapack) {}

  Block factor(const Block& a, const Block& u) override {
    m_host.copy(u, a);
    m_coefficients = m_host.reserve(m_coefficientStorage, u.cols, 2 * leavesOf(u));
    factorTree(u, 0);
    return rowsOf(u, 0, u.cols);
  }

  void expand(const Block& u, const Block& c) override { expandTree(u, 0, 0, c); }

 private:
  // With U, the blocks are the leaves of a binary tree. A subtree's triangle is at the top of its rows, above the
  // reflectors of its first leaf. The reflectors that merge a right subtree are triangular, and replace its triangle.

  Index leavesOf(const Block& rows) const { return std::max<Index>(rows.rows / capacity(), 1); }

  /// The rows of the left subtree and of the right one.
  std::pair<Block, Block> split(const Block& rows) const {
    const Index left = leavesOf(rows) / 2 * capacity();
    return {rowsOf(rows, 0, left), rowsOf(rows, left, rows.rows)};
  }

  Block leafCoefficients(Index leaf) const { return columnsOf(m_coefficients, 2 * leaf, 1); }
  Block mergeCoefficients(Index rightLeaf) const { return columnsOf(m_coefficients, 2 * rightLeaf + 1, 1); }

  /// A matrix of zeros with room for two triangles.
  Block emptyPair(Storage& storage) {
    const Block pair = m_host.reserve(storage, 2 * plan().cols, plan().cols);
    m_host.fill(pair, 0);
    return pair;
  }
  static Block lowerHalf(const Block& pair) { return rowsOf(pair, pair.cols, pair.cols); }

  void factorTree(const Block& rows, Index firstLeaf) {
    if (leavesOf(rows) == 1) return m_host.factorQr(rows, leafCoefficients(firstLeaf));
    const auto [left, right] = split(rows);
    const Index rightLeaf = firstLeaf + leavesOf(left);
    factorTree(left, firstLeaf);
    factorTree(right, rightLeaf);
    const Block pair = emptyPair(m_pair);
    m_lapack.copyUpper(pair, left);
    m_lapack.copyUpper(lowerHalf(pair), right);
    m_host.factorQr(pair, mergeCoefficients(rightLeaf));
    m_lapack.copyUpper(left, pair);
    m_lapack.copyUpper(right, lowerHalf(pair));
  }

  void expandTree(const Block& rows, Index firstLeaf, int depth, const Block& c) {
    if (leavesOf(rows) == 1) {
      m_lapack.formQ(rows, leafCoefficients(firstLeaf));
      return multiplyInPlace(1, rows, c);
    }
    const auto [left, right] = split(rows);
    const Index rightLeaf = firstLeaf + leavesOf(left);
    const Block reflectors = emptyPair(m_pair);
    const Block shares = emptyPair(m_shares[depth]);
    m_lapack.copyUpper(lowerHalf(reflectors), right);
    m_host.copy(rowsOf(shares, 0, c.rows), c);
    m_lapack.applyQ(Form::Plain, reflectors, mergeCoefficients(rightLeaf), shares);
    expandTree(left, firstLeaf, depth + 1, rowsOf(shares, 0, c.rows));
    expandTree(right, rightLeaf, depth + 1, lowerHalf(shares));
  }

  Index chooseCapacity() override { return std::max(kHostBlockRows, kHostBlockHeight * plan().cols); }
  Block buffer() override { return m_host.reserve(m_buffer, capacity(), plan().cols); }
  void absorb(const Block& triangle, const Block& rows) override { m_lapack.absorbRows(triangle, rows); }

  Engine& m_host;
  Lapack& m_lapack;
  Storage m_buffer;
  Storage m_pair;
  std::array<Storage, 32> m_shares;  ///< For each depth; U has fewer than 2³¹ rows.
  Storage m_coefficientStorage;
  Block m_coefficients;
};

}  // namespace

std::unique_ptr<RowReducer> makeHostReducer(Engine& engine, Lapack& lapack) {
  return std::make_unique<HostReducer>(engine, lapack);
}

}  // namespace cufactor::dense
