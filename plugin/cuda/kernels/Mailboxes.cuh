// How tasks hand values to each other when the wait matters: a value is its own flag.
//
// An empty mailbox has all bits set, and a reader polls until its top 32 change. That takes one trip to the L2 cache
// where data, a fence and a flag take three.
#pragma once

#include <cstdint>
#include <cstring>

#include "cuda/kernels/Blocks.cuh"

namespace cufactor::gpu {

/// What one thread moves of a row of `Width` right-hand sides.
template <class T, int Width>
struct Parcel {
  static constexpr int kValues = Width == 1 ? 1 : 2;
  static constexpr int kPerRow = Width / kValues;

  T values[kValues];
};

/// An array of rows, seen by a thread that handles the same parcel of each.
template <class T, int Width>
class Mailboxes {
  using Item = Parcel<T, Width>;
  using Word = std::conditional_t<sizeof(Real<T>) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int kWords = sizeof(Item) / sizeof(Word);
  static constexpr Word kEmpty = ~Word{0};

 public:
  CUFACTOR_DEVICE Mailboxes(void* memory, std::int64_t firstRow, int parcel)
      : m_words(static_cast<Word*>(memory) + (firstRow * Item::kPerRow + parcel) * kWords) {}

  CUFACTOR_DEVICE void send(int row, const Item& item) const {
    Word words[kWords];
    std::memcpy(words, &item, sizeof item);
    CUFACTOR_UNROLL
    for (Word& word : words) word = topOf(word) == topOf(kEmpty) ? word & kEmpty >> 1 : word;  // another NaN
    storeRelaxed(at(row), words);
  }

  CUFACTOR_DEVICE void empty(int row) const {
    Word words[kWords];
    CUFACTOR_UNROLL
    for (Word& word : words) word = kEmpty;
    storeRelaxed(at(row), words);
  }

  /// Waits for several rows at once. A negative row gives zeros.
  template <int Count>
  CUFACTOR_DEVICE void receive(const int (&rows)[Count], Item (&items)[Count]) const {
    receive([&](int k) { return rows[k] >= 0; }, [&](int k) { return rows[k]; }, items);
  }

  template <int Count, class Wanted, class RowOf>
  CUFACTOR_DEVICE void receive(const Wanted& wanted, const RowOf& rowOf, Item (&items)[Count]) const {
    Word words[Count][kWords] = {};
    for (Patience patience;; patience.spend()) {
      CUFACTOR_UNROLL
      for (int k = 0; k < Count; ++k) {
        if (wanted(k)) loadRelaxed(at(rowOf(k)), words[k]);
      }
      unsigned highest = 0;  // with a comparison for each, the assembler waits for one load before it starts the next
      CUFACTOR_UNROLL
      for (int k = 0; k < Count * kWords; ++k) {
        const unsigned top = topOf(words[k / kWords][k % kWords]);
        highest = top > highest ? top : highest;
      }
      if (highest != topOf(kEmpty)) break;
    }
    std::memcpy(items, words, sizeof items);
  }

 private:
  CUFACTOR_DEVICE static unsigned topOf(Word word) { return static_cast<unsigned>(word >> (8 * sizeof word - 32)); }
  CUFACTOR_DEVICE Word* at(std::int64_t row) const { return m_words + row * (Item::kPerRow * kWords); }

  Word* m_words;
};

/// A front's part of L as mailboxes, a block each. Those of an urgent front are emptied before it starts.
template <class T>
class BlockMail {
 public:
  CUFACTOR_DEVICE BlockMail(Block<T>* blocks, Lane lane) : m_mailboxes(blocks, 0, lane.index), m_lane(lane) {}

  CUFACTOR_DEVICE void send(int block, Fragment<T> values) const { m_mailboxes.send(block, {{values.x, values.y}}); }
  CUFACTOR_DEVICE void empty(int block) const { m_mailboxes.empty(block); }

  /// Up to `Depth` neighbours in a row of L.
  struct Run {
    int first;
    int count;
    Block<T>* target;
  };

  /// Copies the runs once they have arrived.
  template <int Depth, int Count>
  CUFACTOR_DEVICE void receive(const Run (&runs)[Count]) const {
    Parcel<T, kBlockEntries> items[Count * Depth];
    const auto wanted = [&](int k) { return k % Depth < runs[k / Depth].count; };
    const auto blockOf = [&](int k) { return std::int64_t{runs[k / Depth].first} + k % Depth; };
    m_mailboxes.receive(wanted, blockOf, items);
    CUFACTOR_UNROLL
    for (int k = 0; k < Count * Depth; ++k) {
      if (wanted(k)) runs[k / Depth].target[k % Depth][m_lane] = {items[k].values[0], items[k].values[1]};
    }
  }

 private:
  Mailboxes<T, kBlockEntries> m_mailboxes;
  Lane m_lane;
};

}  // namespace cufactor::gpu
