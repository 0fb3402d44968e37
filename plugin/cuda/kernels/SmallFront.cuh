// A whole front in shared memory, by one warp or one thread block. Start reading the kernels here.
#pragma once

#include "cuda/kernels/Panel.cuh"

namespace cufactor::gpu {

/// Walks over the blocks of all children's updates, a block for each warp at a time.
template <class T, int Warps>
class ChildBlocks {
 public:
  /// A lane's two entries of a child's block, and their padded row and columns in the parent.
  struct Piece {
    Fragment<T> values;
    int row;
    int columns;  ///< A byte each.
  };

  CUFACTOR_DEVICE ChildBlocks(const ActiveFront<T>& front, Team<Warps> team) : m_front(front), m_team(team) {
    loadLinks(0);
  }

  CUFACTOR_DEVICE bool atEndOfChild() const { return m_step >= m_blocks; }
  CUFACTOR_DEVICE bool done() const { return atEndOfChild() && m_nextChild == m_front.children; }

  /// Starts the loads of this warp's next block, if it has one.
  CUFACTOR_DEVICE Piece next() {
    if (atEndOfChild() && m_nextChild < m_front.children) openChild();
    Piece piece{{}, kNoTarget, 0};
    if (const int block = m_step + m_team.warp; block < m_blocks) {
      while (m_column > m_row) m_column -= ++m_row;
      const std::uint8_t* targets = m_front.arguments.childTargets + m_firstTarget;
      piece.values = m_front.updateAt(m_updateOffset + block)[0][m_team.lane];
      piece.row = targets[m_row * kBlockSize + m_team.lane.row()];
      piece.columns = *reinterpret_cast<const std::uint16_t*>(targets + (m_column * kBlockSize + m_team.lane.column()));
    }
    m_step += Warps;
    m_column += Warps;
    return piece;
  }

 private:
  CUFACTOR_DEVICE void loadLinks(int first) {
    const int child = first + m_team.lane.index;
    if (child < m_front.children) m_link = m_front.arguments.childLinks[m_front.firstChild + child];
  }

  CUFACTOR_DEVICE void openChild() {
    const int holder = m_nextChild % kWarpSize;
    if (holder == 0 && m_nextChild > 0) loadLinks(m_nextChild);
    m_updateOffset = shuffle(m_link.updateOffset, holder);
    m_firstTarget = shuffle(m_link.firstTarget, holder);
    m_blocks = triangle(shuffle(m_link.updateBlocks, holder));
    m_step = m_row = 0;
    m_column = m_team.warp;
    ++m_nextChild;
  }

  const ActiveFront<T>& m_front;
  Team<Warps> m_team;
  ChildLink m_link{};  ///< Each lane holds one child's.
  int m_nextChild = 0;
  int m_updateOffset = 0;
  int m_firstTarget = 0;
  int m_blocks = 0;
  int m_step = 0;
  int m_row = 0;
  int m_column = 0;
};

/// Adds the children's updates, in their order. Loads run ahead across children, as most are only a few blocks.
template <class T, int Warps>
CUFACTOR_DEVICE void addChildren(Block<T>* blocks, ChildBlocks<T, Warps>& children, Team<Warps> team) {
  constexpr int kBatch = sizeof(T) > 8 ? 6 : 12;
  while (!children.done()) {
    typename ChildBlocks<T, Warps>::Piece pieces[kBatch] =
        {};  // or they count as live, and are spilled, through all other tasks
    unsigned endsChild = 0;
    int count = 0;
    CUFACTOR_UNROLL
    for (int k = 0; k < kBatch; ++k) {
      if (children.done()) break;
      pieces[k] = children.next();
      endsChild |= children.atEndOfChild() ? 1U << k : 0;
      ++count;
    }
    CUFACTOR_UNROLL
    for (int k = 0; k < kBatch; ++k) {
      if (k == count) break;
      const int row = pieces[k].row;
      const int xColumn = pieces[k].columns & 255;
      const int yColumn = pieces[k].columns >> 8;
      const bool hasX = row != kNoTarget && xColumn <= row;
      const bool hasY = row != kNoTarget && yColumn <= row;
      T* entries = entriesOf(blocks) + entryRowOffset(row);
      const Fragment<T> sum = pieces[k].values + Fragment<T>{hasX ? entries[entryColumnOffset(xColumn)] : T{},
                                                             hasY ? entries[entryColumnOffset(yColumn)] : T{}};
      if (hasX) entries[entryColumnOffset(xColumn)] = sum.x;
      if (hasY) entries[entryColumnOffset(yColumn)] = sum.y;
      if ((endsChild >> k & 1) != 0) team.sync();
    }
  }
}

/// Subtracts the factored columns from the rest of the front, two by two blocks at a time, and stores the result.
template <class T, int Warps>
CUFACTOR_DEVICE void storeUpdate(const ActiveFront<T>& front, Block<T>* blocks, Team<Warps> team) {
  const int depth = front.shape.pivotBlocks;
  const int last = front.shape.updateBlocks - 1;
  const Lane lane = team.lane;
  Block<T>* update = front.updateAt(front.updateOffset);
  const auto rowOf = [&](int index) { return blocks + triangle(depth + lesser(index, last)); };
  for (int top = 0, left = 2 * team.warp;; left += 2 * Warps) {
    while (left > top) left -= top += 2;
    if (top > last) break;
    const Block<T>* rows[2] = {rowOf(top), rowOf(top + 1)};
    const Block<T>* columns[2] = {rowOf(left), rowOf(left + 1)};
    const auto exists = [&](int i, int j) { return top + i <= last && left + j <= top + i; };
    Fragment<T> sums[2][2];  // by column
    CUFACTOR_UNROLL
    for (int k = 0; k < 4; ++k) {
      sums[k / 2][k % 2] = exists(k % 2, k / 2) ? rows[k % 2][depth + left + k / 2][lane] : Fragment<T>{};
    }
    CUFACTOR_UNROLL_TWICE
    for (int column = 0; column < depth; ++column) {
      const Left<T> operands[2] = {Left<T>::of(rows[0][column], lane), Left<T>::of(rows[1][column], lane)};
      accumulate<kSubtract>(sums[0], operands, Right<T>::of(columns[0][column], lane));
      accumulate<kSubtract>(sums[1], operands, Right<T>::of(columns[1][column], lane));
    }
    CUFACTOR_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (exists(k % 2, k / 2)) update[triangle(top + k % 2) + left + k / 2][lane] = sums[k / 2][k % 2];
    }
  }
}

template <class T, int Warps>
CUFACTOR_DEVICE void factorSmallFront(const FactorArguments& arguments, int index, Block<T>* blocks, Team<Warps> team) {
  const Bucket bucket = arguments.entryMap.buckets[index];
  const ActiveFront<T> front(arguments, index);
  const FrontShape& shape = front.shape;
  ChildBlocks<T, Warps> children(front, team);

  front.loadEntries(blocks, triangle(shape.blocks()), bucket, team);
  front.completeDiagonal(blocks, 0, shape.pivotBlocks, team);
  mark(1);
  front.awaitChildren(team);
  mark(2);
  addChildren(blocks, children, team);
  mark(3);
  Panel<T, Warps>(front, blocks, 0, shape.blocks(), team).factor(shape.pivotBlocks);
  mark(4);
  storeUpdate(front, blocks, team);
  team.sync();
  mark(5);
  if (team.thread() == 0 && front.parentCounter >= 0) addRelease(arguments.counters + front.parentCounter, 1);
}

}  // namespace cufactor::gpu
