// The factorization: one persistent kernel, whose thread blocks work through the schedule's tickets.
#include "cuda/kernels/SmallFront.cuh"
#include "cuda/kernels/Tile.cuh"

namespace cufactor::gpu {
namespace {

using FactorTeam = Team<kFactorWarps>;

template <class Index>
CUFACTOR_DEVICE bool differs(const void* user, const int* own, int begin, int end) {
  bool different = false;
  for (int k = begin; k < end; k += FactorTeam::kThreads) different |= static_cast<const Index*>(user)[k] != own[k];
  return different;
}

/// The last tickets are drawn while the top of the tree leaves most of the card idle, so this work costs nothing.
CUFACTOR_DEVICE void doChore(const FactorArguments& arguments, int chore, FactorTeam team) {
  const int begin = chore * kFactorChoreItems + team.thread();
  const auto endOf = [&](int count) { return lesser((chore + 1) * kFactorChoreItems, count); };
  for (int k = begin; k < endOf(arguments.counterCount); k += team.kThreads) arguments.nextCounters[k] = 0;
  if (arguments.userOffsets == nullptr) return;

  const auto differsWithin = [&](const void* user, const int* own, int first, int count) {
    const int start = greater(begin, first + team.thread());
    return arguments.wideIndices ? differs<std::int64_t>(user, own, start, endOf(count))
                                 : differs<int>(user, own, start, endOf(count));
  };
  const StoredEntries& pattern = arguments.pattern;
  if (differsWithin(arguments.userOffsets, pattern.offsets, 0, pattern.size + 1) ||
      differsWithin(arguments.userIndices, pattern.indices, pattern.offsets[0], pattern.count)) {
    arguments.flags->otherPattern = 1;
  }
}

template <class T>
CUFACTOR_DEVICE void emptyBlocks(const ActiveFront<T>& front, int part, FactorTeam team) {
  const int end = lesser((part + 1) * kEmptiedBlocks, front.shape.factorBlocks());
  for (int block = part * kEmptiedBlocks + team.warp; block < end; block += kFactorWarps) {
    front.mail(team.lane).empty(block);
  }
  syncBlock();
  if (team.thread() == 0) addRelease(front.emptiedCounter(), 1);
}

template <class T>
CUFACTOR_DEVICE void doTask(const FactorArguments& arguments, const FactorTask& record, int member, FactorTeam team) {
  const int ownFront = record.fronts[team.warp];
  const FactorTask task = record;
  auto* shared = static_cast<Block<T>*>(sharedMemory());
  if (task.kind == FactorTask::kWarpFronts) {
    if (ownFront >= 0) {
      factorSmallFront(arguments, ownFront, member, shared + team.warp * arguments.sharedBlocksPerWarp,
                       Team<1>{0, team.lane});
    }
    syncBlock();
  } else if (task.kind == FactorTask::kBlockFront) {
    syncBlock();  // it shows the compiler that the warps are whole, which halves the code for the children
    factorSmallFront(arguments, ownFront, member, shared, team);
    syncBlock();
  } else if (task.kind == FactorTask::kEmptying) {
    emptyBlocks<T>({arguments, ownFront, member}, task.tileRow, team);
  } else {
    Tile<T>({arguments, ownFront, member}, task, team).run();
  }
}

template <class T>
CUFACTOR_KERNEL(FactorTeam::kThreads, sizeof(T) > 8 ? 2 : 3)
void factorize(CUFACTOR_ARGUMENTS FactorArguments arguments) {
  for (;;) {
    const int ticket = drawTicket(arguments.counters + kTicketCounter);
    if (ticket >= arguments.ticketCount) return;
    const FactorTeam team = FactorTeam::wholeBlock();
    if (ticket < arguments.taskCount) {
      // The members of a batch do each task side by side.
      const int task = arguments.members == 1 ? ticket : ticket / arguments.members;
      if (team.thread() == 0 && arguments.members == 1) {
        prefetch(arguments.tasks + lesser(task + kTicketsAhead, arguments.taskCount - 1));
      }
      doTask<T>(arguments, arguments.tasks[task], ticket - task * arguments.members, team);
    } else {
      doChore(arguments, ticket - arguments.taskCount, team);
    }
  }
}

}  // namespace

Kernel<FactorArguments> factorKernel(detail::ScalarType scalar) {
  return withDeviceScalar(
      scalar, [](auto zero) { return kernelOf<FactorArguments, factorize<decltype(zero)>>(FactorTeam::kThreads); });
}

}  // namespace cufactor::gpu
