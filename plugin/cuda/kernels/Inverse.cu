// Selected inversion: Z = A⁻¹ on the fronts, from the root down, in a persistent kernel like the factorization's.
//
// A front gets Z on its update rows from its parent. Its pivot columns follow from Z L = L⁻ᴴ, from right to left:
//
//   Z[i, j] = (L⁻ᴴ[i, j] - the sum over k > j of Z[i, k] L[k, j]) L[j, j]⁻¹,   where L⁻ᴴ[i, j] is 0 for i > j.
#include "cuda/kernels/ChildUpdates.cuh"
#include "cuda/kernels/InverseTile.cuh"
#include "cuda/kernels/Panel.cuh"

namespace cufactor::gpu {
namespace {

using InverseTeam = Team<kFactorWarps>;

/// Computes block rows `first` on of one column of Z, which is a triangle in shared memory. The front's last row stands
/// in for those past it.
template <int Count, class T>
CUFACTOR_DEVICE void invertBlocks(Block<T>* blocks, const Block<T>* factor, const FrontShape& shape, int first,
                                  int column, Lane lane) {
  constexpr int kBatch = sizeof(T) > 8 ? 2 : 4;  // blocks of L in flight
  const auto rowOf = [&](int own) { return lesser(first + own, shape.blocks() - 1); };
  const Block<T>& pivot = factor[triangle(column) + column];
  Fragment<T> sums[Count] = {};
  if (Count == 1) {  // the diagonal block
    sums[0] = identity<T>(lane);
    divideByBlock(sums, unpack<false>(pivot, lane), lane);
  }
  const Triangles<T> adjoints = unpack<true>(pivot, lane);
  CUFACTOR_NO_UNROLL
  for (int batch = column + 1; batch < shape.blocks(); batch += kBatch) {
    Fragment<T> couplings[kBatch] = {};
    CUFACTOR_UNROLL
    for (int k = 0; k < kBatch; ++k) {
      if (batch + k < shape.blocks()) couplings[k] = factor[shape.factorRow(batch + k) + column].adjoint(lane);
    }
    CUFACTOR_UNROLL
    for (int k = 0; k < kBatch; ++k) {
      const int term = batch + k;
      if (term == shape.blocks()) break;
      Fragment<T> left[Count];
      CUFACTOR_UNROLL
      for (int own = 0; own < Count; ++own) {
        const int row = rowOf(own);
        left[own] = term <= row ? blocks[triangle(row) + term][lane] : blocks[triangle(term) + row].adjoint(lane);
      }
      accumulate<kSubtract>(sums, left, couplings[k], lane);
    }
  }
  divideByBlock(sums, adjoints, lane);
  CUFACTOR_UNROLL
  for (int own = 0; own < Count; ++own) blocks[triangle(rowOf(own)) + column][lane] = sums[own];
}

template <class T, int Warps>
CUFACTOR_DEVICE void invertSmallFront(const InverseArguments& arguments, int index, Block<T>* blocks,
                                      Team<Warps> team) {
  const ActiveFront<T> front(arguments, index, 0);
  const FrontShape& shape = front.shape;
  const Block<T>* factor = blocksAt<T>(arguments.source, front.factorOffset);
  for (int part = team.thread(); part < 4 * shape.factorBlocks(); part += team.kThreads) {
    prefetch(entriesOf(factor) + part * (kBlockEntries / 4));
  }
  ChildUpdates<T, Warps> children(front, team);
  front.awaitStart(team);
  const int corner = shape.pivotBlocks;
  for (int row = corner + team.warp; row < shape.blocks(); row += Warps) {
    startCopy(blocks + triangle(row) + corner, front.blockAt(row, corner), row - corner + 1, team.lane);
  }
  closeCopyGroup();
  awaitCopies<0>();
  team.sync();
  for (int column = corner - 1; column >= 0; --column) {
    for (int first = column + 1 + 2 * team.warp; first < shape.blocks(); first += 2 * Warps) {
      invertBlocks<2>(blocks, factor, shape, first, column, team.lane);
    }
    team.sync();
    if (team.warp == 0) invertBlocks<1>(blocks, factor, shape, column, column, team.lane);
    team.sync();
  }
  children.takeFrom(blocks);
  team.sync();
  if (team.thread() == 0 && front.children > 0) addRelease(front.counter(front.parentCounter), 1);
  Panel<T, Warps>(front, blocks, 0, shape.blocks(), team).store(corner);
}

template <class T>
CUFACTOR_KERNEL(InverseTeam::kThreads, sizeof(T) > 8 ? 2 : 3)
void invert(CUFACTOR_ARGUMENTS InverseArguments arguments) {
  for (;; syncBlock()) {
    const int ticket = drawTicket(arguments.counters + kTicketCounter);
    if (ticket >= arguments.taskCount) return;
    const InverseTeam team = InverseTeam::wholeBlock();
    const FactorTask& record = arguments.tasks[arguments.taskCount - 1 - ticket];
    const int ownFront = record.fronts[team.warp];
    const FactorTask task = record;
    auto* shared = static_cast<Block<T>*>(sharedMemory());
    if (task.kind == FactorTask::kEmptying) continue;
    if (task.kind == FactorTask::kTile || task.kind == FactorTask::kUrgentTile) {
      InverseTile<T>(arguments, task, team).run();
    } else if (task.kind == FactorTask::kBlockFront) {
      invertSmallFront(arguments, ownFront, shared, team);
    } else if (ownFront >= 0) {
      invertSmallFront(arguments, ownFront, shared + team.warp * arguments.sharedBlocksPerWarp, Team<1>{0, team.lane});
    }
  }
}

}  // namespace

Kernel<InverseArguments> inverseKernel(detail::ScalarType scalar) {
  return withDeviceScalar(
      scalar, [](auto zero) { return kernelOf<InverseArguments, invert<decltype(zero)>>(InverseTeam::kThreads); });
}

}  // namespace cufactor::gpu
