#include "ordering/CholmodOrdering.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>
#include <mutex>
#include <string>

#include "support/InvalidInput.h"

namespace cufactor {
namespace {

/// METIS replaces two signal handlers while it runs. It puts them back without their flags, and not at all if threads
/// overlap in it.
class MetisGuard {
 public:
  MetisGuard() : m_lock(mutex()) {
    for (Saved& saved : m_saved) sigaction(saved.signal, nullptr, &saved.action);
  }
  MetisGuard(const MetisGuard&) = delete;
  MetisGuard& operator=(const MetisGuard&) = delete;
  ~MetisGuard() {
    for (const Saved& saved : m_saved) sigaction(saved.signal, &saved.action, nullptr);
  }

 private:
  struct Saved {
    int signal;
    struct sigaction action;
  };

  static std::mutex& mutex() {
    static std::mutex instance;
    return instance;
  }

  std::lock_guard<std::mutex> m_lock;
  std::array<Saved, 2> m_saved{{{SIGABRT, {}}, {SIGTERM, {}}}};
};

template <class Index, class Analyze, class FreeFactor>
Array<int> permutationOf(const Lists& graph, cholmod_common& common, Analyze analyze, FreeFactor freeFactor) {
  const Array<Index> offsets(graph.offsets.begin(), graph.offsets.end());
  Array<Index> indices(graph.items.size() + 1);  // never null
  std::ranges::copy(graph.items, indices.begin());
  Array<int> permutation(graph.size());
  cholmod_sparse pattern = cholmodPattern(graph.size(), offsets.data(), indices.data(), 1);
  pattern.sorted = 1;

  const MetisGuard guard;
  const int supernodal = std::exchange(common.supernodal, CHOLMOD_SIMPLICIAL);  // the Supernodal module is GPL
  cholmod_factor* factor = analyze(&pattern, &common);
  common.supernodal = supernodal;
  if (factor == nullptr) {
    if (common.status == CHOLMOD_OUT_OF_MEMORY) throwHostOutOfMemory(indices.size() * sizeof(Index));
    throw InvalidInput("CHOLMOD found no ordering (status " + std::to_string(common.status) +
                       "); check the methods that are set through cholmod()");
  }
  std::copy_n(static_cast<const Index*>(factor->Perm), permutation.size(), permutation.begin());
  freeFactor(&factor, &common);
  return permutation;
}

}  // namespace

CholmodCommon::CholmodCommon(bool wideIndices) : m_wideIndices(wideIndices) {
  (m_wideIndices ? cholmod_l_start : cholmod_start)(&m_common);
  m_common.print = 0;
  m_common.supernodal = CHOLMOD_SUPERNODAL;
}

CholmodCommon::~CholmodCommon() { (m_wideIndices ? cholmod_l_finish : cholmod_finish)(&m_common); }

std::vector<double> CholmodCommon::orderingSettings() const {
  std::vector<double> settings;
  const auto add = [&](auto... values) { (settings.push_back(static_cast<double>(values)), ...); };
  add(m_common.nmethods, m_common.default_nesdis, m_common.metis_memory, m_common.metis_dswitch,
      m_common.metis_nswitch);
  for (const auto& method : m_common.method) {
    add(method.ordering, method.prune_dense, method.prune_dense2, method.aggressive, method.nd_oksep, method.nd_small,
        method.nd_compress, method.nd_camd, method.nd_components);
  }
  return settings;
}

VertexOrder CholmodCommon::order(const Graph& graph) {
  const Lists lists = packedNeighbours(graph);
  return undividedOrder(m_wideIndices
                            ? permutationOf<std::int64_t>(lists, m_common, cholmod_l_analyze, cholmod_l_free_factor)
                            : permutationOf<int>(lists, m_common, cholmod_analyze, cholmod_free_factor));
}

}  // namespace cufactor
