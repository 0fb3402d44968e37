#include "simulator/Fibres.h"

#include <cufactor/Error.h>

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <cstring>
#include <list>
#include <random>
#include <vector>

namespace cufactor::simulator {
namespace {

using Fibre = boost::context::fiber;

constexpr int kWarpSize = 32;
constexpr int kGarbage = 0x7f;

struct Thread;

struct Barrier {
  std::vector<Thread*> waiting;
  int votes = 0;
  int result = 0;
};

struct Warp {
  Barrier barrier;
  std::array<std::array<Offer, kWarpSize>, 2> offers;  ///< Used in turn.
};

struct Block;

struct Thread {
  struct Copy {
    void* to;
    const void* from;
    int bytes;
    int group;
  };

  Block* block = nullptr;
  int index = 0;
  int meetings = 0;
  int closedGroups = 0;
  std::vector<Copy> copies;
  Fibre fibre;  ///< The thread itself while it waits, and the scheduler while it runs.
};

struct Block {
  int index = 0;
  int running = 0;
  Barrier barrier;
  std::vector<unsigned char> shared;
  std::vector<Warp> warps;
  std::vector<Thread> threads;
};

class Scheduler {
 public:
  Scheduler(const Grid& grid, std::uint32_t seed, const std::function<void()>& kernel)
      : m_grid(grid), m_kernel(kernel), m_random(seed) {}

  void run() {
    while (m_started < std::min(m_grid.blocks, m_grid.residentBlocks)) startBlock();
    while (!m_blocks.empty()) {
      if (m_changed && (m_ready.empty() || m_random() % 1024 == 0)) {
        m_ready.insert(m_ready.end(), m_sleeping.begin(), m_sleeping.end());
        m_sleeping.clear();
        m_changed = false;
      }
      if (m_ready.empty()) throw Error("simulator: all threads of the kernel wait for each other");
      resume(takeReady());
    }
  }

  Thread& current() const { return *m_current; }
  const Grid& grid() const { return m_grid; }
  void announceChange() { m_changed = true; }
  void sleep() { waitIn(m_sleeping); }

  int meet(Barrier& barrier, std::size_t members, bool vote) {
    barrier.votes += vote ? 1 : 0;
    if (barrier.waiting.size() + 1 < members) {
      waitIn(barrier.waiting);
    } else {
      barrier.result = std::exchange(barrier.votes, 0);
      m_ready.insert(m_ready.end(), barrier.waiting.begin(), barrier.waiting.end());
      barrier.waiting.clear();
      waitIn(m_ready);
    }
    return barrier.result;
  }

 private:
  void waitIn(std::vector<Thread*>& list) {
    Thread& self = current();
    list.push_back(&self);
    Fibre scheduler = std::move(self.fibre);
    self.fibre = std::move(scheduler).resume();
  }

  /// Mostly one of the latest, which lets a warp run far ahead of the others.
  Thread& takeReady() {
    const std::size_t draw = m_random();
    const std::size_t window = draw % 256 == 0 ? m_ready.size() : std::min<std::size_t>(m_ready.size(), 8);
    std::swap(m_ready[m_ready.size() - 1 - draw / 256 % window], m_ready.back());
    Thread& thread = *m_ready.back();
    m_ready.pop_back();
    return thread;
  }

  void resume(Thread& thread) {
    m_current = &thread;
    Fibre own = std::move(thread.fibre);
    thread.fibre = std::move(own).resume();
    if (thread.fibre || --thread.block->running > 0) return;
    m_blocks.remove_if([](const Block& block) { return block.running == 0; });
    if (m_started < m_grid.blocks) startBlock();
  }

  void startBlock() {
    static boost::context::pooled_fixedsize_stack stacks((std::size_t{96} << 10) + 192);  // off the caches' strides
    Block& block = m_blocks.emplace_back();
    block.index = m_started++;
    block.running = m_grid.threads;
    block.shared.assign(m_grid.sharedBytes, kGarbage);
    block.warps.resize(m_grid.threads / kWarpSize);
    block.threads.resize(m_grid.threads);
    for (int index = 0; index < m_grid.threads; ++index) {
      Thread& thread = block.threads[index];
      thread.block = &block;
      thread.index = index;
      thread.fibre = Fibre(std::allocator_arg, stacks, [this, &thread](Fibre&& scheduler) {
        thread.fibre = std::move(scheduler);
        m_kernel();
        return std::move(thread.fibre);
      });
      m_ready.push_back(&thread);
    }
  }

  Grid m_grid;
  const std::function<void()>& m_kernel;
  std::minstd_rand m_random;
  std::list<Block> m_blocks;
  std::vector<Thread*> m_ready;
  std::vector<Thread*> m_sleeping;
  Thread* m_current = nullptr;
  int m_started = 0;
  bool m_changed = false;
};

Scheduler* scheduler = nullptr;

}  // namespace

void runGrid(const Grid& grid, std::uint32_t seed, const std::function<void()>& kernel) {
  Scheduler own(grid, seed, kernel);
  scheduler = &own;
  own.run();
  scheduler = nullptr;
}

int threadIndex() { return scheduler->current().index; }
int blockIndex() { return scheduler->current().block->index; }
int blockCount() { return scheduler->grid().blocks; }
void* sharedMemory() { return scheduler->current().block->shared.data(); }

int meetBlock(bool vote) {
  return scheduler->meet(scheduler->current().block->barrier, scheduler->grid().threads, vote);
}

const Offer* meetWarp(const void* offer, std::size_t bytes) {
  Thread& thread = scheduler->current();
  Warp& warp = thread.block->warps[thread.index / kWarpSize];
  auto& offers = warp.offers[thread.meetings++ % 2];
  if (bytes > 0) std::memcpy(offers[thread.index % kWarpSize].data(), offer, bytes);
  scheduler->meet(warp.barrier, kWarpSize, false);
  return offers.data();
}

void awaitChange() { scheduler->sleep(); }
void announceChange() { scheduler->announceChange(); }

void startCopy(void* to, const void* from, int bytes) {
  Thread& thread = scheduler->current();
  std::memset(to, kGarbage, bytes);
  thread.copies.push_back({to, from, bytes, thread.closedGroups});
}

void closeCopyGroup() { ++scheduler->current().closedGroups; }

void awaitCopies(int pendingGroups) {
  Thread& thread = scheduler->current();
  auto copy = thread.copies.begin();
  for (; copy != thread.copies.end() && copy->group < thread.closedGroups - pendingGroups; ++copy) {
    std::memcpy(copy->to, copy->from, copy->bytes);
  }
  thread.copies.erase(thread.copies.begin(), copy);
}

}  // namespace cufactor::simulator
