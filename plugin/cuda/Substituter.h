// The host's side of the solve kernel.
#pragma once

#include <optional>

#include "cuda/Context.h"
#include "cuda/DeviceFactor.h"
#include "cuda/Kernels.h"
#include "cuda/schedule/Schedule.h"

namespace cufactor::gpu {

/// Calls must not overlap. Their kernels share scratch space, which the stream's order makes safe.
class Substituter {
 public:
  Substituter(Context& context, const DeviceFactor& factor, const Target& target);

  /// Asks for its part of the plan, and scratch space for one right-hand side. The layout must be placed before any
  /// other call.
  void addTo(BufferLayout& layout, const SymbolicFactor& symbolic, const SolveSchedule& schedule);
  void solve(const SolveView& operands);
  /// Device memory for a column of doubles or scalars for each member, on its way from or to the host.
  void* stagedColumn() const { return m_stagedColumn; }

 private:
  /// The scratch space of one launch, which takes that many right-hand sides.
  struct Room {
    int columns;
    void* mailboxes;
    void* staged;  ///< For right-hand sides from the host.
  };

  Room findRoom(const SolveView& operands);
  Room reserveRoom(const SolveView& operands, int columns);
  std::optional<Room> borrowRoom(const SolveView& operands, int mostColumns) const;
  std::size_t mailboxBytes(int columns) const;
  void launch(const SolveView& pass, const Room& room);
  void launchTickets(SolveArguments arguments, bool grouped, int first, int last) const;
  void solveFromHost(const SolveView& pass, const Room& room);

  Context& m_context;
  const DeviceFactor& m_factor;
  std::int64_t m_scalarBytes;
  int m_sharedBytes;
  int m_singleBlocks;
  int m_groupBlocks = 0;
  SolveArguments m_arguments{};  ///< For one right-hand side.
  Array<int> m_launchEnds;
  void* m_stagedColumn = nullptr;
  Buffer m_groupMailboxes;
  Buffer m_stagedColumns;
};

}  // namespace cufactor::gpu
