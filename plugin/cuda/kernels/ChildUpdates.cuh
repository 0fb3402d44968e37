// The children's updates, as seen from a front that lies whole in shared memory.
#pragma once

#include "cuda/kernels/ActiveFront.cuh"

namespace cufactor::gpu {

/// The work goes in steps, in each of which every warp adds one block of the same child. The loads of many steps are
/// in flight together, across children too, as most have only a few blocks.
template <class T, int Warps>
class ChildUpdates {
  static constexpr int kGroup = 4;  ///< Steps without a branch between them.
  static constexpr int kBatch = (sizeof(T) > 8 || Warps == 1 ? 2 : 4) * kGroup;

 public:
  /// Does what needs no child to be finished.
  CUFACTOR_DEVICE ChildUpdates(const ActiveFront<T>& front, Team<Warps> team) : m_front(front), m_team(team) {
    if (front.children > 0) openChildren(0);
  }

  /// The children are added in their order. The team must have synchronized, and has again on return.
  CUFACTOR_DEVICE void addTo(Block<T>* blocks) {
    forEachBatch([&] { addBatch(entriesOf(blocks)); });
  }

  /// The reverse: sets each update to its entries of a self-adjoint front, in whole blocks.
  CUFACTOR_DEVICE void takeFrom(const Block<T>* blocks) {
    forEachBatch([&] { takeBatch(entriesOf(blocks)); });
  }

 private:
  template <class Work>
  CUFACTOR_DEVICE void forEachBatch(const Work& work) {
    CUFACTOR_NO_UNROLL
    for (int nextChild = kWarpSize; m_firstStep < m_endStep;) {
      work();
      m_firstStep += kBatch;
      if (m_firstStep < m_endStep) {
        describeSteps();
      } else if (nextChild < m_front.children) {
        openChildren(nextChild);
        nextChild += kWarpSize;
      }
    }
  }

  /// Each lane takes the link of one child.
  CUFACTOR_DEVICE void openChildren(int first) {
    m_children = lesser(kWarpSize, m_front.children - first);
    m_link = m_front.arguments.childLinks[m_front.firstChild + first + lesser(m_team.lane.index, m_children - 1)];
    m_firstStep = shuffle(m_link.firstStep, 0);
    m_endStep = shuffle(m_link.firstStep + childSteps(m_link.updateBlocks, Warps), m_children - 1);
    describeSteps();
  }

  /// Each lane works out this warp's block in one step of the next batch.
  CUFACTOR_DEVICE void describeSteps() {
    const int step = m_firstStep + m_team.lane.index;
    int child = 0;
    for (int range = m_children; range > 1; range -= range / 2) {
      if (shuffle(m_link.firstStep, child + range / 2) <= step) child += range / 2;
    }
    const int blocks = triangle(shuffle(m_link.updateBlocks, child));
    const int firstBlock = (step - shuffle(m_link.firstStep, child)) * Warps;
    const int block = firstBlock + m_team.warp;
    const int row = rowOfBlock(block);
    const int firstTarget = shuffle(m_link.firstTarget, child);
    const int updateOffset = shuffle(m_link.updateOffset, child);
    const bool exists = block < blocks;  // else any block will do, with rows that have no targets
    m_source = updateOffset + (exists ? block : 0);
    m_rowTargets = exists ? firstTarget + row * kBlockSize : 0;
    m_columnTargets = exists ? firstTarget + (block - triangle(row)) * kBlockSize : 0;
    m_childEnds = ballot(firstBlock < blocks && firstBlock + Warps >= blocks);
  }

  /// A lane's two entries of a child's block, and their padded row and columns in the front.
  struct Piece {
    Fragment<T> values;
    int row;
    int columns;  ///< A byte each.
  };

  CUFACTOR_DEVICE Fragment<T>& valuesOf(int step) const {
    return m_ownValues[std::size_t{shuffle(m_source, step)} * kWarpSize];
  }

  template <bool WithValues>
  CUFACTOR_DEVICE Piece load(int step) const {
    return {WithValues ? valuesOf(step) : Fragment<T>{}, m_ownRowTarget[shuffle(m_rowTargets, step)],
            *reinterpret_cast<const std::uint16_t*>(m_ownColumnTargets + shuffle(m_columnTargets, step))};
  }

  CUFACTOR_DEVICE void addBatch(T* entries) const {
    Piece pieces[kBatch];
    CUFACTOR_UNROLL
    for (int step = 0; step < kBatch; ++step) pieces[step] = load<true>(step);
    syncWarp();  // or the assembler puts some of the loads after the first sum
    CUFACTOR_UNROLL
    for (int step = 0; step < kBatch; ++step) {
      if (step % kGroup == 0 && step > 0 && m_firstStep + step >= m_endStep) break;
      const Piece& piece = pieces[step];
      const int end = piece.row == kNoTarget ? 0 : piece.row + 1;
      const int x = piece.columns & 255;
      const int y = piece.columns >> 8;
      T* atX = entries + (entryRowOffset(piece.row) + entryColumnOffset(x));
      T* atY = entries + (entryRowOffset(piece.row) + entryColumnOffset(y));
      const Fragment<T> sum = piece.values + Fragment<T>{x < end ? *atX : T{}, y < end ? *atY : T{}};
      if (x < end) *atX = sum.x;
      if (y < end) *atY = sum.y;
      if (Warps == 1 || (m_childEnds >> step & 1) != 0) m_team.sync();
    }
  }

  CUFACTOR_DEVICE void takeBatch(const T* entries) const {
    const auto entryAt = [&](int row, int column) {
      if (row == kNoTarget || column == kNoTarget) return T{};
      const T entry = entries[entryRowOffset(greater(row, column)) + entryColumnOffset(lesser(row, column))];
      return row < column ? conjugated(entry) : entry;
    };
    CUFACTOR_NO_UNROLL
    for (int first = 0; first < lesser(kBatch, m_endStep - m_firstStep); first += kGroup) {
      Piece pieces[kGroup];
      CUFACTOR_UNROLL
      for (int k = 0; k < kGroup; ++k) pieces[k] = load<false>(first + k);
      CUFACTOR_UNROLL
      for (int k = 0; k < kGroup; ++k) {
        const Piece& piece = pieces[k];
        const Fragment<T> values{entryAt(piece.row, piece.columns & 255), entryAt(piece.row, piece.columns >> 8)};
        Fragment<T>& stored = valuesOf(first + k);
        if (shuffle(m_rowTargets, first + k) != 0) stored = values;
      }
    }
  }

  const ActiveFront<T>& m_front;
  Team<Warps> m_team;
  // The lane's part of the first update block, and of the first block's targets.
  Fragment<T>* m_ownValues = opaque(&m_front.updateAt(0)[0][m_team.lane]);
  const std::uint8_t* m_ownRowTarget = opaque(m_front.arguments.childTargets + m_team.lane.row());
  const std::uint8_t* m_ownColumnTargets = opaque(m_front.arguments.childTargets + m_team.lane.column());
  int m_children = 0;  ///< Whose links the lanes hold.
  ChildLink m_link{};
  int m_firstStep = 0;
  int m_endStep = 0;
  // Of the lane's step in the batch.
  unsigned m_source = 0;
  unsigned m_rowTargets = 0;
  unsigned m_columnTargets = 0;
  unsigned m_childEnds = 0;  ///< A bit for each step that is a child's last.
};

}  // namespace cufactor::gpu
