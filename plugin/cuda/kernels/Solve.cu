// Forward and backward substitution: one persistent kernel, whose thread blocks work through the schedule's tickets.
#include "cuda/kernels/DiagonalTile.cuh"
#include "cuda/kernels/SolveRows.cuh"

namespace cufactor::gpu {
namespace {

using SolveTeam = Team<kSolveWarps>;

/// One warp does a whole front. Its part of L travels to shared memory while the warp waits for the values.
template <Direction D, class T, int Width>
CUFACTOR_DEVICE void solveFront(const SolveArguments& arguments, const SolveTask& task, int group, Lane lane) {
  using Sum = ProductSum<T, Width>;
  const FrontShape shape(task.front);
  Block<T>* factor = static_cast<Block<T>*>(sharedMemory()) + task.place;
  startCopy(factor, blocksAt<T>(arguments.factor, task.factorOffset), shape.factorBlocks(), lane);
  closeCopyGroup();
  const SolveRows<D, T, Width, 1> rows(arguments, task, group, 0, shape.blocks(), factor + shape.factorBlocks(),
                                       {0, lane});
  const Vectors<T, Width> vectors = rows.vectors();
  rows.gather();
  awaitCopies<0>();
  syncWarp();

  // Forward, the solved pivots are subtracted from the update rows; backward, the reverse. Two blocks go at a time.
  const auto subtractRectangle = [&] {
    const Block<T>* rectangle = factor + triangle(shape.pivotBlocks);
    const int firstOutput = D == kForward ? shape.pivotBlocks : 0;
    const int firstInput = D == kForward ? 0 : shape.pivotBlocks;
    const int outputs = D == kForward ? shape.updateBlocks : shape.pivotBlocks;
    const int inputs = shape.blocks() - outputs;
    const auto blockOf = [&](int output, int input) {
      return directed<D>(rectangle[D == kForward ? output * inputs + input : input * outputs + output], lane);
    };
    for (int output = 0; output < outputs; output += 2) {
      const int partner = lesser(output + 1, outputs - 1);
      Sum sums[2];
      CUFACTOR_UNROLL_TWICE
      for (int input = 0; input < inputs; ++input) {
        const Fragment<T> values = vectors.load(firstInput + input, lane);
        sums[0].add(blockOf(output, input), values, lane);
        sums[1].add(blockOf(partner, input), values, lane);
      }
      const Fragment<T> first = vectors.load(firstOutput + output, lane) - sums[0].total(lane);
      const Fragment<T> second = vectors.load(firstOutput + partner, lane) - sums[1].total(lane);
      vectors.store(firstOutput + output, lane, first);
      vectors.store(firstOutput + partner, lane, second);
    }
    syncWarp();
  };

  if (D == kBackward) subtractRectangle();
  solveTriangle<D>(factor, shape.pivotBlocks, vectors, lane);
  if (D == kForward) subtractRectangle();
  rows.publish(0, D == kForward ? shape.blocks() : shape.pivotBlocks);
}

/// A thread block does one tile of rows of a large front, a warp for each block row. It subtracts the other tiles'
/// solved values as they arrive, and if its rows are pivots, solves for them.
template <Direction D, class T, int Width>
CUFACTOR_DEVICE void solveTile(const SolveArguments& arguments, const SolveTask& task, int group, SolveTeam team) {
  using Sum = ProductSum<T, Width>;
  const FrontShape shape(task.front);
  const Lane lane = team.lane;
  const int tile = task.place;
  const int blocks = shape.blocksIn(tile);
  const int ownBlock = shape.firstBlockOf(tile) + team.warp;
  const bool hasPivots = tile < shape.pivotTiles();
  const Block<T>* factor = blocksAt<T>(arguments.factor, task.factorOffset);
  const DiagonalTile<D, T, Width> diagonal(static_cast<Block<T>*>(sharedMemory()), blocks,
                                           task.kind == SolveTask::kUrgentTile, team);
  Block<T>* inputs = static_cast<Block<T>*>(sharedMemory()) + diagonal.kSharedBlocks;  // two tiles, used in turn
  const SolveRows<D, T, Width, kSolveWarps> rows(arguments, task, group, shape.firstBlockOf(tile), blocks,
                                                 inputs + 2 * kTileBlocks, team);

  const int steps = D == kForward ? lesser(tile, shape.pivotTiles()) : shape.tiles() - 1 - tile;
  const auto tileOf = [&](int step) { return D == kForward ? step : shape.tiles() - 1 - step; };
  const auto blocksOf = [&](int step) { return team.warp < blocks && step < steps ? shape.blocksIn(tileOf(step)) : 0; };
  const auto blockOf = [&](int step, int k) {
    const int other = shape.firstBlockOf(tileOf(step)) + k;
    return factor + (D == kForward ? shape.factorRow(ownBlock) + other : shape.factorRow(other) + ownBlock);
  };
  const auto prefetchStep = [&](int step) {
    if (lane.row() >= blocksOf(step)) return;
    prefetch(reinterpret_cast<const char*>(blockOf(step, lane.row())) + lane.index % 4 * (sizeof(Block<T>) / 4));
  };

  if (hasPivots) diagonal.startLoading(factor, shape, tile);
  prefetchStep(0);
  int mailbox = steps > 0 ? rows.solvedMailbox(tileOf(0)) : -1;
  if (hasPivots) diagonal.prepare();
  rows.gather();
  Sum sums[2];  // two chains of products
  CUFACTOR_NO_UNROLL
  for (int step = 0; step < steps; ++step) {
    Fragment<T> couplings[kTileBlocks];
    const int count = blocksOf(step);
    const int firstOther = shape.firstBlockOf(tileOf(step));
    const T* entries = entriesOf(blockOf(step, 0)) + directedOffset<D>(lane);
    CUFACTOR_UNROLL
    for (int k = 0; k < kTileBlocks; ++k) {
      entries = opaque(entries);
      couplings[k] = k < count ? directedAt<D>(entries) : Fragment<T>{};
      entries += kBlockEntries * (D == kForward ? 1 : lesser(firstOther + k + 1, shape.pivotBlocks));
    }
    prefetchStep(step + 1);  // any further ahead is slower on large fronts
    const int nextMailbox = step + 1 < steps ? rows.solvedMailbox(tileOf(step + 1)) : -1;
    const Vectors<T, Width> input(inputs + step % 2 * kTileBlocks);
    rows.receiveSolved(mailbox, input);
    mailbox = nextMailbox;
    syncBlock();
    CUFACTOR_UNROLL
    for (int k = 0; k < kTileBlocks; ++k) sums[k % 2].add(couplings[k], input.load(k, lane), lane);
  }
  const Vectors<T, Width> vectors = rows.vectors();
  if (steps > 0 && team.warp < blocks) {
    vectors.store(team.warp, lane, vectors.load(team.warp, lane) - (sums[0] + sums[1]).total(lane));
  }
  awaitCopies<0>();
  syncBlock();
  if (hasPivots) diagonal.solve(vectors, inputs);
  rows.publish(0, blocks);
}

template <Direction D, class T, int Width>
CUFACTOR_DEVICE void doTask(const SolveArguments& arguments, const SolveTask& task, int group, SolveTeam team) {
  if (task.kind != SolveTask::kWarpFront) {
    solveTile<D, T, Width>(arguments, task, group, team);
  } else if (task.front.pivots > 0) {
    solveFront<D, T, Width>(arguments, task, group, team.lane);
  }
}

/// The solution's mailboxes have many readers, so none of them can empty one. The next solve's first tickets do.
template <class T, int Width>
CUFACTOR_DEVICE void doChore(const SolveArguments& arguments, int chore, SolveTeam team) {
  constexpr int kPerRow = Parcel<T, Width>::kPerRow;
  constexpr int kRows = kSolveChoreBytes / (Width * sizeof(T));
  const Mailboxes<T, Width> solution(
      arguments.mailboxes, chore % arguments.groups * arguments.mailboxRows + arguments.size, team.thread() % kPerRow);
  const int first = chore / arguments.groups * kRows;
  for (int row = first + team.thread() / kPerRow; row < lesser(first + kRows, arguments.size);
       row += team.kThreads / kPerRow) {
    solution.empty(row);
  }
  syncBlock();
  if (team.thread() == 0) addRelease(&arguments.counters->choresDone, 1);
}

/// Without `Groups` there is only one, which saves registers.
template <class T, int Width, bool Groups>
CUFACTOR_KERNEL(SolveTeam::kThreads, sizeof(T) > 8 || Width > 1 ? 2 : 3)
void solve(CUFACTOR_ARGUMENTS SolveArguments arguments) {
  const int groups = Groups ? arguments.groups : 1;
  const int chores = arguments.choresPerGroup * groups;
  const int tickets = chores + arguments.taskTickets * groups;
  for (bool choresSeen = false;; syncBlock()) {
    const int ticket = drawTicket(&arguments.counters->ticket);
    const SolveTeam team = SolveTeam::wholeBlock();
    if (ticket >= tickets) {
      // Each block draws one ticket too many. Whoever draws the very last is alone.
      if (ticket == tickets + blockCount() - 1 && team.thread() == 0) *arguments.counters = {};
      return;
    }
    if (ticket < chores) {
      doChore<T, Width>(arguments, ticket, team);
      continue;
    }
    // The groups of one task are neighbours, so that they share its part of L in the L2 cache.
    const int index = (ticket - chores) / groups;
    const int group = ticket - chores - index * groups;
    if (team.lane.index == 0 && index + kTicketsAhead < arguments.taskTickets) {
      prefetch(arguments.tasks + std::int64_t{index + kTicketsAhead} * kSolveWarps + team.warp);
    }
    SolveTask task = arguments.tasks[std::int64_t{index} * kSolveWarps + team.warp];
    task.factorOffset += group * arguments.factorBlocksPerGroup;
    if (index < arguments.forwardTickets) {
      doTask<kForward, T, Width>(arguments, task, group, team);
      continue;
    }
    if (!choresSeen) {
      if (team.thread() == 0) awaitCount(&arguments.counters->choresDone, chores);
      syncBlock();
      choresSeen = true;
    }
    doTask<kBackward, T, Width>(arguments, task, group, team);
  }
}

/// A solve that goes only one way starts or ends in the mailboxes of the forward result. This fills them from b if
/// there is no forward ticket, and else moves them to x, with a thread for each parcel.
template <class T, int Width>
CUFACTOR_KERNEL(SolveTeam::kThreads, 1)
void moveForwardResult(CUFACTOR_ARGUMENTS SolveArguments arguments) {
  using Item = Parcel<T, Width>;
  const int row = blockIndex() * (SolveTeam::kThreads / Item::kPerRow) + threadIndex() / Item::kPerRow;
  const int parcel = threadIndex() % Item::kPerRow;
  if (row >= arguments.size) return;
  const int userRow = arguments.permutation == nullptr ? row : arguments.permutation[row];
  const bool toX = arguments.forwardTickets > 0;
  for (int group = 0; group < arguments.groups; ++group) {
    const Mailboxes<T, Width> mailboxes(arguments.mailboxes, group * arguments.mailboxRows, parcel);
    Item item[1] = {};
    if (toX) mailboxes.receive({row}, item);
    CUFACTOR_UNROLL
    for (int k = 0; k < Item::kValues; ++k) {
      const int column = group * Width + parcel * Item::kValues + k;
      if (column >= arguments.columns) break;
      if (toX) {  // NOLINT(bugprone-branch-clone): they differ
        static_cast<T*>(arguments.x)[userRow + column * arguments.xStride] = item[0].values[k];
      } else {
        item[0].values[k] = static_cast<const T*>(arguments.b)[userRow + column * arguments.bStride];
      }
    }
    toX ? mailboxes.empty(row) : mailboxes.send(row, item[0]);
  }
}

}  // namespace

Kernel<SolveArguments> solveKernel(detail::ScalarType scalar, bool grouped, bool batch) {
  return withDeviceScalar(scalar, [&](auto zero) {
    using T = decltype(zero);
    if (grouped) return kernelOf<SolveArguments, solve<T, kGroupColumns, true>>(SolveTeam::kThreads);
    return batch ? kernelOf<SolveArguments, solve<T, 1, true>>(SolveTeam::kThreads)
                 : kernelOf<SolveArguments, solve<T, 1, false>>(SolveTeam::kThreads);
  });
}

Kernel<SolveArguments> forwardResultKernel(detail::ScalarType scalar, bool grouped) {
  return withDeviceScalar(scalar, [&](auto zero) {
    using T = decltype(zero);
    return grouped ? kernelOf<SolveArguments, moveForwardResult<T, kGroupColumns>>(SolveTeam::kThreads)
                   : kernelOf<SolveArguments, moveForwardResult<T, 1>>(SolveTeam::kThreads);
  });
}

}  // namespace cufactor::gpu
