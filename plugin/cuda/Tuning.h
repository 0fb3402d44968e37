// The constants of the CUDA back end. The measurements are from an H200, over tests/bench/suite.txt.
#pragma once

#include "symbolic/Supernodes.h"

namespace cufactor::gpu {

/// Zeros cost little here, and every front on the longest path costs microseconds. With a quarter of these zeros, small
/// problems factorize 4% slower and solve 10% slower.
constexpr MergePolicy kCudaMergePolicy{256, 16, 4096, 0.2, 8, 32};

/// Three blocks of either kernel then fit a multiprocessor. Cards with less get what they have, and need 64 KB.
constexpr int kSharedBytes = 72 * 1024;

/// The tallest fronts, in blocks, that a warp and a thread block factor whole.
constexpr int kWarpFrontBlocks = 8;
constexpr int kBlockFrontBlocks = 16;

/// Tiles of this many columns are issued together, row by row, so that they share their rows in the L2 cache. Pivot
/// columns are grouped only in fronts with many, since a tile then waits for its neighbour.
constexpr int kUpdateGroupTiles = 16;
constexpr int kPanelGroupTiles = 4;
constexpr int kGroupedPivotTiles = 24;

/// Sibling subtrees run one after another where their updates would need more than both of these. Each turn ends with
/// an idle card, but without turns large problems take a quarter more memory.
constexpr double kUpdateBytesFloor = 160e6;
constexpr double kUpdateShareOfFactor = 0.5;  ///< Of its exact entries.

/// Where device memory is short, updates are held to about this share of it.
constexpr double kUpdateShareOfBudget = 0.125;
/// The share of a nearly full card's free memory that is left for allocation granules and the user's kernels.
constexpr double kFreeMemoryMargin = 0.03;

/// A launch should last about a quarter of a second at most. This is the flops of a multiprocessor in that time, on the
/// slowest cards with and without FP64 tensor cores.
constexpr double kFastFlopsPerLaunch = 3e10;
constexpr double kSlowFlopsPerLaunch = 1.2e9;
/// And the blocks of L that a solve reads over the bus.
constexpr double kSpilledBlocksPerLaunch = 1 << 21;

/// The fronts nearest the root, this many for each resident thread block, get a whole block however small they are.
/// Without that, small problems take 3% longer.
constexpr int kLatencyFrontsPerBlock = 2;

/// A front is urgent if a column of its tiles has at most this many for each thread block of its share of the card.
/// Without urgent fronts, small problems take 20% longer; between 1 and 8, the value hardly matters.
constexpr double kUrgentTilesPerBlock = 2;

/// The largest front near the root, in blocks of shared memory, that one warp solves with. At twice this, small solves
/// take 8% longer.
constexpr int kWarpSolveBlocks = 36;
/// One launch solves for up to this many groups of right-hand sides.
constexpr int kGroupsPerLaunch = 4;

}  // namespace cufactor::gpu
