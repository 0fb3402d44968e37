// The QR factorization of a narrow matrix by a tree: thread blocks reduce their rows to triangles, and then, level by
// level, each of the first triangles absorbs a tile of the others.
#pragma once

#include <vector>

#include "dense/engine/CudaEngine.h"
#include "dense/tall/TreeKernels.h"

namespace cufactor::dense {

class Tree {
 public:
  explicit Tree(CudaEngine& engine) : m_engine(engine) {}

  /// It uses fewer teams where their triangles would take more.
  void limitTo(std::size_t bytes) { m_byteLimit = bytes; }

  /// Returns the root, the triangle of all rows, which lasts until the next call. `reflectors` is as in TreeLevel.
  Block factor(const Block& source, const Block& reflectors);
  /// The same, except that the root is a few triangles, which are absorbed into `triangle`. They are replaced by the
  /// entries of the reflectors that did so.
  Block absorb(const Block& triangle, const Block& source, const Block& reflectors);
  /// Overwrites the reflectors of the last call by Q times the upper triangles that the root then holds.
  void expand();

 private:
  /// Reduces the rows to at most that many triangles, and returns them.
  Block reduceTo(int most, const Block& source, const Block& reflectors);
  int mostTeams(int cols, const TileShape& shape);
  void reduce(const TreeLevel& level);

  CudaEngine& m_engine;
  std::size_t m_byteLimit = 0;
  std::vector<TreeLevel> m_levels;
  Storage m_triangles;
  /// The number of teams that the device holds, for each number of warps; 0 until it is needed.
  std::array<int, kTeamThreads / 32 + 1> m_residentTeams{};
};

}  // namespace cufactor::dense
