#include "ordering/Dissection.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numeric>

#include "ordering/Bisection.h"
#include "ordering/MinimumDegree.h"
#include "support/Parallel.h"
#include "support/ProgressMeter.h"

namespace cufactor {
namespace {

using namespace dissection;

/// Vertices with so many neighbours that they belong in the top separator, by AMD's rule; all others are on the left.
Cut cutOffHubs(const Graph& graph) {
  const auto limit = static_cast<int>(std::max(10 * std::sqrt(graph.size()), 4.0 * graph.edgeCount / graph.size()));
  Cut cut;
  for (int vertex = 0; vertex < graph.size(); ++vertex) {
    if (graph.degree(vertex) > limit) cut.separator.push_back(vertex);
  }
  if (!cut.separator.empty()) cut.parts.assign(graph.size(), kLeft);
  for (const int hub : cut.separator) cut.parts[hub] = kSeparator;
  return cut;
}

/// In vertices, over all levels.
double workBelow(int size) { return size * (2 + std::log2(std::max(1.0, 1.0 * size / kLeafSize))); }

class Dissector {
 public:
  Dissector(const Graph& graph, const ProgressCallback* progress)
      : m_graph(graph),
        m_meter(progress, Progress::Analysis, workBelow(graph.size())),
        m_pieceSize(std::max(500, graph.size() / kPieceCount)),
        m_localIndex(graph.size()) {
    m_result.order.vertices.resize(graph.size());
  }

  Dissection run() && {
    Region whole{Array<int>(m_graph.size())};
    std::ranges::iota(whole.vertices, 0);
    auto hierarchy = std::make_shared<Hierarchy>(m_graph);
    if (Cut hubs = cutOffHubs(m_graph); hubs.separator.empty()) {
      order(whole, std::move(hierarchy));
    } else {
      descend(whole, std::move(hierarchy), std::move(hubs), whole);
    }
    auto& pieces = m_result.order.pieces;
    std::ranges::sort(pieces, {}, [](auto piece) { return piece.begin; });
    return std::move(m_result);
  }

 private:
  struct Inherited {
    int depth = 0;
    bool levelSets = true;
    bool inPiece = false;
  };

  /// A part of the graph that separators enclose.
  struct Region : Inherited {
    explicit Region(Array<int> members) : vertices(std::move(members)) {}

    Array<int> vertices;  ///< As numbered in the whole graph.
    int first = 0;        ///< Where they go in the order.
  };

  /// `hierarchy` is the region's own, or null for a leaf.
  void order(Region& region, std::shared_ptr<Hierarchy> hierarchy) {
    const int size = sizeOf(region.vertices);
    m_meter.advance(0);
    if (size <= m_pieceSize) startPiece(region);
    if (size <= kLeafSize || hierarchy->graph(0).edgeCount == 0) return orderLeaf(region);

    const BisectionEffort effort{region.depth < kTriedLevels ? kTries : 1, region.levelSets};
    Bisection bisection = bisect(*hierarchy, effort, region.first);
    if (region.depth == 0 && hierarchy->levels() > 2) {
      m_result.meshLike = hierarchy->graph(2).edgeCount <= kIrregularSurvival * hierarchy->graph(0).edgeCount;
    }
    m_meter.advance(size);
    // Refusing lopsided cuts also keeps the recursion's depth logarithmic.
    const PartWeights& weights = bisection.cut.weights;
    if (std::min(weights[kLeft], weights[kRight]) <= hierarchy->graph(0).totalWeight / 50) return orderLeaf(region);
    const bool levelSets = region.levelSets && (bisection.levelSetsCameClose || region.depth == 0);
    descend(region, std::move(hierarchy), std::move(bisection.cut), {region.depth + 1, levelSets, region.inPiece});
  }

  /// Puts the separator last, and orders each side.
  void descend(const Region& region, std::shared_ptr<Hierarchy> hierarchy, Cut cut, Inherited inherited) {
    const int size = sizeOf(region.vertices);
    const int sidesEnd = region.first + size - sizeOf(cut.separator);
    std::ranges::sort(cut.separator);
    for (int k = 0; k < sizeOf(cut.separator); ++k) {
      const int vertex = region.vertices[cut.separator[k]];
      m_result.order.vertices[sidesEnd + k] = vertex;
      m_localIndex[vertex] = -1;
    }
    std::array<std::shared_ptr<Hierarchy>, 2> shares{hierarchy, hierarchy};  // freed when both sides have their own
    hierarchy.reset();
    parallelJobs(2, size > 2 * kLeafSize, [&](int side) {
      Array<int> members(size + 1);
      int count = 0;
      for (int vertex = 0; vertex < size; ++vertex) {
        members[count] = vertex;
        count += cut.parts[vertex] == side;
      }
      members.resize(count);
      auto own = count > kLeafSize ? std::make_shared<Hierarchy>(shares[side]->restrictedTo(members)) : nullptr;
      shares[side].reset();
      for (int& member : members) member = region.vertices[member];
      Region half(std::move(members));
      static_cast<Inherited&>(half) = inherited;
      half.first = side == kLeft ? region.first : sidesEnd - count;
      order(half, std::move(own));
    });
  }

  void orderLeaf(Region& region) {
    startPiece(region);
    orderPart(m_graph, region.vertices, m_localIndex, m_result.order.vertices.data() + region.first);
    m_meter.advance(sizeOf(region.vertices));
  }

  void startPiece(Region& region) {
    if (region.inPiece || region.vertices.empty()) return;
    region.inPiece = true;
    const std::lock_guard lock(m_mutex);
    m_result.order.pieces.push_back({region.first, region.first + sizeOf(region.vertices)});
  }

  const Graph& m_graph;
  ProgressMeter m_meter;
  int m_pieceSize;
  Array<int> m_localIndex;
  std::mutex m_mutex;
  Dissection m_result;
};

}  // namespace

Dissection dissect(const Graph& graph, const ProgressCallback* progress) { return Dissector(graph, progress).run(); }

}  // namespace cufactor
