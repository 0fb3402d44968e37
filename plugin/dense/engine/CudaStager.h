// Moves blocks between pageable host memory and the device at the speed of the bus, through a ring of pinned slots.
#pragma once

#include <array>

#include "cuda/Context.h"
#include "dense/Tuning.h"
#include "dense/engine/Engine.h"
#include "dense/engine/HostCopy.h"

namespace cufactor::dense {

/// A point in a stream's work. It is passed at once until it is first recorded.
class Marker {
 public:
  void record(gpu::Stream stream);
  void holdBack(gpu::Stream stream) const;
  void await() const;

 private:
  std::unique_ptr<CUevent_st, void (*)(gpu::Event)> m_event{nullptr, gpu::runtime::destroyEvent};
};

/// A stream beside the solver's, made on first use.
class SideStream {
 public:
  gpu::Stream get();
  /// Later work on `stream` waits for this one's work so far.
  void joinInto(gpu::Stream stream);

 private:
  std::unique_ptr<CUstream_st, void (*)(gpu::Stream)> m_stream{nullptr, gpu::runtime::destroyStream};
  Marker m_end;
};

class Stager {
 public:
  explicit Stager(int threads) : m_copier(threads) {}

  /// On return `from` has been read, and the rest is on the stream.
  void upload(const Block& to, const Block& from, gpu::Stream stream);
  /// It waits.
  void download(const Block& to, const Block& from, gpu::Stream stream);

 private:
  void reserve(std::size_t bytes);
  /// The slot for that turn of the ring, in the shape of `piece`.
  Block slotFor(Index turn, const Block& piece) const;
  Marker& markerFor(Index turn) { return m_lastUse[turn % kStagingSlots]; }

  HostCopier m_copier;
  std::array<Marker, kStagingSlots> m_lastUse;
  gpu::MappedBuffer m_slots{nullptr, gpu::runtime::releaseMapped};
  std::size_t m_slotBytes = 0;
  Index m_turn = 0;
};

}  // namespace cufactor::dense
