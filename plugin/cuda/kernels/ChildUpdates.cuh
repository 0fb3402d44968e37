// The children's updates, as seen from a front that lies whole in shared memory.
#pragma once

#include "cuda/kernels/ActiveFront.cuh"

namespace cufactor::gpu {

/// The work goes in steps, in each of which every warp adds one block of the same child. The loads of many steps are
/// in flight together, across children too, as most have only a few blocks.
template <class T, int Warps>
class ChildUpdates {
  static constexpr int kGroup = 4;  ///< Steps without a branch between them.
  static constexpr int kBatch = (sizeof(T) > 8 ? 2 : 4) * kGroup;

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
    m_source = block < blocks ? updateOffset + block : -1;
    m_rowTargets = firstTarget + row * kBlockSize;
    m_columnTargets = firstTarget + (block - triangle(row)) * kBlockSize;
    m_childEnds = ballot(firstBlock < blocks && firstBlock + Warps >= blocks);
  }

  /// A lane's two entries of a child's block, and their padded row and columns in the front.
  struct Piece {
    Fragment<T> values{};
    int row = kNoTarget;
    int columns = 0;  ///< A byte each.
  };

  template <bool WithValues>
  CUFACTOR_DEVICE Piece load(int step) const {
    const std::uint8_t* targets = m_front.arguments.childTargets;
    const int source = shuffle(m_source, step);
    const int row = shuffle(m_rowTargets, step) + m_team.lane.row();
    const int column = shuffle(m_columnTargets, step) + m_team.lane.column();
    if (source < 0) return {};
    return {WithValues ? m_front.updateAt(source)[0][m_team.lane] : Fragment<T>{}, targets[row],
            *reinterpret_cast<const std::uint16_t*>(targets + column)};
  }

  CUFACTOR_DEVICE void addBatch(T* entries) const {
    const int steps = m_endStep - m_firstStep;
    Piece pieces[kBatch];
    CUFACTOR_UNROLL
    for (int first = 0; first < kBatch; first += kGroup) {
      if (first >= steps) break;
      CUFACTOR_UNROLL
      for (int step = first; step < first + kGroup; ++step) pieces[step] = load<true>(step);
    }
    CUFACTOR_UNROLL
    for (int first = 0; first < kBatch; first += kGroup) {
      if (first >= steps) break;
      int places[kGroup][2];
      CUFACTOR_UNROLL
      for (int k = 0; k < 2 * kGroup; ++k) {
        const Piece& piece = pieces[first + k / 2];
        const int column = k % 2 == 0 ? piece.columns & 255 : piece.columns >> 8;
        const bool exists = piece.row != kNoTarget && column <= piece.row;
        places[k / 2][k % 2] = exists ? entryRowOffset(piece.row) + entryColumnOffset(column) : -1;
      }
      CUFACTOR_UNROLL
      for (int k = 0; k < kGroup; ++k) {
        const int x = places[k][0];
        const int y = places[k][1];
        const Fragment<T> sum =
            pieces[first + k].values + Fragment<T>{x < 0 ? T{} : entries[x], y < 0 ? T{} : entries[y]};
        if (x >= 0) entries[x] = sum.x;
        if (y >= 0) entries[y] = sum.y;
        if (Warps == 1 || (m_childEnds >> (first + k) & 1) != 0) m_team.sync();
      }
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
        if (const int source = shuffle(m_source, first + k); source >= 0) {
          m_front.updateAt(source)[0][m_team.lane] = values;
        }
      }
    }
  }

  const ActiveFront<T>& m_front;
  Team<Warps> m_team;
  int m_children = 0;  ///< Whose links the lanes hold.
  ChildLink m_link{};
  int m_firstStep = 0;
  int m_endStep = 0;
  // Of the lane's step in the batch.
  int m_source = 0;
  int m_rowTargets = 0;
  int m_columnTargets = 0;
  unsigned m_childEnds = 0;  ///< A bit for each step that is a child's last.
};

}  // namespace cufactor::gpu
