// Cuts a batch into rounds, brings each to where the engine works, and keeps the statuses.
#include <cufactor/detail/BatchedSolver.h>

#include <algorithm>
#include <atomic>
#include <functional>

#include "dense/State.h"
#include "dense/batched/Decompose.h"
#include "dense/batched/Shapes.h"
#include "dense/batched/Tuning.h"
#include "support/Arena.h"
#include "support/Stopwatch.h"

namespace cufactor::dense {
namespace {

class BatchedState final : public State {
 public:
  explicit BatchedState(const Options& options) : State(options), m_arena(options.threads) {}

  void refuse(const std::string& reason) {
    forget();
    conclude(Outcome::Refused, reason);
  }

  void computeToHost(const Block& a, const BatchRequest& request) {
    if (const std::string fault = faultOfInput(a, request); !fault.empty()) return refuse(fault);
    forget();
    BatchBlocks blocks = blocksFor(a, request);
    Storage input;  // where it is an earlier result
    for (int part = kPartValues; part < kBatchParts; ++part) {
      if (holds(m_results[part], a.data)) std::swap(input, m_results[part]);
      blocks[part] = reserveOnHost(m_results[part], blocks[part].scalar, blocks[part].rows, blocks[part].cols);
    }
    compute(blocks, request);
  }

  void computeToDevice(const BatchBlocks& views, BatchRequest request) {
    request.u = vectorsIn(views[kPartU], request.count);
    request.v = vectorsIn(views[kPartV], request.count);
    if (const std::string fault = faultOfViews(views, request); !fault.empty()) {
      refuse(fault);
      throw Error("compute: " + fault);
    }
    forget();
    compute(views, request);
  }

  const BatchRequest& request() const { return m_request; }

  Block result(BatchPart part, const Index* matrix) const {
    const Block& all = m_blocks[part];
    if (all.onDevice) throw Error("the results are in the device views that compute was given");
    if ((part == kPartU && m_request.u == Vectors::None) || (part == kPartV && m_request.v == Vectors::None)) {
      throw Error(std::string(nameOf(part)) + " was not computed; pass Eigen::ComputeThin" + nameOf(part));
    }
    return matrix == nullptr ? all : matricesOf(part, checked(*matrix), 1);
  }

  SvdStatus status(Index matrix) {
    checked(matrix);
    awaitStatuses();
    return m_statuses.empty() ? SvdStatus::Success : m_statuses[matrix];
  }

  std::string failures() {
    awaitStatuses();
    if (m_failures == 0) return {};
    const SvdStatus first = m_statuses[m_firstFailure];
    const char* const what = first == SvdStatus::NotFinite  ? " has an entry that is not finite"
                             : first == SvdStatus::Overflow ? " has a singular value that overflows; scale it down"
                                                            : " did not converge";
    return "matrix " + std::to_string(m_firstFailure) + what +
           (m_failures == 1 ? "" : "; " + std::to_string(m_failures - 1) + " more failed, and status(k) tells which");
  }

 private:
  static bool holds(const Storage& storage, const void* address) {
    const std::less<const void*> before;
    return !before(address, storage.onHost.data()) && before(address, storage.onHost.data() + storage.onHost.size());
  }

  void forget() {
    report = {};
    forgetStatuses();
  }
  void forgetStatuses() {
    m_statuses.clear();
    m_failures = m_awaited = 0;
  }

  Index checked(Index matrix) const {
    if (matrix >= 0 && matrix < m_request.count) return matrix;
    throw Error("there is no matrix " + std::to_string(matrix) + " among " + std::to_string(m_request.count));
  }

  /// Some of the `total` matrices that are side by side in a block.
  static Block someOf(const Block& all, Index total, Index first, Index count) {
    const Index width = all.cols / total;
    return partOf(all, 0, first * width, all.rows, count * width);
  }
  Block matricesOf(int part, Index first, Index count) const {
    return someOf(m_blocks[part], m_request.count, first, count);
  }

  void compute(const BatchBlocks& blocks, const BatchRequest& request) {
    const Stopwatch stopwatch;
    const Block& a = blocks[kPartA];
    m_blocks = blocks;
    m_request = request;
    const double flops = request.count == 0 ? 0 : svdFlops(Batch(blocks, request.count));
    const auto release = [&] { releaseRoom(); };
    runAt(Placement(options, a, flops * static_cast<double>(request.count)), "cufactor batched SVD", true, release,
          [&] {
            for (int part = 0; part < kBatchParts; ++part) engine->checkOperand(blocks[part], nameOf(part));
            if (request.count > 0) decompose(static_cast<Index>(kLaunchFlops / flops));
          });
    report.rows = a.rows;
    report.cols = request.count == 0 ? 0 : a.cols / request.count;
    stats.factorizeSeconds = stopwatch.seconds();
    conclude(Outcome::Success);
  }

  void releaseRoom() {
    m_copies = {};
    m_findings = {};
  }

  bool needsCopy(int part) const {
    const Block& block = m_blocks[part];
    return !isEmpty(block) && (block.onDevice != engine->onDevice() || !canBeReadInPlace(block));
  }

  /// A *round* is as many matrices as the engine's memory takes at a time. Statuses stay on the device until they are
  /// asked for, or until the next round needs their place.
  void decompose(Index mostInALaunch) {
    forgetStatuses();  // of an attempt that ran out of memory
    BatchBlocks room;
    const Index length = reserveRound(room);
    for (Index first = 0; first < m_request.count; first += length) {
      const Index count = std::min(length, m_request.count - first);
      BatchBlocks round;
      for (int part = 0; part < kBatchParts; ++part) {
        round[part] = needsCopy(part) ? someOf(room[part], length, 0, count) : matricesOf(part, first, count);
      }
      if (needsCopy(kPartA)) engine->copy(round[kPartA], matricesOf(kPartA, first, count));
      if (engine->onDevice()) {
        enqueue(round, first, count, mostInALaunch);
      } else {
        m_statuses.resize(m_request.count);
        m_arena.execute([&] { decomposeOnHost(Batch(round, count), m_statuses.data() + first); });
        countFailures(first, count);
      }
      for (int part = kPartValues; part < kBatchParts; ++part) {
        if (needsCopy(part)) engine->copy(matricesOf(part, first, count), round[part]);
      }
    }
    if (m_awaited == 0) return;
    // They do not stay if the call has waited anyway, or if another thread that asked would wait on another stream.
    if (!m_blocks[kPartValues].onDevice || gpu::runtime::differsByThread(options.stream)) fetchStatuses();
  }

  /// Returns the number of matrices in a round.
  Index reserveRound(BatchBlocks& room) {
    std::size_t perMatrix = sizeof(SvdStatus);
    for (int part = 0; part < kBatchParts; ++part) {
      perMatrix += needsCopy(part) ? bytesOf(matricesOf(part, 0, 1)) : 0;
    }
    const bool limited = engine->onDevice() && options.deviceMemoryLimit > 0;
    const std::size_t budget = limited ? std::min(options.deviceMemoryLimit, kRoundBytes) : kRoundBytes;
    const auto fitting = static_cast<Index>((budget - std::min(budget, 2 * sizeof(int))) / perMatrix);
    Index length = std::clamp<Index>(fitting, 1, m_request.count);
    for (bool emptied = false;; emptied = true) {
      try {
        for (int part = 0; part < kBatchParts; ++part) {
          const Block shape = matricesOf(part, 0, length);
          if (needsCopy(part)) room[part] = engine->reserve(m_copies[part], shape.scalar, shape.rows, shape.cols);
        }
        if (engine->onDevice()) engine->reserve(m_findings, ScalarType::Float, 1 + piecesOf(length, sizeof(float)), 1);
        return length;
      } catch (const OutOfMemory&) {
        if (emptied && length == 1) throw;
        if (emptied) length /= 2;
        releaseRoom();
      }
    }
  }

  int* flagOnDevice() const { return static_cast<int*>(m_findings.onDevice.get()); }
  SvdStatus* statusesOnDevice() const { return reinterpret_cast<SvdStatus*>(flagOnDevice() + 1); }

  void enqueue(const BatchBlocks& round, Index first, Index count, Index mostInALaunch) {
    if (m_awaited > 0) fetchStatuses();
    gpu::runtime::fill(flagOnDevice(), 0, sizeof(int), options.stream);
    for (Index done = 0; done < count; done += mostInALaunch) {
      const Index length = std::min(mostInALaunch, count - done);
      BatchBlocks launch;
      for (int part = 0; part < kBatchParts; ++part) launch[part] = someOf(round[part], count, done, length);
      decomposeOnDevice(Batch(launch, length), statusesOnDevice() + done, flagOnDevice(), options.stream);
    }
    m_firstAwaited = first;
    m_awaited = count;
  }

  void fetchStatuses() {
    int anyFailed = 0;
    gpu::runtime::copy(&anyFailed, flagOnDevice(), sizeof anyFailed, options.stream);
    gpu::runtime::synchronize(options.stream);
    if (anyFailed != 0) {
      m_statuses.resize(m_request.count, SvdStatus::Success);
      gpu::runtime::copy(m_statuses.data() + m_firstAwaited, statusesOnDevice(), m_awaited, options.stream);
      gpu::runtime::synchronize(options.stream);
      countFailures(m_firstAwaited, m_awaited);
    }
    m_awaited = 0;
  }

  void awaitStatuses() {
    if (m_awaited == 0) return;
    const std::lock_guard lock(mutex);
    const auto scope = engine->enter("cufactor batched SVD statuses");
    if (m_awaited > 0) fetchStatuses();
  }

  void countFailures(Index first, Index count) {
    for (Index matrix = first; matrix < first + count; ++matrix) {
      if (m_statuses[matrix] != SvdStatus::Success && m_failures++ == 0) m_firstFailure = matrix;
    }
  }

  Arena m_arena;
  BatchRequest m_request;
  BatchBlocks m_blocks;
  std::array<Storage, kBatchParts> m_results;  ///< On the host.
  std::array<Storage, kBatchParts> m_copies;   ///< The engine's, of one round.
  Storage m_findings;                          ///< On the device: whether any of a round failed, and then its statuses.

  Array<SvdStatus> m_statuses;  ///< May be empty if no matrix failed.
  Index m_failures = 0;
  Index m_firstFailure = 0;
  /// The matrices whose statuses are still on the device.
  Index m_firstAwaited = 0;
  std::atomic<Index> m_awaited = 0;
};

}  // namespace

void BatchedSolver::compute(const Block& a, const BatchRequest& request) {
  state<BatchedState>().computeToHost(a, request);
}
void BatchedSolver::compute(const BatchBlocks& blocks, BatchRequest request) {
  state<BatchedState>().computeToDevice(blocks, request);
}
void BatchedSolver::refuse(const std::string& reason) { state<BatchedState>().refuse(reason); }

BatchRequest BatchedSolver::request() const {
  return report().outcome == Outcome::Success ? computed<BatchedState>("count").request() : BatchRequest{};
}

Block BatchedSolver::result(BatchPart part, const Index* matrix) const {
  return computed<BatchedState>(part == kPartValues ? "singularValues"
                                : part == kPartU    ? "matrixU"
                                                    : "matrixV")
      .result(part, matrix);
}

SvdStatus BatchedSolver::status(Index matrix) const { return computed<BatchedState>("status").status(matrix); }
std::string BatchedSolver::failures() const { return computed<BatchedState>("info").failures(); }

}  // namespace cufactor::dense
