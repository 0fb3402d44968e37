#include "cuda/Inverter.h"

#include <algorithm>

#include "cuda/schedule/FactorSchedule.h"

namespace cufactor::gpu {

Inverter::Inverter(Context& context, const DeviceFactor& factor, const SymbolicFactor& symbolic,
                   const Array<int>& factorOffsets, Target target)
    : m_context(context),
      m_inverse(factor),
      m_sharedBytes(target.sharedBytes()),
      m_residentBlocks(residentBlocks(inverseKernel(factor.scalar), m_sharedBytes)) {
  target.updateBlocksFloor = std::numeric_limits<int>::max();
  target.productsPerLaunch /= 3;
  Placement placement = placeFronts(symbolic, target);
  FactorSchedule schedule = scheduleFactorization(symbolic, placement, target);
  for (int front = 0; front < symbolic.frontCount(); ++front) {
    const int parent = symbolic.tree.parents[front];
    PlacedFront& placed = schedule.fronts[front];
    placed.factorOffset = factorOffsets[front];  // L lies otherwise if part of it is on the host
    placed.awaitedCounter = std::exchange(placed.parentCounter, kFirstFrontCounter + front);
    placed.awaitedCount = parent < 0                  ? 0
                          : placement.isTiled(parent) ? triangle(FrontShape(symbolic.fronts[parent]).tiles())
                                                      : 1;
  }
  m_launches = schedule.launches;
  m_updateBytes = static_cast<std::size_t>(schedule.updateBlocks) * target.blockBytes;
  m_arguments.counterCount = schedule.counterCount;
  m_arguments.sharedBlocksPerWarp = target.sharedBlocks / kFactorWarps;
  m_arguments.source = factor.values;

  BufferLayout layout;
  layout.addCopy(m_arguments.tasks, schedule.tasks);
  layout.addCopy(m_arguments.fronts, schedule.fronts);
  layout.addCopy(m_arguments.childLinks, schedule.childLinks);
  layout.addCopy(m_arguments.childTargets, schedule.childTargets);
  layout.addCopy(m_arguments.childSpans, schedule.childSpans);
  layout.add(m_arguments.counters, schedule.counterCount * sizeof(int));
  layout.add(m_arguments.updates, m_updateBytes);
  layout.add(m_arguments.factor.window, static_cast<std::size_t>(placement.extent.blocks()) * target.blockBytes);
  layout.place(context, m_memory);
  m_inverse.values = m_arguments.factor;
}

void Inverter::invert() const {
  runtime::fill(m_arguments.counters, 0, m_arguments.counterCount * sizeof(int), m_context.stream());
  // Tiles leave the padding of an update as it is. It meets only zeros, so it need only be finite.
  runtime::fill(m_arguments.updates, 0, m_updateBytes, m_context.stream());
  for (int part = sizeOf(m_launches) - 1; part >= 0; --part) {
    const int firstTask = part == 0 ? 0 : m_launches[part - 1].endTask;
    InverseArguments arguments = m_arguments;
    arguments.tasks += firstTask;
    arguments.taskCount = m_launches[part].endTask - firstTask;
    m_context.launch(inverseKernel(m_inverse.scalar), std::min(m_residentBlocks, arguments.taskCount), m_sharedBytes,
                     arguments);
    if (part > 0) runtime::fill(m_arguments.counters + kTicketCounter, 0, sizeof(int), m_context.stream());
  }
}

}  // namespace cufactor::gpu
