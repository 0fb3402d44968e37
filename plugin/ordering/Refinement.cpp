#include "ordering/Refinement.h"

#include <algorithm>

namespace cufactor {

using namespace dissection;

inline void Refiner::GainQueue::reset(const Graph& graph) {
  m_heads.fill(-1);
  m_nodes.clear();
  m_top = 0;
  // Four buckets for the mean weight.
  m_scale = graph.totalWeight == graph.size()
                ? 1
                : 4 * static_cast<float>(graph.size()) / static_cast<float>(graph.totalWeight);
}

inline void Refiner::GainQueue::push(int vertex, int gain) {
  const auto bucket =
      static_cast<int>(std::clamp(static_cast<float>(gain) * m_scale + kBucketOfNoGain, 0.F, kBuckets - 1.F));
  m_nodes.push_back({vertex, m_heads[bucket]});
  m_heads[bucket] = sizeOf(m_nodes) - 1;
  m_top = std::max(m_top, bucket);
}

inline int Refiner::GainQueue::pop() {
  while (m_top > 0 && m_heads[m_top] < 0) --m_top;
  if (m_heads[m_top] < 0) return -1;
  const Node node = m_nodes[m_heads[m_top]];
  m_heads[m_top] = node.next;
  return node.vertex;
}

void Refiner::refine(const Graph& graph, Cut& cut) {
  if (sizeOf(m_gains) < graph.size()) m_gains = Array<int>(graph.size());
  Part side = cut.weights[kLeft] > cut.weights[kRight] ? kRight : kLeft;
  for (int count = 0; count < kRefinementPasses; ++count, side = opposite(side)) {
    if (!pass(graph, cut, side) && count > 0) break;
  }
}

/// Moves separator vertices to `side`, best first, and keeps the best state on the way. Returns whether that paid.
bool Refiner::pass(const Graph& graph, Cut& cut, Part side) {
  const Part farSide = opposite(side);
  Part* parts = cut.parts.data();
  m_queue.reset(graph);
  m_changes.clear();
  for (const int vertex : cut.separator) {
    int gain = graph.weights[vertex];
    for (const int other : graph.neighboursOf(vertex)) gain -= graph.weights[other] * (parts[other] == farSide);
    m_gains[vertex] = gain;
    m_queue.push(vertex, gain);
  }

  const double costBefore = cut.cost;
  const int patience = std::min(kFruitlessMoves, sizeOf(cut.separator));
  const auto sideLimit = static_cast<int>(kLargestSide * graph.totalWeight);
  PartWeights weights = cut.weights;
  int bestChanges = 0;
  int fruitless = 0;
  for (int vertex = m_queue.pop(); vertex >= 0; vertex = m_queue.pop()) {
    if (parts[vertex] != kSeparator) continue;
    if (weights[side] + graph.weights[vertex] > sideLimit) break;
    parts[vertex] = side;
    weights[side] += graph.weights[vertex];
    m_changes.push_back({vertex, kSeparator});
    for (const int other : graph.neighboursOf(vertex)) {
      if (parts[other] != farSide) continue;
      weights[farSide] -= graph.weights[other];
      pullIntoSeparator(graph, parts, other);
    }
    weights[kSeparator] = graph.totalWeight - weights[kLeft] - weights[kRight];

    if (const double cost = weights[kSeparator] < cut.cost ? costOf(weights) : cut.cost; cost < cut.cost) {
      cut.cost = cost;
      cut.weights = weights;
      bestChanges = sizeOf(m_changes);
      fruitless = 0;
    } else if (++fruitless > (weights[kSeparator] > 1.1 * cut.weights[kSeparator] ? patience : 3 * patience)) {
      break;
    }
  }
  keepChanges(cut, bestChanges);
  return cut.cost < 0.999 * costBefore;
}

inline void Refiner::pullIntoSeparator(const Graph& graph, Part* parts, int vertex) {
  const Part farSide = parts[vertex];
  const int weight = graph.weights[vertex];
  parts[vertex] = kSeparator;
  m_changes.push_back({vertex, farSide});
  int gain = weight;
  for (const int other : graph.neighboursOf(vertex)) {
    gain -= graph.weights[other] * (parts[other] == farSide);
    if (parts[other] == kSeparator) m_queue.push(other, m_gains[other] += weight);
  }
  m_gains[vertex] = gain;
  m_queue.push(vertex, gain);
}

void Refiner::keepChanges(Cut& cut, int count) {
  for (int k = sizeOf(m_changes) - 1; k >= count; --k) cut.parts[m_changes[k].vertex] = m_changes[k].from;
  if (count == 0) return;
  for (int k = 0; k < count; ++k) {
    if (m_changes[k].from != kSeparator) cut.separator.push_back(m_changes[k].vertex);
  }
  const auto hasLeft = [&](int vertex) { return cut.parts[vertex] != kSeparator; };
  std::erase_if(cut.separator, hasLeft);
}

}  // namespace cufactor
