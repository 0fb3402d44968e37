// The rows of a front in a solve: where their values come from, and where they go.
#pragma once

#include "cuda/Kernels.h"
#include "cuda/kernels/Vectors.cuh"

namespace cufactor::gpu {

/// Going forward, a row is its entry of b, if a pivot, plus its children's slots. Solved pivots go to the mailboxes of
/// the forward result, and update rows to their slots in the parent.
///
/// Going backward, pivots come from the forward result, and update rows from the solution. Solved pivots go there,
/// and to x.
///
/// Rows are counted with padding. `vectors` holds `count` of them from `first` on, and an int for each follows it.
template <Direction D, class T, int Width, int Warps>
class SolveRows {
  using Item = Parcel<T, Width>;
  static constexpr int kRowsAtOnce = Team<Warps>::kThreads / Item::kPerRow;

 public:
  CUFACTOR_DEVICE SolveRows(const SolveArguments& arguments, const SolveTask& task, int group, int firstBlock,
                            int blocks, Block<T>* memory, Team<Warps> team)
      : m_arguments(arguments),
        m_task(task),
        m_shape(task.front),
        m_first(firstBlock * kBlockSize),
        m_count(blocks * kBlockSize),
        m_ownRow(team.thread() / Item::kPerRow),
        m_parcel(team.thread() % Item::kPerRow),
        m_column(group * Width + m_parcel * Item::kValues),
        m_mailboxes(arguments.mailboxes, group * arguments.mailboxRows, m_parcel),
        m_vectors(memory),
        m_destinations(reinterpret_cast<int*>(memory + blocks)) {}

  CUFACTOR_DEVICE Vectors<T, Width> vectors() const { return m_vectors; }

  /// Waits for the rows' values. The team must synchronize before it uses them.
  CUFACTOR_DEVICE void gather() const {
    constexpr int kRows = Warps > 1 ? 1 : Width == 1 && D == kForward ? 2 : 4;  // a thread's, in flight together
    for (int first = m_ownRow; first < m_count; first += kRows * kRowsAtOnce) {
      Item items[kRows] = {};
      int destinations[kRows];
      CUFACTOR_UNROLL
      for (int k = 0; k < kRows; ++k) destinations[k] = destinationOf(first + k * kRowsAtOnce);
      D == kForward ? sumSlots(first, destinations, items) : receiveRows(first, items);
      CUFACTOR_UNROLL
      for (int k = 0; k < kRows; ++k) {
        const int row = first + k * kRowsAtOnce;
        if (row >= m_count) break;
        m_vectors.set(row, m_parcel, items[k]);
        if (m_parcel == 0) m_destinations[row] = destinations[k];
      }
    }
  }

  /// Sends on the rows of some blocks, counted from the first here. The team must have synchronized.
  CUFACTOR_DEVICE void publish(int beginBlock, int endBlock) const {
    for (int row = beginBlock * kBlockSize + m_ownRow; row < endBlock * kBlockSize; row += kRowsAtOnce) {
      const int destination = m_destinations[row];
      if (destination < 0) continue;
      const Item item = m_vectors.get(row, m_parcel);
      const int pivot = m_task.front.firstPivot + m_first + row;
      if (D == kForward) {
        m_mailboxes.send(m_first + row < m_shape.pivots ? pivot : firstSlot() + destination, item);
        continue;
      }
      m_mailboxes.send(m_arguments.size + pivot, item);
      m_mailboxes.empty(pivot);  // whoever else read it has passed its results up the tree, or we would not be here
      CUFACTOR_UNROLL
      for (int k = 0; k < Item::kValues; ++k) {
        if (m_column + k >= m_arguments.columns) break;
        static_cast<T*>(m_arguments.x)[destination + (m_column + k) * m_arguments.xStride] = item.values[k];
      }
    }
  }

  /// This thread's mailbox among the solved rows of a tile of the front, or -1.
  CUFACTOR_DEVICE int solvedMailbox(int tile) const {
    const int row = m_ownRow < m_shape.blocksIn(tile) * kBlockSize
                        ? frontRow(m_shape.firstBlockOf(tile) * kBlockSize + m_ownRow)
                        : -1;
    if (row < 0) return -1;
    return D == kForward ? m_task.front.firstPivot + row : m_arguments.size + columnOf(row);
  }

  CUFACTOR_DEVICE void receiveSolved(int mailbox, Vectors<T, Width> tile) const {
    if (m_ownRow >= kTileSize) return;
    Item item[1];
    m_mailboxes.receive({mailbox}, item);
    tile.set(m_ownRow, m_parcel, item[0]);
  }

 private:
  CUFACTOR_DEVICE int firstSlot() const { return 2 * m_arguments.size; }

  /// The front's row without padding; -1 for padding.
  CUFACTOR_DEVICE int frontRow(int padded) const {
    const int inUpdate = padded - m_shape.pivotBlocks * kBlockSize;
    if (inUpdate < 0) return padded < m_shape.pivots ? padded : -1;
    return inUpdate < m_task.front.updateRows ? m_shape.pivots + inUpdate : -1;
  }
  CUFACTOR_DEVICE int ownFrontRow(int row) const { return row < m_count ? frontRow(m_first + row) : -1; }

  CUFACTOR_DEVICE int columnOf(int row) const { return m_task.front.rowOfFactor(row, m_arguments.rows); }

  /// The user's row for a pivot, and the slot for an update row.
  CUFACTOR_DEVICE int destinationOf(int local) const {
    const int row = ownFrontRow(local);
    if (row < 0 || (D == kBackward && row >= m_shape.pivots)) return -1;
    if (row < m_shape.pivots && m_arguments.permutation == nullptr) return m_task.front.firstPivot + row;
    return *(row < m_shape.pivots ? m_arguments.permutation + m_task.front.firstPivot + row
                                  : m_arguments.slotOfRow + m_task.front.firstRow + row - m_shape.pivots);
  }

  template <int Rows>
  CUFACTOR_DEVICE void receiveRows(int first, Item (&items)[Rows]) const {
    int mailboxes[Rows];
    CUFACTOR_UNROLL
    for (int k = 0; k < Rows; ++k) mailboxes[k] = columnOf(ownFrontRow(first + k * kRowsAtOnce));
    CUFACTOR_UNROLL
    for (int k = 0; k < Rows; ++k) {
      const int row = ownFrontRow(first + k * kRowsAtOnce);
      mailboxes[k] = row < 0 ? -1 : mailboxes[k] + (row < m_shape.pivots ? 0 : m_arguments.size);
    }
    m_mailboxes.receive(mailboxes, items);
  }

  template <int Rows>
  CUFACTOR_DEVICE void sumSlots(int first, const int (&destinations)[Rows], Item (&items)[Rows]) const {
    constexpr int kSlots = (sizeof(Item) > 16 ? 4 : 8) / Rows;  // of each row, in flight together
    const int* offsets = m_arguments.slotOffsets + m_task.front.firstPivot + m_task.front.firstRow;
    int next[Rows];
    int end[Rows];
    CUFACTOR_UNROLL
    for (int k = 0; k < Rows; ++k) {
      const int row = m_task.children > 0 ? ownFrontRow(first + k * kRowsAtOnce) : -1;
      next[k] = row < 0 ? 0 : offsets[row];
      end[k] = row < 0 ? 0 : offsets[row + 1];
    }
    CUFACTOR_UNROLL
    for (int k = 0; k < Rows * Item::kValues; ++k) {
      const int row = k / Item::kValues;
      const int column = m_column + k % Item::kValues;
      if (destinations[row] >= 0 && m_first + first + row * kRowsAtOnce < m_shape.pivots &&
          column < m_arguments.columns) {
        items[row].values[k % Item::kValues] =
            static_cast<const T*>(m_arguments.b)[destinations[row] + column * m_arguments.bStride];
      }
    }
    for (;;) {
      int slots[Rows * kSlots];
      bool any = false;
      CUFACTOR_UNROLL
      for (int k = 0; k < Rows * kSlots; ++k) {
        slots[k] = next[k / kSlots] < end[k / kSlots] ? firstSlot() + next[k / kSlots]++ : -1;
        any |= slots[k] >= 0;
      }
      if (!any) return;
      Item received[Rows * kSlots];
      m_mailboxes.receive(slots, received);
      CUFACTOR_UNROLL
      for (int k = 0; k < Rows * kSlots; ++k) {
        CUFACTOR_UNROLL
        for (int v = 0; v < Item::kValues; ++v)
          items[k / kSlots].values[v] = items[k / kSlots].values[v] + received[k].values[v];
        if (slots[k] >= 0) m_mailboxes.empty(slots[k]);
      }
    }
  }

  const SolveArguments& m_arguments;
  const SolveTask& m_task;
  FrontShape m_shape;
  int m_first;
  int m_count;
  int m_ownRow;
  int m_parcel;
  int m_column;
  Mailboxes<T, Width> m_mailboxes;
  Vectors<T, Width> m_vectors;
  int* m_destinations;
};

}  // namespace cufactor::gpu
