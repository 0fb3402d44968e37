#include "solver/Analysis.h"

#include <cufactor/Error.h>
#include <tbb/info.h>

#include <cstdlib>
#include <numeric>
#include <string>

#include "cuda/Device.h"
#include "cuda/Tuning.h"
#include "host/HostExecutor.h"
#include "ordering/Dissection.h"
#include "ordering/MinimumDegree.h"
#include "solver/CostModel.h"
#include "symbolic/FillFree.h"

namespace cufactor {
namespace {

Backend backendFromEnvironment() {
  const char* variable = std::getenv("CUFACTOR_BACKEND");
  const std::string value = variable == nullptr ? "" : variable;
  if (value.empty() || value == "auto") return Backend::Auto;
  if (value == "cuda") return Backend::Cuda;
  if (value == "host") return Backend::Host;
  throw Error("CUFACTOR_BACKEND is \"" + value + "\", and must be cuda, host or auto");
}

struct Choice {
  EliminationTree tree;
  Backend backend;
};

class Chooser {
 public:
  Chooser(const Pattern& pattern, const Options& options) : m_pattern(pattern), m_options(options) {}

  Choice run(CholmodCommon& cholmod) const {
    const Ordering ordering = cholmod.hasMethods() ? Ordering::Cholmod : m_options.ordering;
    if (m_pattern.size() == 0) return {{}, m_options.backend == Backend::Cuda ? Backend::Cuda : Backend::Host};
    if (ordering == Ordering::Auto) return chooseBoth();
    const MatrixGraph matrix = ordering == Ordering::Dissection ? compressedGraph(m_pattern) : plainGraph(m_pattern);
    return withBackend(eliminationTree(matrix, orderBy(ordering, matrix.graph, cholmod)));
  }

 private:
  static VertexOrder orderBy(Ordering ordering, const Graph& graph, CholmodCommon& cholmod) {
    if (ordering == Ordering::Cholmod) return cholmod.order(graph);
    if (ordering == Ordering::Amd) return minimumDegreeOrder(graph);
    if (ordering == Ordering::Dissection) return dissect(graph).order;
    Array<int> natural(graph.size());
    std::iota(natural.begin(), natural.end(), 0);
    return undividedOrder(std::move(natural));
  }

  Choice chooseBoth() const {
    const bool open = m_options.backend == Backend::Auto;
    const bool few = m_pattern.readCount() < cost::kFewEntries;
    const bool hostFirst = m_options.backend == Backend::Host || (open && (few || !hasGpu()));
    if (std::optional<EliminationTree> tree = fillFreeTree(m_pattern)) {
      // No order has fewer flops, but another may have a shorter chain.
      if (hostFirst ? backendFor(*tree) == Backend::Host : cost::isChainShort(*tree)) {
        return withBackend(std::move(*tree));
      }
    }
    const MatrixGraph matrix = compressedGraph(m_pattern);
    lap("graph");
    if (hostFirst) {
      Choice choice = withBackend(treeForHost(matrix));
      if (choice.backend == Backend::Host) return choice;
    }
    return withBackend(treeForGpu(matrix));
  }

  static EliminationTree treeForHost(const MatrixGraph& matrix) {
    EliminationTree tree = eliminationTree(matrix, minimumDegreeOrder(matrix.graph));
    lap("amd");
    if (!cost::dissectionPaysOnHost(matrix.graph, tree)) return tree;
    EliminationTree dissected = eliminationTree(matrix, dissect(matrix.graph).order);
    return cost::hostSeconds(dissected, 1) < cost::hostSeconds(tree, 1) ? std::move(dissected) : std::move(tree);
  }

  static EliminationTree treeForGpu(const MatrixGraph& matrix) {
    const Dissection dissection = dissect(matrix.graph);
    lap("dissect");
    EliminationTree tree = eliminationTree(matrix, dissection.order);
    lap("tree");
    if (dissection.meshLike) return tree;
    EliminationTree other = eliminationTree(matrix, minimumDegreeOrder(matrix.graph));
    lap("amd");
    return cost::gpuSeconds(other) < cost::gpuSeconds(tree) ? std::move(other) : std::move(tree);
  }

  bool hasGpu() const { return gpu::whyUnusable(m_options).empty(); }

  bool gpuGains(const EliminationTree& tree) const {
    const double onHost = cost::hostSeconds(tree, tbb::info::default_concurrency());
    return onHost > cost::kNegligibleSeconds && cost::gpuSeconds(tree) + cost::transferSeconds(m_pattern) < onHost;
  }

  Backend backendFor(const EliminationTree& tree) const {
    if (m_options.backend != Backend::Auto) return m_options.backend;
    return gpuGains(tree) && hasGpu() ? Backend::Cuda : Backend::Host;
  }

  Choice withBackend(EliminationTree tree) const {
    const Backend backend = backendFor(tree);
    return {std::move(tree), backend};
  }

  const Pattern& m_pattern;
  const Options& m_options;
};

}  // namespace

Options resolveOptions(Options options, bool deviceInput) {
  if (options.backend == Backend::Auto) options.backend = backendFromEnvironment();
  if (options.backend == Backend::Auto && deviceInput) options.backend = Backend::Cuda;
  if (options.backend != Backend::Cuda && !deviceInput) return options;
  if (const std::string reason = gpu::whyUnusable(options); !reason.empty()) {
    throw Error("the CUDA back end is needed, but there is no usable GPU: " + reason);
  }
  return gpu::onCurrentDevice(options);
}

Analysis::Analysis(const Pattern& pattern, const SparseView& source, ScalarType scalar, const Options& options,
                   CholmodCommon& cholmod)
    : m_options(options), m_orderingSettings(cholmod.orderingSettings()) {
  const Choice choice = Chooser(pattern, options).run(cholmod);
  lap("choice");
  m_backend = choice.backend;
  m_nonZeros = choice.tree.nonZeros;
  m_flops = choice.tree.flops;
  if (m_backend == Backend::Cuda && pattern.size() > 0) {
    m_options = gpu::onCurrentDevice(options);
    m_symbolic = symbolicFactor(choice.tree, kCudaMergePolicy);
    lap("symbolic");
    try {
      m_executor = gpu::makeExecutor({scalar, m_symbolic, m_flops, pattern, source}, m_options);
      lap("bind");
      return;
    } catch (const OutOfMemory&) {
      if (options.backend == Backend::Cuda) throw;
      m_backend = Backend::Host;
    }
  }
  m_symbolic = symbolicFactor(choice.tree, kHostMergePolicy);
  lap("symbolic");
  m_executor = makeHostExecutor(scalar, m_symbolic);
  m_executor->bind(pattern, source);
}

}  // namespace cufactor
