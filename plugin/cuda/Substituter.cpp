#include "cuda/Substituter.h"

#include <cufactor/Error.h>

#include <algorithm>

#include "cuda/Tuning.h"
#include "symbolic/Executor.h"

namespace cufactor::gpu {
namespace {

constexpr int kEmptyMailboxByte = 0xff;

}  // namespace

Substituter::Substituter(Context& context, const DeviceFactor& factor, const Target& target)
    : m_context(context),
      m_factor(factor),
      m_scalarBytes(static_cast<std::int64_t>(bytesOf(factor.scalar))),
      m_sharedBytes(target.sharedBytes()),
      m_singleBlocks(residentBlocks(solveKernel(factor.scalar, false, factor.members > 1), m_sharedBytes)) {}

void Substituter::addTo(BufferLayout& layout, const SymbolicFactor& symbolic, const SolveSchedule& schedule) {
  m_arguments.size = symbolic.size();
  m_arguments.forwardTickets = schedule.forwardTickets;
  m_arguments.factorBlocksPerGroup = m_factor.members > 1 ? m_factor.blocks : 0;
  m_launchEnds = schedule.launchEnds;
  const std::int64_t members = m_factor.members;
  checkedCount(2 * members * m_launchEnds.back(), "tasks in its batch");
  m_arguments.mailboxRows =
      checkedCount(std::int64_t{2} * symbolic.size() + sizeOf(symbolic.rows), "rows in all its fronts and solutions");
  layout.addCopy(m_arguments.tasks, schedule.tasks);
  layout.addCopy(m_arguments.permutation, symbolic.permutation);
  layout.addCopy(m_arguments.slotOfRow, schedule.slotOfRow);
  layout.addCopy(m_arguments.slotOffsets, schedule.slotOffsets);
  layout.add(m_stagedColumn, members * symbolic.size() * std::max<std::size_t>(m_scalarBytes, sizeof(double)));
  layout.addFilled(m_arguments.counters, sizeof(SolveCounters), 0);
  layout.addFilled(m_arguments.mailboxes, members * m_arguments.mailboxRows * m_scalarBytes, kEmptyMailboxByte);
}

void Substituter::solve(const SolveView& operands) {
  if (operands.onDevice) {
    requireDeviceMemory(operands.b, "b");
    requireDeviceMemory(operands.x, "x");
  }
  const Room room = findRoom(operands);
  forEachPass(operands, room.columns, m_scalarBytes,
              [&](const SolveView& pass) { pass.onDevice ? launch(pass, room) : solveFromHost(pass, room); });
  if (!operands.onDevice || runtime::differsByThread(m_context.stream())) runtime::synchronize(m_context.stream());
}

/// Each launch reads all of L, over the bus if it has spilled. So where memory is short, the updates lend theirs.
Substituter::Room Substituter::findRoom(const SolveView& operands) {
  const Room single{m_factor.members, m_arguments.mailboxes, m_stagedColumn};
  if (m_factor.members > 1 || operands.cols <= 1) return single;
  if (m_groupBlocks == 0) m_groupBlocks = residentBlocks(solveKernel(m_factor.scalar, true, false), m_sharedBytes);
  int columns = static_cast<int>(std::min<std::int64_t>(operands.cols, std::int64_t{kGroupsPerLaunch} * kGroupColumns));
  for (; columns > 1; columns = columns > kGroupColumns ? kGroupColumns : 1) {
    try {
      return reserveRoom(operands, columns);
    } catch (const OutOfMemory&) {
      m_stagedColumns.reset();
    }
    if (const std::optional<Room> room = borrowRoom(operands, columns)) return *room;
  }
  return single;
}

std::size_t Substituter::mailboxBytes(int columns) const {
  return m_arguments.mailboxRows * m_scalarBytes * kGroupColumns * divideUp(columns, kGroupColumns);
}

Substituter::Room Substituter::reserveRoom(const SolveView& operands, int columns) {
  if (!operands.onDevice) m_context.reserve(m_stagedColumns, operands.rows * columns * m_scalarBytes);
  if (m_context.reserve(m_groupMailboxes, mailboxBytes(columns))) {
    runtime::fill(m_groupMailboxes.get(), kEmptyMailboxByte, mailboxBytes(columns), m_context.stream());
  }
  return {columns, m_groupMailboxes.get(), m_stagedColumns.get()};
}

std::optional<Substituter::Room> Substituter::borrowRoom(const SolveView& operands, int mostColumns) const {
  const std::size_t stagedBytes = operands.onDevice ? 0 : operands.rows * kGroupColumns * m_scalarBytes;
  const std::size_t groups = m_factor.updateBytes / (mailboxBytes(kGroupColumns) + stagedBytes);
  if (groups == 0) return {};
  const auto columns = static_cast<int>(std::min<std::size_t>(mostColumns, groups * kGroupColumns));
  runtime::fill(m_factor.updates, kEmptyMailboxByte, mailboxBytes(columns), m_context.stream());
  return Room{columns, m_factor.updates, static_cast<char*>(m_factor.updates) + mailboxBytes(columns)};
}

void Substituter::launch(const SolveView& pass, const Room& room) {
  const bool grouped = pass.cols > m_factor.members;
  const int width = grouped ? kGroupColumns : 1;
  SolveArguments arguments = m_arguments;
  arguments.rows = m_factor.index.rows;
  arguments.factor = m_factor.values;
  if (grouped) arguments.mailboxes = room.mailboxes;  // a lone last column has its own, which are narrower
  arguments.columns = static_cast<int>(pass.cols);
  arguments.groups = divideUp(arguments.columns, width);
  arguments.choresPerGroup = divideUp(arguments.size, static_cast<int>(kSolveChoreBytes / (width * m_scalarBytes)));
  arguments.b = pass.b;
  arguments.x = pass.x;
  arguments.bStride = pass.bStride;
  arguments.xStride = pass.xStride;
  if (pass.inFactorOrder) arguments.permutation = nullptr;

  const auto moveForwardResult = [&](int forwardTickets) {
    arguments.forwardTickets = forwardTickets;
    m_context.launchOver(forwardResultKernel(m_factor.scalar, grouped),
                         std::int64_t{arguments.size} * divideUp(width, 2), arguments);
  };
  const int turn = m_arguments.forwardTickets;
  if (pass.sweeps == Sweeps::Backward) moveForwardResult(0);
  launchTickets(arguments, grouped, pass.sweeps == Sweeps::Backward ? turn : 0,
                pass.sweeps == Sweeps::Forward ? turn : m_launchEnds.back());
  if (pass.sweeps == Sweeps::Forward) moveForwardResult(turn);
}

void Substituter::launchTickets(SolveArguments arguments, bool grouped, int first, int last) const {
  for (const int launchEnd : m_launchEnds) {
    const int end = std::min(launchEnd, last);
    if (end <= first) continue;
    arguments.tasks = m_arguments.tasks + std::ptrdiff_t{kSolveWarps} * first;
    arguments.forwardTickets = m_arguments.forwardTickets - first;
    arguments.taskTickets = end - std::exchange(first, end);
    const int tickets = (arguments.choresPerGroup + arguments.taskTickets) * arguments.groups;
    m_context.launch(solveKernel(m_factor.scalar, grouped, m_factor.members > 1),
                     std::min(grouped ? m_groupBlocks : m_singleBlocks, tickets), m_sharedBytes, arguments);
    arguments.choresPerGroup = 0;
  }
}

void Substituter::solveFromHost(const SolveView& pass, const Room& room) {
  SolveView staged = pass;
  staged.b = staged.x = room.staged;
  staged.bStride = staged.xStride = pass.rows;
  m_context.copyColumns(staged.x, pass.rows, pass.b, pass.bStride, pass.rows, pass.cols, m_factor.scalar);
  launch(staged, room);
  m_context.copyColumns(pass.x, pass.xStride, staged.x, pass.rows, pass.rows, pass.cols, m_factor.scalar);
}

}  // namespace cufactor::gpu
