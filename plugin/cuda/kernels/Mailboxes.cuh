// How the tasks of a solve hand values to each other: a value is its own flag.
//
// An empty mailbox has all bits set, and a reader polls until that changes. That takes one trip to the L2 cache where
// data, a fence and a flag take three.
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
    for (Word& word : words) word = word == kEmpty ? kEmpty >> 1 : word;  // another NaN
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
    Word words[Count][kWords] = {};
    for (Patience patience;; patience.spend()) {
      CUFACTOR_UNROLL
      for (int k = 0; k < Count; ++k) {
        if (rows[k] >= 0) loadRelaxed(at(rows[k]), words[k]);
      }
      bool missing = false;
      CUFACTOR_UNROLL
      for (int k = 0; k < Count * kWords; ++k) missing |= words[k / kWords][k % kWords] == kEmpty;
      if (!missing) break;
    }
    std::memcpy(items, words, sizeof items);
  }

 private:
  CUFACTOR_DEVICE Word* at(int row) const { return m_words + std::int64_t{row} * (Item::kPerRow * kWords); }

  Word* m_words;
};

}  // namespace cufactor::gpu
