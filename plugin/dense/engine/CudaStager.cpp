#include "dense/engine/CudaStager.h"

namespace cufactor::dense {

void Marker::record(gpu::Stream stream) {
  if (!m_event) m_event.reset(gpu::runtime::createEvent());
  gpu::runtime::record(m_event.get(), stream);
}

void Marker::holdBack(gpu::Stream stream) const {
  if (m_event) gpu::runtime::holdUntil(stream, m_event.get());
}

void Marker::await() const {
  if (m_event) gpu::runtime::synchronize(m_event.get());
}

gpu::Stream SideStream::get() {
  if (!m_stream) m_stream.reset(gpu::runtime::createStream());
  return m_stream.get();
}

void SideStream::joinInto(gpu::Stream stream) {
  if (!m_stream) return;
  m_end.record(m_stream.get());
  m_end.holdBack(stream);
}

void Stager::reserve(std::size_t bytes) {
  std::size_t slotBytes = 4096;
  while (slotBytes < std::min(bytes, kStagingSlotBytes)) slotBytes *= 2;
  if (slotBytes <= m_slotBytes) return;
  for (const Marker& marker : m_lastUse) marker.await();
  m_slots = gpu::allocateMapped(kStagingSlots * slotBytes);
  m_slotBytes = slotBytes;
}

Block Stager::slotFor(Index turn, const Block& piece) const {
  char* slot = static_cast<char*>(m_slots.get()) + turn % kStagingSlots * m_slotBytes;
  return packed(piece.scalar, slot, piece.rows, piece.cols, false);
}

void Stager::upload(const Block& to, const Block& from, gpu::Stream stream) {
  if (isEmpty(to)) return;
  reserve(bytesOf(to));
  const Pieces pieces(from, m_slotBytes);
  for (Index piece = 0; piece < pieces.count(); ++piece, ++m_turn) {
    const Block target = pieces.of(to, piece);
    const Block slot = slotFor(m_turn, target);
    markerFor(m_turn).await();
    m_copier.copy(slot, pieces.of(from, piece));
    copyOnStream(target, slot, stream);
    markerFor(m_turn).record(stream);
  }
}

void Stager::download(const Block& to, const Block& from, gpu::Stream stream) {
  if (isEmpty(to)) return;
  if (bytesOf(to) <= kCopyPieceBytes) {
    copyOnStream(to, from, stream);
    return gpu::runtime::synchronize(stream);
  }
  reserve(bytesOf(to));
  const Pieces pieces(from, m_slotBytes);
  const auto request = [&](Index piece) {
    const Block source = pieces.of(from, piece);
    markerFor(piece).holdBack(stream);
    copyOnStream(slotFor(piece, source), source, stream);
    markerFor(piece).record(stream);
  };
  request(0);
  for (Index piece = 0; piece < pieces.count(); ++piece) {
    if (piece + 1 < pieces.count()) request(piece + 1);
    const Block target = pieces.of(to, piece);
    markerFor(piece).await();
    m_copier.copy(target, slotFor(piece, target));
  }
}

}  // namespace cufactor::dense
