#include "host/EntryMap.h"

#include <algorithm>
#include <numeric>

#include "support/Parallel.h"

namespace cufactor {

HostEntryMap::HostEntryMap(const SymbolicFactor& symbolic, const Pattern& pattern) : m_offsets(pattern.size() + 1, 0) {
  const StoredEntries stored = pattern.entries();
  const FrontIndex index = symbolic.index();
  const int grain = grainFor(stored.size, std::int64_t{2} * stored.count);
  const auto add = [&](int& count, int amount) {
    return grain < stored.size ? fetchAdd(count, amount) : std::exchange(count, count + amount);
  };
  const auto forEachEntry = [&](const auto& visit) {
    parallelFor(stored.size, grain, [&](int outer) {
      for (int entry = stored.offsets[outer]; entry < stored.offsets[outer + 1]; ++entry) {
        if (!stored.isRead(outer, entry)) continue;
        visit(outer, entry, m_offsets[std::min(index.positions[outer], index.positions[stored.indices[entry]])]);
      }
    });
  };
  forEachEntry([&](int /*outer*/, int /*entry*/, int& count) { add(count, 1); });
  std::partial_sum(m_offsets.begin(), m_offsets.end(), m_offsets.begin());
  m_entries.resize(m_offsets.back());
  forEachEntry([&](int outer, int entry, int& end) {
    const EntryPlace place = index.locate(stored, outer, entry);
    m_entries[add(end, -1) - 1] = {place.conjugated ? ~entry : entry, place.row};
  });
}

}  // namespace cufactor
