#include "dense/tall/CudaTree.h"

namespace cufactor::dense {
namespace {

/// Its tiles hold whole triangles. That keeps their parts of Q triangular, on which the way back relies.
TileShape shapeForTriangles(const Block& source) {
  TileShape shape = TileShape::of(static_cast<int>(source.cols), source.scalar);
  shape.rows -= shape.rows % shape.cols;
  return shape;
}

}  // namespace

int Tree::mostTeams(int cols, const TileShape& shape) {
  int& resident = m_residentTeams[shape.threads() / 32];
  if (resident == 0) {
    resident = gpu::residentBlocks(reduceKernel(m_engine.scalar(), shape), kReduceSharedBytes);
  }
  const std::size_t teamBytes = bytesOf(m_engine.scalar()) * cols * cols;
  return static_cast<int>(std::clamp<std::size_t>(m_byteLimit / teamBytes, 1, resident));
}

Block Tree::reduceTo(int most, const Block& source, const Block& reflectors) {
  const auto cols = static_cast<int>(source.cols);
  const TileShape leaf = TileShape::of(cols, source.scalar);
  // No team starts with a tile that has fewer rows than columns, unless the matrix does.
  const Index tiles = (source.rows + leaf.rows - cols) / leaf.rows;
  auto teams = static_cast<int>(std::clamp<Index>(tiles, 1, mostTeams(cols, leaf)));
  Block triangles = m_engine.reserve(m_triangles, teams * cols, cols);
  m_levels = {{source, reflectors, triangles, leaf, teams, false}};

  const TileShape shape = shapeForTriangles(source);
  while (teams > most) {
    teams = divideUp(teams, 1 + shape.rows / cols);
    const Block others = rowsOf(triangles, teams * cols, triangles.rows);
    triangles.rows -= others.rows;
    m_levels.push_back({others, reflectors.data != nullptr ? others : Block{}, triangles, shape, teams, true});
  }
  for (const TreeLevel& level : m_levels) reduce(level);
  return triangles;
}

Block Tree::factor(const Block& source, const Block& reflectors) { return reduceTo(1, source, reflectors); }

Block Tree::absorb(const Block& triangle, const Block& source, const Block& reflectors) {
  const TileShape shape = shapeForTriangles(source);
  const Block root = reduceTo(shape.rows / shape.cols, source, reflectors);
  reduce({root, root, triangle, shape, 1, true});
  return root;
}

void Tree::expand() {
  for (auto level = m_levels.rbegin(); level != m_levels.rend(); ++level) {
    const TileShape& shape = level->shape;
    m_engine.context().launch(expandKernel(m_engine.scalar(), shape), level->teams, shape.threads() * kSharedStripBytes,
                              *level);
  }
}

void Tree::reduce(const TreeLevel& level) {
  m_engine.context().launch(reduceKernel(m_engine.scalar(), level.shape), level.teams, kReduceSharedBytes, level);
}

}  // namespace cufactor::dense
