// The constants of the nested dissection.
#pragma once

namespace cufactor::dissection {

/// Parts of up to this many vertices are ordered by minimum degree.
constexpr int kLeafSize = 200;
/// Coarsening merges up to this many vertices a level.
constexpr int kClusterSize = 4;
/// Coarsening aims at this many vertices.
constexpr int kCoarsestSize = 30;
/// Level sets from this many roots are tried on the coarsest graph.
constexpr int kRootCount = 4;
/// A separator's weight is multiplied by 1 + this times the square of the sides' relative difference.
constexpr double kImbalancePenalty = 1.5;
/// The share of the weight that one side may have.
constexpr double kLargestSide = 0.7;
constexpr int kRefinementPasses = 6;
/// A refinement pass gives up after about this many moves without gain.
constexpr int kFruitlessMoves = 300;
/// The top levels, which decide most of the flops, keep the best of several coarsenings.
constexpr int kTriedLevels = 3;
constexpr int kTries = 4;
/// Above this share of edges left by two coarsenings, a graph is unlike a mesh, and AMD may well be better.
constexpr double kIrregularSurvival = 0.3;
/// The symbolic analysis gets about this many independent pieces.
constexpr int kPieceCount = 64;

}  // namespace cufactor::dissection
