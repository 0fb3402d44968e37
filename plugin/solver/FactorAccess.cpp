// The members of SolverState that hand out the factor and what follows from it, and that store it.
#include <cufactor/Error.h>

#include "cuda/Device.h"
#include "solver/SolverState.h"
#include "solver/Storage.h"

namespace cufactor::detail {
namespace {

/// Device memory of the user's, and its stand-in for the host back end.
class Staged {
 public:
  Staged(const Options& options, void* device, std::size_t bytes)
      : m_options(options), m_device(device), m_copy(bytes) {}

  template <class T = void>
  T* get() {
    return reinterpret_cast<T*>(m_copy.data());
  }
  const void* download() {
    gpu::download(m_options, get(), m_device, m_copy.size());
    return get();
  }
  void upload() { gpu::upload(m_options, m_device, get(), m_copy.size()); }

 private:
  const Options& m_options;
  void* m_device;
  Array<char> m_copy;
};

}  // namespace

const Analysis& SolverState::factored(const char* member) const {
  if (m_hasFactor) return *m_analysis;
  throw Error(std::string(member) + " needs a factor, but " +
              (m_status == Status::Success ? "factorize has not been called" : message()));
}

void SolverState::readFactor(const FactorEntries& entries) const {
  const Analysis& analysis = factored("matrixL");
  const SymbolicFactor& symbolic = analysis.symbolic();
  if (symbolic.size() == 0) return;
  if (entries.onDevice && analysis.backend() == Backend::Host) {
    const std::size_t count = symbolic.firstEntries().back();
    Staged rows(analysis.options(), entries.rows, count * sizeof(int));
    Staged columns(analysis.options(), entries.columns, count * sizeof(int));
    Staged values(analysis.options(), entries.values, count * bytesOf(m_scalar));
    readFactor({rows.get<int>(), columns.get<int>(), values.get()});
    for (Staged* staged : {&rows, &columns, &values}) staged->upload();
    return gpu::upload(analysis.options(), entries.positions, symbolic.positions.data(), symbolic.size() * sizeof(int));
  }
  withThreads([&] {
    analysis.executor().readFactor(entries);
    if (entries.onDevice) return;
    symbolic.forEachColumn([&](int index, int pivot, std::int64_t first) {
      const Front& front = symbolic.fronts[index];
      for (int row = pivot; row < front.height(); ++row, ++first) {
        entries.rows[first] = front.rowOfFactor(row, symbolic.rows.data());
        entries.columns[first] = front.firstPivot + pivot;
      }
    });
  });
}

void SolverState::readKept(const DenseView& target) const {
  const Analysis& analysis = factored("the Schur complement");
  const std::int64_t size = analysis.symbolic().keptColumns;
  if (size == 0) return;
  if (!target.onDevice || analysis.backend() == Backend::Cuda) return analysis.executor().readKept(target);
  const std::size_t bytes = bytesOf(m_scalar);
  Array<char> copy(size * size * bytes);
  analysis.executor().readKept({copy.data(), size});
  for (int column = 0; column < size; ++column) {
    gpu::upload(analysis.options(), static_cast<char*>(target.data) + column * target.stride * bytes,
                copy.data() + column * size * bytes, size * bytes);
  }
}

void SolverState::readInverse(std::int64_t size, EntryQuery query) const {
  const Analysis& analysis = factored("the inverse");
  if (size != analysis.symbolic().size()) {
    throw Error("the inverse has " + std::to_string(analysis.symbolic().size()) + " rows, and " + std::to_string(size) +
                " were asked for");
  }
  if (query.count > std::numeric_limits<int>::max()) throw Error("too many entries of the inverse were asked for");
  if (query.count <= 0 || size == 0) return;
  const auto read = [&] { withThreads([&] { analysis.executor().readInverse(query); }); };
  if (!query.onDevice || analysis.backend() == Backend::Cuda) return read();
  const std::size_t indexBytes = query.offsets == nullptr ? 0 : query.wideIndices ? 8 : 4;
  Staged offsets(analysis.options(), const_cast<void*>(query.offsets), (size + 1) * indexBytes);
  Staged indices(analysis.options(), const_cast<void*>(query.indices), query.count * indexBytes);
  Staged values(analysis.options(), query.values, query.count * bytesOf(m_scalar));
  query.onDevice = false;
  query.offsets = offsets.download();
  query.indices = indices.download();
  query.values = values.get();
  read();
  values.upload();
}

void SolverState::save(const std::string& path) const {
  withThreads([&] { writeFactorFile(path, factored("save")); });
}

void SolverState::load(const std::string& path) {
  std::unique_ptr<Analysis> loaded;
  withThreads([&] {
    StoredFactor stored = readFactorFile(path, m_scalar);
    loaded = std::make_unique<Analysis>(std::move(stored.symbolic),
                                        Analysis::Settings{m_scalar, resolveOptions(m_options, false), {}});
    loaded->executor().writeFactor(stored.values.data());
  });
  adopt(std::move(loaded), nullptr);
  m_hasFactor = true;
  m_solvedWithoutFactor = false;
  m_analyzeSeconds = m_factorizeSeconds = 0;
  report(Status::Success, {});
}

}  // namespace cufactor::detail
