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
#define kTallTileFlops knob("TALLFLOPS", 1e11)
#define kTallTileDepth knob("TALLDEPTH", 2)
#define kTallTileCount knob("TALLCOUNT", 12)

/// Tiles of this many columns are issued together, row by row, so that they share their rows in the L2 cache.
#define kPanelGroupTiles int(knob("PANELGROUP", 4))
#define kUpdateGroupTiles int(knob("UPDATEGROUP", 16))

/// Sibling subtrees run one after another where their updates would need more than both of these.
#define kUpdateBytesFloor (knob("CAPMB", 96) * 1e6)
#define kUpdateShareOfFactor knob("CAPSHARE", 0.2)

/// The fronts nearest the root, this many for each resident thread block, get a whole block however small they are.
#define kLatencyFrontsPerBlock knob("TOPFRONTS", 1)

/// The largest front, in blocks of shared memory, that one warp solves with.
#define kWarpSolveBlocks knob("WARPSOLVE", 72)
/// One launch solves for up to this many groups of right-hand sides.
constexpr int kGroupsPerLaunch = 4;

}  // namespace cufactor::gpu
