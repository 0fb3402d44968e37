// The kernels of the reduction tree, and how they lay a tile of rows out over the registers of a thread block.
#pragma once

#include "cuda/Runtime.h"
#include "dense/Block.h"
#include "support/Shared.h"

namespace cufactor::dense {

/// A thread holds a strip of kStripBytes of each of kSlots columns: half of the registers that it may have.
constexpr int kSlots = 4;
constexpr int kStripBytes = 128;
constexpr int kTeamThreads = 256;
/// A strip in shared memory has its reflector's coefficient behind it, which also spreads the strips over the banks.
constexpr int kSharedStripBytes = kStripBytes + 16;
/// Two reflectors. The kernel that expands takes a strip for each thread.
constexpr int kReduceSharedBytes = 2 * 32 * kSharedStripBytes;

/// A thread block, or team, is `groups` groups of `lanes` threads. A group holds columns group + slot * groups, and a
/// lane of it rows lane + item * lanes.
struct TileShape {
  int cols;
  int groups;
  int lanes;
  int laneBits;
  int rows;  ///< Of a tile. It may be set lower.

  static TileShape of(int cols, ScalarType scalar) {
    const int groups = divideUp(cols, kSlots);
    int bits = 5;
    while (groups << bits > kTeamThreads) --bits;
    return {cols, groups, 1 << bits, bits, (kStripBytes << bits) / static_cast<int>(bytesOf(scalar))};
  }
  int threads() const { return divideUp(groups * lanes, 32) * 32; }
};

/// The most columns that a team takes. Its first tile must have as many rows.
inline int mostTreeColumns(ScalarType scalar) { return scalar == ScalarType::ComplexDouble ? 64 : 128; }

/// Each team reduces its share of the tiles to a triangle.
struct TreeLevel {
  Block source;
  /// In the shape of the source, which it may be; without data if they are not kept. A reflector's vector has a 1 in
  /// the triangle's row, and these entries in one tile. Its coefficient is 2 over the square of the vector's norm.
  Block reflectors;
  /// Those of all teams, one below the other.
  Block triangles;
  TileShape shape;
  int teams;
  /// Whether the triangles already stand for other rows. If not, a team takes their rows from its first tile.
  bool continues;
};

gpu::Kernel<TreeLevel> reduceKernel(ScalarType scalar, const TileShape& shape);
/// With any upper triangular matrices in the place of the triangles, which it destroys, it overwrites the reflectors by
/// each team's Q times its matrix.
gpu::Kernel<TreeLevel> expandKernel(ScalarType scalar, const TileShape& shape);
/// Turns VᴴV, for such reflectors' entries V, into the inverse of the T of their product I - [I; V] T [I; V]ᴴ: in the
/// upper triangle, with a thread for each column.
gpu::Kernel<Block> inverseFactorKernel(ScalarType scalar);

}  // namespace cufactor::dense
