// The sizes and thresholds of PartialPivLU, HouseholderQR and TallSVD. Measurements are from an H100 or an H200 with 16
// host cores.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cufactor::dense {

/// Backend::Auto takes the GPU above this many flops, where an entry counts as kFlopsPerEntry more. There an LU of 500
/// by 500 floats takes 1 ms on the GPU and 3 ms on the host: a gain that needs hundreds of rounds to repay CUDA's
/// start.
constexpr double kGpuFlops = 1e8;
constexpr double kFlopsPerEntry = 50;

/// Host data crosses the bus through pinned slots. 117 MB go up in 2.4 ms through slots of 8 MB that 8 threads fill, in
/// 2.8 ms with 4 threads, in 3.8 ms through slots of 2 MB, and in 12.7 ms straight from pageable memory.
constexpr std::size_t kStagingSlotBytes = std::size_t{8} << 20;
constexpr int kStagingSlots = 3;
constexpr int kCopyThreads = 8;
/// What one thread copies at a time. It stays in the second-level cache while it is transposed.
constexpr std::size_t kCopyPieceBytes = std::size_t{128} << 10;

/// getrf takes 3.3 µs for a column of any height, in which this much of a matrix goes up. The columns that are factored
/// during the upload are a multiple of kLuColumnRun.
constexpr std::size_t kBytesPerLuColumn = 100'000;
constexpr std::int64_t kLuColumnRun = 256;

/// Up to here one thread block does a QR in shared memory. cuSOLVER asks for 6.3 MB of workspace at any size.
constexpr std::size_t kSmallQrBytes = std::size_t{32} << 10;
/// Up to this size the host has QR loops of its own. They take 10 µs for 48 by 48 doubles, and LAPACK 20 µs for 49
/// by 49.
constexpr int kSmallHostQr = 48;
/// cuSOLVER's ormqr takes a workspace of this many columns, and counts its entries in 32 bits.
constexpr std::int64_t kOrmqrColumns = 256;

/// The columns of a tall matrix that the reduction tree takes at once, when it cannot take all. A tile then holds four
/// triangles, against one at 128 columns, and cuBLAS's two products reach 44 and 20 TFLOP/s.
constexpr int kPanelColumns = 64;
/// Rows wait in a buffer of at most this many rows and bytes, which keeps the workspace under 64 MB at 15 columns of
/// doubles, and under 1 GB at 1,000. Each filling costs one pass up the tree for each panel.
constexpr std::int64_t kBufferRows = 384 << 10;
constexpr std::size_t kBufferBytes = 800'000'000;
/// A block of the host's reduction has this many rows, or kHostBlockHeight for each column if that is more. With
/// LAPACK's sums over a column of equal entries, U is off by 130 eps in blocks of 5,000 rows, and by 35 eps in blocks
/// of 512.
constexpr std::int64_t kHostBlockRows = 256;
constexpr std::int64_t kHostBlockHeight = 8;
/// A triangle absorbs this many blocks, and is then absorbed itself. Rounding errors grow with the length of a chain.
constexpr int kChainLength = 48;
/// Products with all rows of U take this many at a time, which bounds both their workspace and the length of a sum.
constexpr std::int64_t kSliceRows = 64 << 10;

/// Above this size the triangle's SVD runs on the device, where it takes 3.7 ms at 100 columns, 4.9 ms at 200 and 32 ms
/// at 1,000. Up to here it runs beside the tree's way back.
constexpr int kHostSvdColumns = 128;

}  // namespace cufactor::dense
