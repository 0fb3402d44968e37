// The constants of the CUDA back end. The measurements are from an H100.
#pragma once

#include <cstddef>

#include "support/Knob.h"
#include "symbolic/Supernodes.h"

namespace cufactor::gpu {

/// Zeros cost little here, and every front on the longest path costs microseconds.
#define kCudaMergePolicy                                                                                 \
  MergePolicy {                                                                                          \
    knob("MZ", 128), knob("MROW", 8), knob("MFRONT", 2048), knob("MSHARE", 0.2), int(knob("MSLACK", 8)), \
        int(knob("MLAT", 32))                                                                            \
  }

/// Three blocks of either kernel then fit a multiprocessor. Cards with less get what they have, and need 64 KB.
constexpr int kSharedBytes = 72 * 1024;

/// The tallest fronts, in blocks, that a warp and a thread block factor whole.
constexpr int kWarpFrontBlocks = 8;
constexpr int kBlockFrontBlocks = 16;

/// Tall tiles need a quarter less traffic from the L2 cache, but only two blocks fit a multiprocessor.
#define kTallTileFlops knob("TALLFLOPS", 1e12)
#define kTallTileDepth knob("TALLDEPTH", 2)
#define kTallTileCount knob("TALLCOUNT", 12)

/// Tiles of this many columns are issued together, row by row, so that they share their rows in the L2 cache.
#define kPanelGroupTiles int(knob("PANELGROUP", 4))
#define kUpdateGroupTiles int(knob("UPDATEGROUP", 16))

/// Sibling subtrees run one after another where their updates would need more than both of these.
#define kUpdateBytesFloor (knob("CAPMB", 96) * 1e6)
#define kUpdateShareOfFactor knob("CAPSHARE", 0.2)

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
#define kLatencyFrontsPerBlock knob("TOPFRONTS", 1)

/// The largest front, in blocks of shared memory, that one warp solves with.
#define kWarpSolveBlocks knob("WARPSOLVE", 36)
/// One launch solves for up to this many groups of right-hand sides.
constexpr int kGroupsPerLaunch = 4;

}  // namespace cufactor::gpu
