#include "dense/engine/CudaEngine.h"

#include <cufactor/Error.h>

#include <limits>

#include "dense/tall/RowReducer.h"

namespace cufactor::dense {

CudaEngine::CudaEngine(ScalarType scalar, const Options& options)
    : Engine(scalar, options), m_context(options), m_stager(options.threads), m_vendor(makeVendorRoutines(m_context)) {}

Block CudaEngine::reserve(Storage& storage, ScalarType scalar, Index rows, Index cols) {
  Block block = packed(scalar, nullptr, rows, cols, true);
  m_context.reserve(storage.onDevice, bytesOf(block));
  block.data = storage.onDevice.get();
  return block;
}

void CudaEngine::copy(const Block& to, const Block& from) {
  if (!to.onDevice) return m_stager.download(to, from, m_context.stream());
  if (!from.onDevice) return m_stager.upload(to, from, m_context.stream());
  if (to.data == from.data) return;
  if (to.rows < kCopyRows || (to.stride == to.rows && from.stride == from.rows))
    return copyOnStream(to, from, m_context.stream());
  const auto runs = static_cast<int>(piecesOf(to.rows, kCopyRows));
  m_context.launch(copyKernel(to.scalar), static_cast<int>(runs * to.cols), 0, {to, from, runs});
}

void CudaEngine::fill(const Block& block, int byte) {
  gpu::runtime::fill(block.data, byte, bytesOf(block), m_context.stream());
}

template <class Item>
void CudaEngine::inspect(InspectArguments arguments, Item* InspectArguments::* field, Item* items, Index count) {
  m_context.reserve(m_findings, count * sizeof(Pivot));
  arguments.*field = static_cast<Item*>(m_findings.get());
  m_context.launch(inspectKernel(scalar()), static_cast<int>(count), kSumBytes, arguments);
  gpu::runtime::copy(items, m_findings.get(), count * sizeof(Item), m_context.stream());
  gpu::runtime::synchronize(m_context.stream());
}

void CudaEngine::sumColumns(const Block& matrix, double* sums) {
  inspect({matrix, nullptr, nullptr, false}, &InspectArguments::sums, sums, matrix.cols);
}

void CudaEngine::readPivots(const Block& factors, bool lu, Pivot* pivots) {
  inspect({factors, nullptr, nullptr, lu}, &InspectArguments::pivots, pivots, std::min(factors.rows, factors.cols));
}

void CudaEngine::factorQr(const Block& a, const Block& coefficients) {
  if (bytesOf(a) > kSmallQrBytes) return m_vendor->factorQr(a, coefficients);
  m_context.launch(smallQrKernel(scalar()), 1, static_cast<int>(bytesOf(a)), {a, coefficients, {}, false, 0});
}

void CudaEngine::applyQ(Form form, const Block& qr, const Block& coefficients, const Block& b) {
  // The kernel also takes what would need a workspace many times the matrix, or one that cuSOLVER cannot count or get.
  const bool narrow = 8 * coefficients.rows <= kOrmqrColumns;
  const bool huge = (qr.rows + b.cols) * std::max({kOrmqrColumns, qr.cols, b.cols}) > std::numeric_limits<int>::max();
  try {
    if (bytesOf(qr) > kSmallQrBytes && !narrow && !huge) return m_vendor->applyQ(form, qr, coefficients, b);
  } catch (const OutOfMemory&) {  // NOLINT(bugprone-empty-catch): b is still as it was
  }
  const auto threads = static_cast<int>(std::min<Index>(32 * piecesOf(qr.rows, 128), kMostThreads));
  m_context.launch(applyQKernel(scalar(), threads), static_cast<int>(b.cols), kSumBytes,
                   {qr, coefficients, b, form == Form::Adjoint, threads});
}

void CudaEngine::solveUpper(Form form, const Block& u, const Block& b) {
  if (bytesOf(u) > kSmallQrBytes) return m_vendor->solveTriangular(Triangle::Upper, form, u, b);
  m_context.launch(smallUpperKernel(scalar()), static_cast<int>(b.cols), 0, {u, {}, b, form == Form::Adjoint, 0});
}

std::unique_ptr<RowReducer> CudaEngine::makeReducer() { return makeCudaReducer(*this); }

std::unique_ptr<Engine> makeCudaEngine(ScalarType scalar, const Options& options) {
  return std::make_unique<CudaEngine>(scalar, options);
}

}  // namespace cufactor::dense
