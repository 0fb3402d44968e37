#include "ordering/Bisection.h"

#include "ordering/LevelSets.h"
#include "ordering/Refinement.h"
#include "support/Parallel.h"

namespace cufactor {
namespace {

using namespace dissection;

constexpr int kCoarseEnough = 3 * kCoarsestSize / 2;

Cut firstCut(const Graph& graph, std::uint32_t seed, Refiner& refiner) {
  Cut best;
  int root = 0;
  for (int attempt = 0; attempt < kRootCount; ++attempt) {
    // Every other search starts where the last one ended, at the rim.
    if (attempt % 2 == 0) root = static_cast<int>(scramble(seed + attempt) % graph.size());
    Cut cut = bestLevelSet(graph, root);
    refiner.refine(graph, cut);
    keepBetter(best, std::move(cut));
  }
  return best;
}

/// Carries a cut of `level` down to the finest graph, refining it on each level.
void uncoarsen(const Hierarchy& hierarchy, int level, Cut& cut, Refiner& refiner) {
  while (level-- > 0) {
    const Array<int>& clusterOf = hierarchy.clusterOf(level);
    Array<Part> parts(clusterOf.size());
    cut.separator.clear();
    for (int vertex = 0, count = sizeOf(parts); vertex < count; ++vertex) {
      parts[vertex] = cut.parts[clusterOf[vertex]];
      if (parts[vertex] == kSeparator) cut.separator.push_back(vertex);
    }
    cut.parts = std::move(parts);
    refiner.refine(hierarchy.graph(level), cut);
  }
}

/// Each try coarsens the rest of the way from a shared level, in its own manner.
Cut multilevelCut(Hierarchy& hierarchy, int tries, std::uint32_t seed) {
  const int size = hierarchy.graph(0).size();
  const int shared = hierarchy.coarsenTo(tries == 1 ? kCoarseEnough : std::max(8 * kCoarsestSize, size / 30), 0);
  std::vector<Cut> cuts(tries);
  parallelJobs(tries, size > 1000, [&](int attempt) {
    const std::uint32_t ownSeed = attempt == 0 ? 0 : scramble(seed + attempt);
    Hierarchy own(hierarchy.graph(shared));
    const int coarsest = tries == 1 ? 0 : own.coarsenTo(kCoarseEnough, ownSeed);
    Refiner refiner;
    cuts[attempt] = firstCut(own.graph(coarsest), seed + ownSeed, refiner);
    uncoarsen(own, coarsest, cuts[attempt], refiner);
    uncoarsen(hierarchy, shared, cuts[attempt], refiner);
  });
  Cut best;
  for (Cut& cut : cuts) keepBetter(best, std::move(cut));
  return best;
}

}  // namespace

Bisection bisect(Hierarchy& hierarchy, BisectionEffort effort, std::uint32_t seed) {
  const Graph& graph = hierarchy.graph(0);
  Cut cut;
  Cut levelSet;
  const auto searchTwice = [&] {
    int root = 0;
    for (int search = 0; effort.levelSets && search < 2; ++search) keepBetter(levelSet, bestLevelSet(graph, root));
  };
  parallelInvoke(
      effort.levelSets && graph.size() > 2000, [&] { cut = multilevelCut(hierarchy, effort.tries, seed); },
      searchTwice);
  const bool cameClose = levelSet.cost <= 1.1 * cut.cost;
  if (levelSet.cost < cut.cost) {
    cut = std::move(levelSet);
    Refiner().refine(graph, cut);
  }
  return {std::move(cut), cameClose};
}

}  // namespace cufactor
