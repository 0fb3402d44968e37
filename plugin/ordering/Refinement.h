// Improves a vertex separator by one-sided Fiduccia-Mattheyses passes.
#pragma once

#include <array>

#include "ordering/Cut.h"
#include "ordering/Graph.h"

namespace cufactor {

/// Holds scratch space, so that one refiner can serve many cuts.
class Refiner {
 public:
  void refine(const Graph& graph, Cut& cut);

 private:
  /// Vertices by gain, the latest first among equals. A vertex whose gain rises is pushed again.
  class GainQueue {
   public:
    void reset(const Graph& graph);
    void push(int vertex, int gain);
    /// -1 if the queue is empty.
    int pop();

   private:
    static constexpr int kBuckets = 128;
    static constexpr int kBucketOfNoGain = kBuckets - 12;

    struct Node {
      int vertex;
      int next;
    };

    std::array<int, kBuckets> m_heads{};
    Array<Node> m_nodes;
    int m_top = 0;
    float m_scale = 1;
  };

  struct Change {
    int vertex;
    Part from;
  };

  bool pass(const Graph& graph, Cut& cut, Part side);
  void pullIntoSeparator(const Graph& graph, Part* parts, int vertex);
  void keepChanges(Cut& cut, int count);

  GainQueue m_queue;
  Array<int> m_gains;
  Array<Change> m_changes;
};

}  // namespace cufactor
