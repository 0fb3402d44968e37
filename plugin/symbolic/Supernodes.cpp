#include "symbolic/Supernodes.h"

#include <algorithm>
#include <numeric>

#include "support/Parallel.h"

namespace cufactor {
namespace {

/// Independent trees share a front up to this many pivots, so that a diagonal matrix is not a front a column.
constexpr int kRootBundlePivots = 8;

/// A group of columns goes by its last one. Groups grow bottom-up; numbers are then handed out top-down.
class Merger {
 public:
  Merger(const EliminationTree& tree, const MergePolicy& policy)
      : m_tree(tree), m_policy(policy), m_nodes(tree.size()) {}

  Supernodes run() && {
    mergeAll();
    return number();
  }

 private:
  struct Node {
    int firstChild;  ///< Of the column; once it ends a chain, of the chain's first column.
    int nextSibling;
    int pivots;
    int zeros;
    int start;   ///< The length of the longest path below the group, in columns.
    int into;    ///< The group that took this one in, or -1. Later, the column's front.
    int offset;  ///< Of the group's first pivot within the one that took it in; later within its front.
    int fronts;  ///< In the subtree, this group's own not counted.
  };

  int updateRows(int column) const { return m_tree.columnCounts[column] - 1; }
  int finish(int group) const {
    const Node& node = m_nodes[group];
    return node.into >= 0 ? node.start : node.start + node.pivots + m_policy.frontLatency;
  }

  bool isKept(int column) const { return column >= m_tree.size() - m_tree.keptColumns; }

  void reset(int column) { m_nodes[column] = {-1, -1, 1, 0, 0, -1, 0, 0}; }
  void linkToParent(int column) {
    m_nodes[column].nextSibling = std::exchange(m_nodes[m_tree.parents[column]].firstChild, column);
  }

  /// Whether the column is the only child of its parent and has the same rows, so that the two merge for free.
  bool continuesInParent(int column) const {
    const int parent = m_tree.parents[column];
    return parent >= 0 && updateRows(column) == m_tree.columnCounts[parent] && m_nodes[parent].firstChild == column &&
           m_nodes[column].nextSibling < 0 && isKept(column) == isKept(parent);
  }

  void mergeAll() {
    std::vector<Array<int>> pieceRoots(m_tree.pieces.size());
    parallelJobs(sizeOf(pieceRoots), true, [&](int index) {
      const VertexOrder::Piece piece = m_tree.pieces[index];
      const auto inPiece = [&](int parent) { return parent >= 0 && parent < piece.end; };
      for (int column = piece.begin; column < piece.end; ++column) reset(column);
      for (int column = piece.begin; column < piece.end; ++column) {
        inPiece(m_tree.parents[column]) ? linkToParent(column) : pieceRoots[index].push_back(column);
      }
      Array<int> children;
      for (int column = piece.begin; column < piece.end; ++column) {
        if (inPiece(m_tree.parents[column])) visit(column, children);
      }
    });

    for (const int column : m_tree.top) reset(column);
    for (const Array<int>& roots : pieceRoots) m_upper.insert(m_upper.end(), roots.begin(), roots.end());
    m_upper.insert(m_upper.end(), m_tree.top.begin(), m_tree.top.end());
    for (const int column : m_upper) {
      if (m_tree.parents[column] >= 0) linkToParent(column);
    }
    Array<int> children;
    int bundle = -1;
    for (const int column : m_upper) {
      visit(column, children);
      if (m_tree.parents[column] >= 0 || m_nodes[column].fronts > 0 || isKept(column)) continue;
      if (bundle >= 0 && m_nodes[bundle].pivots + m_nodes[column].pivots <= kRootBundlePivots) absorb(bundle, column);
      bundle = column;
    }
  }

  void visit(int column, Array<int>& children) {
    if (!continuesInParent(column)) return mergeChildren(column, children);
    absorb(column, m_tree.parents[column]);
    m_nodes[m_tree.parents[column]].firstChild = m_nodes[column].firstChild;
  }

  /// The child's pivots go in front of all that the group has, so offsets count from the end for now.
  void absorb(int child, int group) {
    m_nodes[child].into = group;
    m_nodes[child].offset = m_nodes[group].pivots;
    m_nodes[group].pivots += m_nodes[child].pivots;
  }

  void mergeChildren(int group, Array<int>& children) {
    Node& node = m_nodes[group];
    children.clear();
    for (int child = node.firstChild; child >= 0; child = m_nodes[child].nextSibling) children.push_back(child);
    const auto newZeros = [&](int child) {
      return static_cast<double>(m_nodes[child].pivots) * (node.pivots + updateRows(group) - updateRows(child));
    };
    const auto price = [&](int child) { return newZeros(child) - m_policy.zerosPerUpdateRow * updateRows(child); };
    std::ranges::sort(children, [&](int a, int b) { return std::pair(price(a), a) < std::pair(price(b), b); });

    // `node.start` covers the children already decided, and `laterFinish` the others.
    const auto laterFinish = [&](int k) -> int& { return m_nodes[children[k]].nextSibling; };
    for (int k = sizeOf(children) - 1, latest = 0; k >= 0; --k) {
      laterFinish(k) = std::exchange(latest, std::max(latest, finish(children[k])));
    }
    for (int k = 0; k < sizeOf(children); ++k) {
      const int child = children[k];
      const Node& below = m_nodes[child];
      const int others = std::max(node.start, laterFinish(k));
      const double zeros = newZeros(child) + node.zeros + below.zeros;
      const double pivots = node.pivots + below.pivots;
      const double zeroLimit = m_policy.zerosPerFront + m_policy.zeroShare * pivots * (pivots / 2 + updateRows(group));
      if (!isKept(group) && price(child) <= m_policy.zerosPerMerge && zeros <= std::min(zeroLimit, 1e9) &&
          below.pivots + std::max(others, below.start) - std::max(others, finish(child)) <= m_policy.pathSlack) {
        node.zeros = static_cast<int>(zeros);
        absorb(child, group);
      }
      node.start = std::max(node.start, finish(child));
      node.fronts += below.fronts + (below.into < 0 ? 1 : 0);
    }
  }

  /// Calls `work(column)` for every column, after its parent and after whatever took it in.
  template <class Work>
  void topDown(const Work& work) {
    std::for_each(m_upper.rbegin(), m_upper.rend(), work);
    parallelJobs(sizeOf(m_tree.pieces), true, [&](int index) {
      const VertexOrder::Piece piece = m_tree.pieces[index];
      for (int column = piece.end - 1; column >= piece.begin; --column) {
        if (m_tree.parents[column] >= 0 && m_tree.parents[column] < piece.end) work(column);
      }
    });
  }

  Supernodes number() {
    int unnumbered = 0;
    for (const int column : m_upper) {
      if (m_tree.parents[column] < 0 && m_nodes[column].into < 0) unnumbered += m_nodes[column].fronts + 1;
    }
    Supernodes result{Array<Front>(unnumbered), Array<int>(unnumbered), Array<int>(m_tree.size())};

    // Each column gets a range of front numbers for its subtree, which ends at `start`, and gives its children theirs
    // from that end.
    topDown([&](int column) {
      Node& node = m_nodes[column];
      const int parent = m_tree.parents[column];
      const bool isFront = node.into < 0;
      int& end = parent < 0 ? unnumbered : m_nodes[parent].start;
      node.start = isFront ? end - 1 : end;
      end = node.start - node.fronts;
      if (isFront) {
        node.into = node.start;
        result.fronts[node.into] = {0, node.pivots, 0, updateRows(column)};
        result.parents[node.into] = parent < 0 ? -1 : m_nodes[parent].into;
      } else {
        node.offset += m_nodes[node.into].offset;
        node.into = m_nodes[node.into].into;
      }
    });

    int pivots = 0;
    std::int64_t rows = 0;
    for (Front& front : result.fronts) {
      front.firstPivot = std::exchange(pivots, pivots + front.pivots);
      front.firstRow = static_cast<int>(std::exchange(rows, rows + front.updateRows));
    }
    checkedCount(rows + pivots, "rows in all its fronts");
    parallelFor(m_tree.size(), kParallelGrain, [&](int column) {
      const Front& front = result.fronts[m_nodes[column].into];
      result.newColumn[column] = front.firstPivot + front.pivots - 1 - m_nodes[column].offset;
    });
    return result;
  }

  const EliminationTree& m_tree;
  MergePolicy m_policy;
  Array<Node> m_nodes;
  Array<int> m_upper;  ///< The pieces' roots and the top, children first: the columns that one thread handles.
};

}  // namespace

Supernodes findSupernodes(const EliminationTree& tree, const MergePolicy& policy) { return Merger(tree, policy).run(); }

}  // namespace cufactor
