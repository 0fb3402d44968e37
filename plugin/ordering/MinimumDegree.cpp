#include "ordering/MinimumDegree.h"

#include <amd.h>
#include <camd.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace cufactor {
namespace {

/// Numbers vertices in the order in which they are first seen.
class Numbering {
 public:
  explicit Numbering(int most) {
    std::size_t slots = 16;
    while (slots < std::size_t{2} * most) slots *= 2;
    m_slots.assign(slots, {-1, 0});
  }

  int count() const { return m_count; }
  int numberOf(int vertex) {
    const std::size_t mask = m_slots.size() - 1;
    std::size_t slot = scramble(vertex) & mask;
    while (m_slots[slot].vertex >= 0 && m_slots[slot].vertex != vertex) slot = (slot + 1) & mask;
    if (m_slots[slot].vertex < 0) m_slots[slot] = {vertex, m_count++};
    return m_slots[slot].number;
  }

 private:
  struct Slot {
    int vertex;
    int number;
  };

  Array<Slot> m_slots;
  int m_count = 0;
};

/// The graph of the part's vertices, followed by those round it, which keep only their edges into the part.
Lists withHalo(const Graph& graph, const Array<int>& part, Array<int>& localIndex) {
  const int size = sizeOf(part);
  Lists local;
  local.offsets.resize(size + 1);
  for (int k = 0; k < size; ++k) {
    localIndex[part[k]] = k;
    local.offsets[k] = graph.degree(part[k]);
  }
  const int ownEdges = countsToOffsets(local.offsets, "edges");
  local.items.reserve(std::size_t{3} * ownEdges + std::size_t{8} * size);
  int haloEdges = 0;
  for (const int vertex : part) {
    for (const int other : graph.neighboursOf(vertex)) {
      local.items.push_back(localIndex[other] < 0 ? ~other : localIndex[other]);
      haloEdges += localIndex[other] < 0;
    }
  }

  Numbering halo(haloEdges);
  Array<int> next(haloEdges + 1, 0);
  for (int& other : local.items) {
    if (other >= 0) continue;
    other = size + halo.numberOf(~other);
    ++next[other - size];
  }
  for (int k = 0; k < halo.count(); ++k) {
    const int first = local.offsets.back();
    local.offsets.push_back(first + std::exchange(next[k], first));
  }
  local.items.resize(local.offsets.back());
  for (int k = 0; k < size; ++k) {
    for (const int other : local[k]) {
      if (other >= size) local.items[next[other - size]++] = k;
    }
  }
  return local;
}

}  // namespace

VertexOrder minimumDegreeOrder(const Graph& graph) {
  Array<int> order(graph.size());
  if (graph.edgeCount == 0) {
    std::ranges::iota(order, 0);
  } else {
    const Lists lists = packedNeighbours(graph);
    if (amd_order(graph.size(), lists.offsets.data(), lists.items.data(), order.data(), nullptr, nullptr) < AMD_OK) {
      throwHostOutOfMemory(lists.items.size() * sizeof(int));
    }
  }
  return undividedOrder(std::move(order));
}

void orderPart(const Graph& graph, const Array<int>& part, Array<int>& localIndex, int* order) {
  if (sizeOf(part) < 3) {
    std::ranges::copy(part, order);
    return;
  }
  Lists local = withHalo(graph, part, localIndex);
  const int count = local.size();
  const int used = sizeOf(local.items);
  local.items.resize(
      checkedCount(std::int64_t{used} + used / 5 + std::int64_t{2} * count, "edges"));  // CAMD's elbow room

  // camd_2 is CAMD without its checks and copies. These are its arrays, by its names.
  enum Name { kLen, kNv, kNext, kLast, kHead, kElen, kDegree, kW, kConstraint, kBucketSet, kNames };
  Array<int> work(std::size_t{kNames} * (count + 1));
  const auto array = [&](Name name) { return work.data() + std::size_t{name} * (count + 1); };
  for (int k = 0; k < count; ++k) {
    array(kLen)[k] = sizeOf(local[k]);
    array(kConstraint)[k] = k < sizeOf(part) ? 0 : 1;
  }
  std::array<double, CAMD_INFO> info{};
  camd_2(count, local.offsets.data(), local.items.data(), array(kLen), sizeOf(local.items), used, array(kNv),
         array(kNext), array(kLast), array(kHead), array(kElen), array(kDegree), array(kW), nullptr, info.data(),
         array(kConstraint), array(kBucketSet));
  for (int k = 0; k < count; ++k) {
    if (array(kLast)[k] < sizeOf(part)) *order++ = part[array(kLast)[k]];
  }
}

}  // namespace cufactor
