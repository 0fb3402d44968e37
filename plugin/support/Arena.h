// Holds a solver's parallel loops to `Options::threads`.
#pragma once

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <optional>

namespace cufactor {

class Arena {
 public:
  /// 0 leaves the caller's arena in force.
  explicit Arena(int threads) {
    if (threads <= 0) return;
    // TBB prints a warning when it is asked for more.
    const std::size_t allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    m_arena.emplace(static_cast<int>(std::min<std::size_t>(threads, allowed)));
  }

  template <class Work>
  void execute(const Work& work) const {
    m_arena ? m_arena->execute(work) : work();
  }

 private:
  mutable std::optional<tbb::task_arena> m_arena;
};

}  // namespace cufactor
