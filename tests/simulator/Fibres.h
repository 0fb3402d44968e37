// Runs the threads of a kernel as fibres on one CPU thread, in an order that follows from a seed.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>

namespace cufactor::simulator {

/// While one lives, the thread's allocations are the simulator's and not the library's.
struct OwnWork {
  OwnWork() { active = true; }
  ~OwnWork() { active = false; }

  static inline thread_local bool active = false;
};

/// Set by the calls with which all use of a device begins.
inline std::atomic<bool> cudaStarted = false;

struct Grid {
  int blocks;
  int threads;
  int sharedBytes;
  int residentBlocks;
};

/// Throws if the threads end up all waiting for each other.
void runGrid(const Grid& grid, std::uint32_t seed, const std::function<void()>& kernel);

// The rest is for the running thread.

int threadIndex();
int blockIndex();
int blockCount();
void* sharedMemory();

/// Returns how many threads voted yes.
int meetBlock(bool vote);

/// What each lane brings to a meeting of its warp.
using Offer = std::array<unsigned char, 48>;
/// Returns all lanes' offers, which stay valid until this lane's next meeting.
const Offer* meetWarp(const void* offer, std::size_t bytes);

/// Sleeps until some thread has called `announceChange`.
void awaitChange();
void announceChange();

/// A copy spoils its destination at once, and lands as late as it may.
void startCopy(void* to, const void* from, int bytes);
void closeCopyGroup();
void awaitCopies(int pendingGroups);

}  // namespace cufactor::simulator
