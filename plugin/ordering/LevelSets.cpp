#include "ordering/LevelSets.h"

namespace cufactor {
namespace {

/// Returns the vertices as visited. Calls `onLevel(begin, end, weight)` for each level of that list, and with an empty
/// level between components.
template <class OnLevel>
Array<int> search(const Graph& graph, int root, const OnLevel& onLevel) {
  enum Mark : std::uint8_t { kUnseen, kSeen };
  Array<int> queue(graph.size() + 1);
  Array<Mark> marks(graph.size(), kUnseen);
  int head = 0;
  int tail = 0;
  for (int unseen = 0; head < graph.size();) {
    if (head == tail) {
      if (head > 0) {
        onLevel(head, head, 0);
        while (marks[unseen] == kSeen) ++unseen;
        root = unseen;
      }
      queue[tail++] = root;
      marks[root] = kSeen;
    }
    const int begin = head;
    int weight = 0;
    for (const int end = tail; head < end; ++head) {
      constexpr int kAhead = 8;
      if (head + 2 * kAhead < tail) {
        __builtin_prefetch(&graph.edges[queue[head + 2 * kAhead]]);
        __builtin_prefetch(graph.neighboursOf(queue[head + kAhead]).data());
      }
      weight += graph.weights[queue[head]];
      for (const int other : graph.neighboursOf(queue[head])) {
        queue[tail] = other;
        tail += marks[other] == kUnseen;
        marks[other] = kSeen;
      }
    }
    onLevel(begin, head, weight);
  }
  queue.pop_back();
  return queue;
}

}  // namespace

Cut bestLevelSet(const Graph& graph, int& root) {
  Cut cut;
  int passed = 0;
  int bestBegin = 0;
  int bestEnd = 0;
  const Array<int> visited = search(graph, root, [&](int begin, int end, int weight) {
    const PartWeights weights{passed, graph.totalWeight - passed - weight, weight};
    passed += weight;
    if (const double cost = costOf(weights); cost < cut.cost) {
      cut.cost = cost;
      cut.weights = weights;
      bestBegin = begin;
      bestEnd = end;
    }
  });
  cut.parts.assign(graph.size(), kRight);
  for (int k = 0; k < bestEnd; ++k) cut.parts[visited[k]] = k < bestBegin ? kLeft : kSeparator;
  cut.separator.assign(visited.begin() + bestBegin, visited.begin() + bestEnd);
  root = visited.back();
  return cut;
}

Array<int> breadthFirstOrder(const Graph& graph) {
  return search(graph, 0, [](int /*begin*/, int /*end*/, int /*weight*/) {});
}

}  // namespace cufactor
