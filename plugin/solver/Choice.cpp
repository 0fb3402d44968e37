#include "solver/Choice.h"

#include <tbb/info.h>

#include <numeric>
#include <string>

#include "cuda/Device.h"
#include "cuda/Runtime.h"
#include "ordering/Dissection.h"
#include "ordering/MinimumDegree.h"
#include "solver/CostModel.h"
#include "support/InvalidInput.h"
#include "support/Parallel.h"
#include "symbolic/FillFree.h"

namespace cufactor {
namespace {

/// For each number below `size`, its place in the list, or -1. No number may stand there twice.
Array<int> placesIn(const std::vector<std::int64_t>& list, int size, const std::string& name) {
  Array<int> places(size, -1);
  for (std::size_t place = 0; place < list.size(); ++place) {
    const std::int64_t number = list[place];
    const bool inRange = number >= 0 && number < size;
    if (!inRange || places[number] >= 0) {
      throw InvalidInput(name + " has " + std::to_string(number) +
                         (inRange ? " twice" : ", which is not between 0 and " + std::to_string(size - 1)));
    }
    places[number] = static_cast<int>(place);
  }
  return places;
}

/// The trees of minimum degree and of the dissection. Each is made once, and only if it is needed.
class Candidates {
 public:
  Candidates(const Pattern& pattern, const ProgressCallback* progress)
      : m_matrix(compressedGraph(pattern)), m_progress(progress) {}

  EliminationTree& bestForHost() {
    if (!cost::dissectionPaysOnHost(m_matrix.graph, minimumDegree())) return minimumDegree();
    return cost::hostSeconds(dissected(), 1) < cost::hostSeconds(minimumDegree(), 1) ? dissected() : minimumDegree();
  }

  EliminationTree& bestForGpu() {
    EliminationTree& tree = dissected();
    return !m_meshLike && cost::gpuSeconds(minimumDegree()) < cost::gpuSeconds(tree) ? minimumDegree() : tree;
  }

 private:
  EliminationTree& minimumDegree() {
    if (!m_minimumDegree) m_minimumDegree = eliminationTree(m_matrix, minimumDegreeOrder(m_matrix.graph));
    return *m_minimumDegree;
  }

  EliminationTree& dissected() {
    if (!m_dissected) {
      const Dissection dissection = dissect(m_matrix.graph, m_progress);
      m_meshLike = dissection.meshLike;
      m_dissected = eliminationTree(m_matrix, dissection.order);
    }
    return *m_dissected;
  }

  MatrixGraph m_matrix;
  const ProgressCallback* m_progress;
  std::optional<EliminationTree> m_minimumDegree;
  std::optional<EliminationTree> m_dissected;
  bool m_meshLike = true;
};

class Chooser {
 public:
  Chooser(const Pattern& pattern, const Options& options, const Request& request, const ProgressCallback* progress)
      : m_pattern(pattern), m_options(options), m_request(request), m_progress(progress) {}

  Choice run(CholmodCommon& cholmod) const {
    const Array<int> placesInKept =
        m_request.kept.empty() ? Array<int>() : placesIn(m_request.kept, m_pattern.size(), "the list of unknowns");
    Choice choice = m_request.positions.empty() ? order(cholmod) : withBackend(treeOf(givenOrder()));
    if (m_request.kept.empty()) return choice;
    // Separators still separate without the kept unknowns.
    Array<int>& order = choice.tree.permutation;
    std::erase_if(order, [&](int row) { return placesInKept[row] >= 0; });
    order.append_range(m_request.kept);
    EliminationTree tree = treeOf(std::move(order));
    keepLastColumns(tree, sizeOf(m_request.kept));
    return withBackend(std::move(tree));
  }

 private:
  Choice order(CholmodCommon& cholmod) const {
    const Ordering ordering = cholmod.hasMethods() ? Ordering::Cholmod : m_options.ordering;
    if (m_pattern.size() == 0) return {{}, m_options.backend == Backend::Cuda ? Backend::Cuda : Backend::Host};
    if (ordering == Ordering::Auto) return chooseBoth();
    const MatrixGraph matrix = ordering == Ordering::Dissection ? compressedGraph(m_pattern) : plainGraph(m_pattern);
    return withBackend(eliminationTree(matrix, orderBy(ordering, matrix.graph, cholmod)));
  }

  Array<int> givenOrder() const {
    if (m_request.positions.size() != static_cast<std::size_t>(m_pattern.size())) {
      throw InvalidInput("the permutation has " + std::to_string(m_request.positions.size()) +
                         " entries, and the matrix " + std::to_string(m_pattern.size()) + " rows");
    }
    return placesIn(m_request.positions, m_pattern.size(), "the permutation");
  }

  EliminationTree treeOf(Array<int> order) const {
    return eliminationTree(plainGraph(m_pattern), undividedOrder(std::move(order)));
  }

  VertexOrder orderBy(Ordering ordering, const Graph& graph, CholmodCommon& cholmod) const {
    if (ordering == Ordering::Cholmod) return cholmod.order(graph);
    if (ordering == Ordering::Amd) return minimumDegreeOrder(graph);
    if (ordering == Ordering::Dissection) return dissect(graph, m_progress).order;
    Array<int> natural(graph.size());
    std::ranges::iota(natural, 0);
    return undividedOrder(std::move(natural));
  }

  Choice chooseBoth() const {
    const bool open = m_options.backend == Backend::Auto;
    const bool few = 1.0 * m_pattern.readCount() * m_request.members < cost::kFewEntries;
    const bool hostFirst = m_options.backend == Backend::Host || (open && (few || !gpu::runtime::hasDriver()));
    // No order has fewer flops than one without fill, but another may have a shorter chain.
    std::optional<EliminationTree> fillFree = fillFreeTree(m_pattern);
    if (fillFree && ((hostFirst && backendFor(*fillFree) == Backend::Host) || cost::isChainShort(*fillFree))) {
      return withBackend(std::move(*fillFree));
    }
    Candidates candidates(m_pattern, m_progress);
    if (hostFirst) {
      EliminationTree& tree = candidates.bestForHost();
      if (backendFor(tree) == Backend::Host) return {std::move(tree), Backend::Host};
    }
    Choice choice = withBackend(std::move(candidates.bestForGpu()));
    if (fillFree && choice.backend == Backend::Host) choice.tree = std::move(*fillFree);
    return choice;
  }

  bool gpuGains(const EliminationTree& tree) const {
    const int members = m_request.members;
    const int threads = tbb::info::default_concurrency();
    const double onHost = cost::hostSeconds(tree, std::max(threads / members, 1)) * divideUp(members, threads);
    return onHost > cost::kNegligibleSeconds &&
           cost::gpuSeconds(tree, members) + cost::transferSeconds(m_pattern, members) < onHost;
  }

  Backend backendFor(const EliminationTree& tree) const {
    if (m_options.backend != Backend::Auto) return m_options.backend;
    return gpuGains(tree) && gpu::whyUnusable(m_options).empty() ? Backend::Cuda : Backend::Host;
  }

  Choice withBackend(EliminationTree tree) const {
    const Backend backend = backendFor(tree);
    return {std::move(tree), backend};
  }

  const Pattern& m_pattern;
  const Options& m_options;
  const Request& m_request;
  const ProgressCallback* m_progress;
};

}  // namespace

Choice choose(const Pattern& pattern, const Options& options, const Request& request, CholmodCommon& cholmod,
              const ProgressCallback* progress) {
  return Chooser(pattern, options, request, progress).run(cholmod);
}

}  // namespace cufactor
