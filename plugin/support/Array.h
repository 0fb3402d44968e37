// The array type of the host code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <span>
#include <utility>
#include <vector>

namespace cufactor {

/// Throws OutOfMemory. Large blocks ask for huge pages, since first touching small ones costs as much as filling them.
void* allocateHost(std::size_t bytes);
void freeHost(void* block, std::size_t bytes) noexcept;
/// Throws if the machine, or the container, has less memory in all. Allocation alone would succeed, and swap later.
void requireHostMemory(std::size_t bytes);
[[noreturn]] void throwHostOutOfMemory(std::size_t bytesNeeded);

template <class T>
struct UninitializedAllocator {
  using value_type = T;

  UninitializedAllocator() = default;
  template <class Other>
  explicit UninitializedAllocator(const UninitializedAllocator<Other>& /*other*/) noexcept {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocateHost(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { freeHost(block, count * sizeof(T)); }

  template <class Item>
  void construct(Item* /*item*/) noexcept {
    static_assert(std::is_trivially_copyable_v<Item>);
  }
  template <class Item, class First, class... Rest>
  void construct(Item* item, First&& first, Rest&&... rest) {
    new (item) Item(std::forward<First>(first), std::forward<Rest>(rest)...);
  }

  bool operator==(const UninitializedAllocator& /*other*/) const { return true; }
};

/// A vector of plain data that leaves new items unwritten unless given a value, so that threads can fill it.
template <class T>
using Array = std::vector<T, UninitializedAllocator<T>>;

template <class Container>
int sizeOf(const Container& container) {
  return static_cast<int>(container.size());
}

/// Returns `count`, or refuses the input if it is too large for the int that holds it.
int checkedCount(std::int64_t count, const char* what);

/// Replaces counts by their running offsets. The last item, whatever it held, becomes the total, which is returned.
int countsToOffsets(Array<int>& counts, const char* what);

/// Lists of integers, one after another.
struct Lists {
  Array<int> offsets = {0};
  Array<int> items;

  int size() const { return sizeOf(offsets) - 1; }
  std::span<const int> operator[](int list) const {
    return {items.data() + offsets[list], items.data() + offsets[list + 1]};
  }
};

/// List k holds, in order, the positions of `keys` that hold k. Negative keys are left out.
Lists groupByKey(const Array<int>& keys, int keyCount);

}  // namespace cufactor
