// What the states behind the dense classes share.
#pragma once

#include <cufactor/Error.h>

#include <limits>
#include <mutex>
#include <string>

#include "dense/engine/Engine.h"

namespace cufactor::dense {

inline std::string shapeOf(Index rows, Index cols) { return std::to_string(rows) + " by " + std::to_string(cols); }

/// BLAS and LAPACK count rows and columns in 32 bits.
inline bool fitsBlas(const Block& block) {
  constexpr Index kLimit = std::numeric_limits<int>::max();
  return block.rows <= kLimit && block.cols <= kLimit;
}

/// It is a base of the states, so that the engine outlives their storage.
struct State {
  explicit State(const Options& options) : options(options) {}
  virtual ~State() = default;

  /// Throws unless a block has the shape that it needs. `name` is for the message.
  static void checkShape(const char* name, Index rows, Index cols, Index neededRows, Index neededCols) {
    if (rows == neededRows && cols == neededCols) return;
    throw Error(std::string(name) + " is " + shapeOf(rows, cols) + ", and must be " + shapeOf(neededRows, neededCols));
  }
  static void checkHeight(Index rows, Index needed) {
    if (rows == needed) return;
    throw Error("solve: b has " + std::to_string(rows) + " rows, and must have " + std::to_string(needed));
  }

  void conclude(Outcome outcome, std::string message = {}) {
    report.outcome = outcome;
    report.message = std::move(message);
  }

  /// Calls `work` with the engine in its place. `release` drops all that came from an engine. If memory runs out, and
  /// the work may be repeated, it is: first without the memory of earlier calls, then on the host if the GPU was a free
  /// choice.
  template <class Release, class Work>
  void runAt(Placement placement, const char* phase, bool repeatable, const Release& release, const Work& work) {
    for (;;) {
      const bool fresh = !engine || !placement.isFor(*engine);
      if (fresh) {
        release();
        engine = placement.makeEngine();
      }
      report.backend = engine->options().backend;
      try {
        const auto scope = engine->enter(phase);
        return work();
      } catch (const OutOfMemory&) {
        release();
        engine.reset();
        if (!repeatable || (fresh && !placement.retreat())) throw;
      }
    }
  }

  const Options options;
  Report report;
  Stats stats;
  /// Members that are const to the user hold it, as they share workspace and fill caches.
  std::mutex mutex;
  std::unique_ptr<Engine> engine;
};

template <class Derived>
Derived& Handle::state() {
  if (!m_state) m_state = std::make_unique<Derived>(m_options);
  return static_cast<Derived&>(*m_state);
}

template <class Derived>
Derived& Handle::computed(const char* member) const {
  return static_cast<Derived&>(checkedState(member));
}

}  // namespace cufactor::dense
