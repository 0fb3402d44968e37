#include "cuda/schedule/UpdateArenas.h"

#include <algorithm>

#include "cuda/FrontShape.h"

namespace cufactor::gpu {
namespace {

/// Blocks in the arena of a front's own update, and in that of its children's.
struct Extent {
  std::int64_t own;
  std::int64_t other;

  std::int64_t total() const { return own + other; }
};

class Placer {
 public:
  Placer(const SymbolicFactor& symbolic, const Array<int>& signals, std::int64_t cap)
      : m_symbolic(symbolic), m_signals(signals), m_cap(cap), m_subtrees(symbolic.frontCount()) {}

  UpdatePlacement run() {
    const int count = m_symbolic.frontCount();
    for (int front = 0; front < count; ++front) measure(front);

    UpdatePlacement result{Array<int>(count), Array<UpdatePlacement::Gate>(count), Array<int>(count)};
    std::int64_t blocks = 0;
    for (int front = count - 1; front >= 0; --front) {
      Subtree& subtree = m_subtrees[front];
      const int parent = m_symbolic.tree.parents[front];
      if (parent < 0) {
        subtree.start = {blocks, blocks + subtree.need.own};
        blocks += subtree.need.total();
        result.phaseCount = std::max(result.phaseCount, subtree.phases);
      } else {
        subtree.start.own += m_subtrees[parent].start.other;
        subtree.start.other += m_subtrees[parent].start.own;
        subtree.firstPhase += m_subtrees[parent].firstPhase;
      }
      result.gates[front] = subtree.gateSignals > 0 ? UpdatePlacement::Gate{parent, subtree.gateSignals}
                            : parent < 0            ? UpdatePlacement::Gate{}
                                                    : result.gates[parent];
      result.offsets[front] = static_cast<int>(subtree.start.own);
      result.phases[front] = subtree.firstPhase + subtree.phases - 1;
    }
    result.blocks = checkedCount(blocks, "blocks of updates at once");
    return result;
  }

 private:
  struct Subtree {
    Extent need;
    Extent start;  ///< Like `firstPhase`, relative to the parent's until that is known.
    int phases;
    int firstPhase;
    int gateSignals;
  };

  int updateBlocks(int front) const { return triangle(FrontShape(m_symbolic.fronts[front]).updateBlocks); }

  /// Returns how many of the children run alone before the rest start; they come first in `m_children`.
  int chooseTurns(int front) {
    const std::span<const int> children = m_symbolic.tree.children[front];
    m_children.assign(children.begin(), children.end());
    std::int64_t together = 0;
    for (const int child : children) together += m_subtrees[child].need.total();
    if (together <= m_cap) return 0;
    const auto needOf = [&](int child) { return m_subtrees[child].need.total(); };
    std::ranges::stable_sort(m_children, [&](int a, int b) { return needOf(a) > needOf(b); });
    const auto large = std::ranges::count_if(children, [&](int c) { return needOf(c) > m_cap / 8; });
    return std::max(0, static_cast<int>(large) - 1);
  }

  void measure(int front) {
    Subtree own{{updateBlocks(front), 0}, {0, 0}, 1, 0, 0};
    int turns = chooseTurns(front);
    Extent used{0, 0};
    int phase = 0;
    int signals = 0;
    for (const int child : m_children) {
      Subtree& below = m_subtrees[child];
      below.start = {used.other, used.own};
      below.firstPhase = phase;
      below.gateSignals = signals;
      own.need = {std::max(own.need.own, used.own + below.need.other),
                  std::max(own.need.other, used.other + below.need.own)};
      own.phases = std::max(own.phases, phase + below.phases);
      if (turns-- > 0) {  // when it is done, only its update is left
        used.other += updateBlocks(child);
        phase += below.phases;
        signals += m_signals[child];
      } else {
        used = {used.own + below.need.other, used.other + below.need.own};
      }
    }
    m_subtrees[front] = own;
  }

  const SymbolicFactor& m_symbolic;
  const Array<int>& m_signals;
  std::int64_t m_cap;
  Array<Subtree> m_subtrees;
  Array<int> m_children;
};

}  // namespace

UpdatePlacement placeUpdates(const SymbolicFactor& symbolic, const Array<int>& signals, std::int64_t cap) {
  return Placer(symbolic, signals, cap).run();
}

}  // namespace cufactor::gpu
