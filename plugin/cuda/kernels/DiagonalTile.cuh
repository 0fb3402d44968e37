// A solve with one tile on the diagonal of L, by a thread block with a warp for each block row.
#pragma once

#include "cuda/kernels/Vectors.cuh"

namespace cufactor::gpu {

/// Substitution goes from block to block, and the whole solve waits for it. So an urgent tile is inverted while its
/// right-hand sides are still on their way, and they are multiplied by the inverse, with one step of refinement.
///
/// That is as accurate: with k for the tile's condition, the error before refinement is kε, and k² is at most the
/// matrix's condition.
template <Direction D, class T, int Width>
class DiagonalTile {
  using Sum = ProductSum<T, Width>;
  /// Without tensor cores, wider types need too many shuffles for it; complex doubles too much shared memory.
  static constexpr bool kMayInvert = std::is_same_v<T, float> || (kOnTensorCores<T> && !kIsComplex<T>);

 public:
  static constexpr int kSharedBlocks = (kMayInvert ? 2 : 1) * triangle(kTileBlocks);

  CUFACTOR_DEVICE DiagonalTile(Block<T>* memory, int rows, bool urgent, Team<kSolveWarps> team)
      : m_triangle(memory), m_inverse(memory + triangle(kTileBlocks)), m_rows(rows), m_urgent(urgent), m_team(team) {}

  CUFACTOR_DEVICE void startLoading(const Block<T>* factor, const FrontShape& shape, int tile) const {
    startDiagonalCopy(m_triangle, factor, shape, tile, m_team);
  }

  CUFACTOR_DEVICE void prepare() const {
    if (!isInverted()) return;
    awaitCopies<0>();
    syncBlock();
    if (hasRow()) invertColumn();
    syncBlock();
    if (!hasRow()) return;
    const Lane lane = m_team.lane;
    if (D == kForward) transpose(m_inverse);
    const Fragment<T> own = unpack<D == kBackward>(*ownBlock(m_triangle, m_team.warp), lane).triangle;
    if (D == kBackward) transpose(m_triangle);
    syncWarp();
    (*ownBlock(m_triangle, m_team.warp))[lane] = own;
  }

  /// In place. `scratch` has room for two more tiles of vectors. The copies must have arrived, and the team must have
  /// synchronized, as it has again on return.
  CUFACTOR_DEVICE void solve(Vectors<T, Width> vectors, Block<T>* scratch) const {
    const Lane lane = m_team.lane;
    if (!isInverted()) {
      if (m_team.warp == 0) solveTriangle<D>(m_triangle, m_rows, vectors, lane);
      return syncBlock();
    }
    const Vectors<T, Width> rough(scratch);
    const Vectors<T, Width> residual(scratch + kTileBlocks);
    const Fragment<T> values = hasRow() ? vectors.load(m_team.warp, lane) : Fragment<T>{};
    const Fragment<T> solved = rowTimes(m_inverse, vectors);
    rough.store(m_team.warp, lane, solved);
    syncBlock();
    residual.store(m_team.warp, lane, values - rowTimes(m_triangle, rough));
    syncBlock();
    const Fragment<T> refined = solved + rowTimes(m_inverse, residual);
    if (hasRow()) vectors.store(m_team.warp, lane, refined);
    syncBlock();
  }

 private:
  CUFACTOR_DEVICE bool isInverted() const { return kMayInvert && m_urgent && m_rows > 2; }
  CUFACTOR_DEVICE bool hasRow() const { return m_team.warp < m_rows; }

  /// Whether this warp's row of the tile, or going backward of its adjoint, has a block in that column.
  CUFACTOR_DEVICE bool owns(int column) const {
    return hasRow() && (D == kForward ? column <= m_team.warp : column >= m_team.warp && column < m_rows);
  }
  CUFACTOR_DEVICE Block<T>* ownBlock(Block<T>* blocks, int column) const {
    return blocks + (D == kForward ? triangle(m_team.warp) + column : triangle(column) + m_team.warp);
  }

  /// Leaves the adjoints of the blocks in this warp's column of L⁻¹.
  CUFACTOR_DEVICE void invertColumn() const {
    const Lane lane = m_team.lane;
    const int first = m_team.warp;
    Fragment<T> row[kTileBlocks][1] = {{identity<T>(lane)}};
    const auto blockAt = [&](int i, int j) -> const Block<T>& {
      return m_triangle[triangle(lesser(first + i, m_rows - 1)) + lesser(first + j, m_rows - 1)];
    };
    divideByTriangle<false>(row, m_rows - first, blockAt, lane,
                            [&](int column) { m_inverse[triangle(first + column) + first][lane] = row[column][0]; });
  }

  /// Replaces this warp's blocks by their adjoints.
  CUFACTOR_DEVICE void transpose(Block<T>* blocks) const {
    Fragment<T> adjoints[kTileBlocks] = {};
    CUFACTOR_UNROLL
    for (int column = 0; column < kTileBlocks; ++column) {
      if (owns(column)) adjoints[column] = ownBlock(blocks, column)->adjoint(m_team.lane);
    }
    syncWarp();
    CUFACTOR_UNROLL
    for (int column = 0; column < kTileBlocks; ++column) {
      if (owns(column)) (*ownBlock(blocks, column))[m_team.lane] = adjoints[column];
    }
  }

  CUFACTOR_DEVICE Fragment<T> rowTimes(Block<T>* blocks, Vectors<T, Width> vectors) const {
    const Lane lane = m_team.lane;
    Sum sums[2];  // two chains of products
    CUFACTOR_UNROLL
    for (int column = 0; column < kTileBlocks; ++column) {
      const Fragment<T> block = owns(column) ? (*ownBlock(blocks, column))[lane] : Fragment<T>{};
      const Fragment<T> values = owns(column) ? vectors.load(column, lane) : Fragment<T>{};
      sums[column % 2].add(block, values, lane);
    }
    return (sums[0] + sums[1]).total(lane);
  }

  Block<T>* m_triangle;
  Block<T>* m_inverse;
  int m_rows;
  bool m_urgent;
  Team<kSolveWarps> m_team;
};

}  // namespace cufactor::gpu
