#include "cuda/Factorizer.h"

#include <algorithm>
#include <utility>

#include "support/ProgressMeter.h"

namespace cufactor::gpu {

std::size_t bindingBytes(const Pattern& pattern, ScalarType scalar) {
  const std::size_t indices = pattern.offsets().size() + pattern.indices().size() + pattern.duplicates().size();
  return indices * sizeof(int) + pattern.readCount() * (sizeof(int) + sizeof(std::uint16_t)) +
         pattern.storedCount() * bytesOf(scalar) + 8 * BufferLayout::kAlignment;
}

Factorizer::Factorizer(Context& context, const DeviceFactor& factor, const Target& target)
    : m_context(context),
      m_factor(factor),
      m_target(target),
      m_residentBlocks(residentBlocks(factorKernel(factor.scalar), target.sharedBytes())),
      m_flags(allocateMapped(sizeof(FactorFlags))) {}

void Factorizer::addTo(BufferLayout& layout, const SymbolicFactor& symbolic, const FactorSchedule& schedule) {
  m_bucketCount = schedule.bucketCount;
  m_launches = schedule.launches;
  const std::int64_t members = m_arguments.members = m_factor.members;
  checkedCount(members * sizeOf(schedule.tasks), "tasks in its batch");
  m_arguments.counterCount = checkedCount(members * schedule.counterCount, "fronts in its batch");
  m_arguments.perMember = {0, m_factor.blocks, schedule.updateBlocks, schedule.counterCount};
  m_arguments.keptFront = symbolic.keptFront();
  m_arguments.sharedBlocksPerWarp = m_target.sharedBlocks / kFactorWarps;
  m_arguments.flags = static_cast<FactorFlags*>(m_flags.get());
  layout.addCopy(m_firstBuckets, schedule.firstBuckets);
  layout.addCopy(m_arguments.tasks, schedule.tasks);
  layout.addCopy(m_arguments.childLinks, schedule.childLinks);
  layout.addCopy(m_arguments.childTargets, schedule.childTargets);
  layout.addCopy(m_arguments.childSpans, schedule.childSpans);
  layout.add(m_arguments.entryMap.buckets, (m_bucketCount + 1) * sizeof(Bucket));
  layout.addFilled(m_arguments.counters, m_arguments.counterCount * sizeof(int), 0);
  layout.add(m_arguments.nextCounters, m_arguments.counterCount * sizeof(int));
}

void Factorizer::bind(const Pattern& pattern, const SparseView& source) {
  m_pattern = nullptr;
  StoredEntries& entries = m_arguments.pattern = pattern.entries();
  EntryMap& map = m_arguments.entryMap;
  const bool inPlace = source.onDevice && source.offsets != nullptr && !source.wideIndices;
  BufferLayout layout;
  layout.addCopy(entries.offsets, inPlace ? source.offsets : entries.offsets, (entries.size + 1) * sizeof(int));
  layout.addCopy(entries.indices, inPlace ? source.indices : entries.indices, entries.count * sizeof(int));
  if (entries.duplicates != nullptr) layout.addCopy(entries.duplicates, pattern.duplicates());
  layout.add(map.sources, pattern.readCount() * sizeof(*map.sources));
  layout.add(map.targets, pattern.readCount() * sizeof(*map.targets));
  layout.place(m_context, m_binding);
  if (!source.onDevice) m_context.reserve(m_values, entries.count * bytesOf(m_factor.scalar));

  runtime::fill(map.buckets, 0, (m_bucketCount + 1) * sizeof(Bucket), m_context.stream());
  for (const auto pass : {EntryMapArguments::kCount, EntryMapArguments::kReserve, EntryMapArguments::kFill}) {
    m_context.launchOver(entryMapKernel(), pass == EntryMapArguments::kReserve ? m_bucketCount : entries.count,
                         {pass, entries, m_factor.index, m_firstBuckets, m_bucketCount, map});
  }
  runtime::synchronize(m_context.stream());  // the source is the user's again on return
  m_arguments.fronts = m_factor.fronts;
  m_arguments.factor = m_factor.values;
  m_arguments.updates = m_factor.updates;
  m_pattern = &pattern;
}

void Factorizer::takeOperands(const SparseView& matrix, std::int64_t valueStride) {
  const std::int64_t count = m_pattern->storedCount();
  m_arguments.userOffsets = matrix.onDevice ? matrix.offsets : nullptr;
  m_arguments.userIndices = matrix.indices;
  m_arguments.wideIndices = matrix.wideIndices;
  m_arguments.values = matrix.values;
  m_arguments.perMember.values = matrix.onDevice ? valueStride : count;
  if (matrix.onDevice) {
    if (matrix.offsets != nullptr) requireDeviceMemory(matrix.offsets, "the offsets");
    if (count == 0) return;
    if (matrix.offsets != nullptr) requireDeviceMemory(matrix.indices, "the column indices");
    requireDeviceMemory(matrix.values, "the values");
  } else {
    m_context.reserve(m_values, count * m_factor.members * bytesOf(m_factor.scalar));
    m_context.copyColumns(m_values.get(), count, matrix.values, valueStride, count, m_factor.members, m_factor.scalar);
    m_arguments.values = m_values.get();
  }
}

void Factorizer::launch(int firstTask, const FactorLaunch& part, int chores) const {
  FactorArguments arguments = m_arguments;
  arguments.tasks += firstTask;
  arguments.taskCount = (part.endTask - firstTask) * m_factor.members;
  arguments.ticketCount = arguments.taskCount + chores;
  arguments.factor.windowStart = part.windowStart;
  m_context.launch(factorKernel(m_factor.scalar), std::min(m_residentBlocks, arguments.ticketCount),
                   m_target.sharedBytes(), arguments);
}

/// Most factorizations have only one launch. Returns the first task for the last: none is left after a bad pivot.
int Factorizer::launchAllButLast(const ProgressCallback* progress) const {
  ProgressMeter meter(progress, Progress::Factorization, sizeOf(m_launches));
  int firstTask = 0;
  for (auto part = m_launches.begin(); part + 1 != m_launches.end(); ++part) {
    launch(std::exchange(firstTask, part->endTask), *part, 0);
    const std::size_t blockBytes = m_target.blockBytes;
    if (part->blocksToHost > 0) {
      runtime::copy(static_cast<char*>(m_factor.values.spilled) + part->windowStart * blockBytes,
                    m_factor.values.window, part->blocksToHost * blockBytes, m_context.stream());
    }
    runtime::fill(m_arguments.counters + kTicketCounter, 0, sizeof(int), m_context.stream());
    runtime::synchronize(m_context.stream());
    if (m_arguments.flags->badPivot != 0 && m_factor.members == 1) return m_launches.back().endTask;
    try {
      meter.advance(1);
    } catch (...) {
      runtime::fill(m_arguments.counters, 0, m_arguments.counterCount * sizeof(int), m_context.stream());
      throw;
    }
  }
  return firstTask;
}

FactorOutcome Factorizer::factorize(const SparseView& matrix, const FactorSettings& settings) {
  takeOperands(matrix, settings.valueStride);
  m_arguments.shift = settings.shift;
  m_arguments.diagonalScale = settings.diagonalScale;
  FactorFlags& flags = *m_arguments.flags = {};
  const int choreItems = std::max({m_arguments.counterCount, m_pattern->size() + 1, m_pattern->storedCount()});
  launch(launchAllButLast(settings.progress), m_launches.back(), divideUp(choreItems, kFactorChoreItems));
  const int* usedCounters = m_arguments.counters;
  std::swap(m_arguments.counters, m_arguments.nextCounters);
  const bool matchesOnHost = matrix.onDevice || matrix.offsets == nullptr || m_pattern->matches(matrix);
  runtime::synchronize(m_context.stream());

  if (!matchesOnHost || flags.otherPattern != 0) return {FactorOutcome::kOtherPattern};
  if (flags.badPivot == 0) return {FactorOutcome::kFactored};
  return {FactorOutcome::kBadPivot, badColumns(usedCounters)};
}

Array<int> Factorizer::badColumns(const int* counters) const {
  const int stride = m_arguments.perMember.counters;
  Array<int> copy((m_factor.members - 1) * stride + 1);
  runtime::copy(copy.data(), counters + kFailureCounter, copy.size() * sizeof(int), m_context.stream());
  runtime::synchronize(m_context.stream());
  Array<int> columns;
  for (int k = 0; k < sizeOf(copy); k += stride) columns.push_back(copy[k] == 0 ? -1 : m_factor.size - copy[k]);
  return columns;
}

}  // namespace cufactor::gpu
