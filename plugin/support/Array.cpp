#include "support/Array.h"

#include <cufactor/Error.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <string>

#include "support/InvalidInput.h"

namespace cufactor {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

}  // namespace

OutOfMemory::OutOfMemory(const char* kind, std::size_t needed, std::size_t available) noexcept
    : m_needed(needed), m_free(available) {
  std::snprintf(m_message.data(), m_message.size(), "out of %s memory: at least %zu bytes needed, %zu bytes free", kind,
                needed, available);
}

void throwHostOutOfMemory(std::size_t bytesNeeded) {
  throw OutOfMemory("host", bytesNeeded, static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE)));
}

void requireHostMemory(std::size_t bytes) {
  if (bytes < 32 * kHugePageBytes) return;
  auto total = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (std::size_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) total = std::min(total, limit);
  if (bytes > total) throw OutOfMemory("host", bytes, total);
}

void* allocateHost(std::size_t bytes) {
  const bool huge = bytes >= kHugePageBytes;
  void* block =
      huge ? operator new(bytes, std::align_val_t(kHugePageBytes), std::nothrow) : operator new(bytes, std::nothrow);
  if (block == nullptr) throwHostOutOfMemory(bytes);
  if (huge) madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

void freeHost(void* block, std::size_t bytes) noexcept {
  if (bytes >= kHugePageBytes) {
    operator delete(block, std::align_val_t(kHugePageBytes));
  } else {
    operator delete(block);
  }
}

int checkedCount(std::int64_t count, const char* what) {
  constexpr int kLimit = 2'100'000'000;  // leaves room to step past the end of a range
  if (count > kLimit) {
    throw InvalidInput("the matrix is too large: it has " + std::to_string(count) + " " + what + ", and the limit is " +
                       std::to_string(kLimit));
  }
  return static_cast<int>(count);
}

int countsToOffsets(Array<int>& counts, const char* what) {
  counts.back() = 0;
  std::int64_t total = 0;
  for (int& item : counts) total += std::exchange(item, static_cast<int>(total));
  return checkedCount(total, what);
}

Lists groupByKey(const Array<int>& keys, int keyCount) {
  Lists lists;
  lists.offsets.assign(keyCount + 1, 0);
  for (const int key : keys) {
    if (key >= 0) ++lists.offsets[key];
  }
  std::partial_sum(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
  lists.items.resize(lists.offsets.back());
  for (int position = sizeOf(keys) - 1; position >= 0; --position) {
    if (keys[position] >= 0) lists.items[--lists.offsets[keys[position]]] = position;
  }
  return lists;
}

}  // namespace cufactor
