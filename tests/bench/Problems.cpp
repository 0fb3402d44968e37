#include "Problems.h"

#include <algorithm>
#include <random>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "MatrixMarket.h"

namespace bench {
namespace {

using Edges = std::vector<std::pair<int, int>>;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// Random negative couplings on every edge, with a diagonal that only just dominates. An edge's larger end is first.
Sparse fromGraph(int nodes, Edges edges, int dof) {
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  std::mt19937 random(7);
  std::uniform_real_distribution<double> weight(0.1, 1.0);
  std::vector<Eigen::Triplet<double>> entries;
  const int size = nodes * dof;
  std::vector<double> diagonal(size, 1e-3);
  const auto couple = [&](int u, int v) {
    for (int i = u * dof; i < (u + 1) * dof; ++i) {
      for (int j = v * dof; j < std::min((v + 1) * dof, i); ++j) {
        const double coupling = weight(random);
        entries.emplace_back(i, j, -coupling);
        diagonal[i] += coupling;
        diagonal[j] += coupling;
      }
    }
  };
  for (const auto& [u, v] : edges) couple(u, v);
  for (int u = 0; u < nodes; ++u) couple(u, u);
  for (int i = 0; i < size; ++i) entries.emplace_back(i, i, diagonal[i]);
  Sparse a(size, size);
  a.setFromTriplets(entries.begin(), entries.end());
  return a;
}

Sparse grid(const Eigen::Array3i& sizes, bool box, int dof) {
  const Eigen::Array3i strides(1, sizes[0], sizes[0] * sizes[1]);
  Edges edges;
  for (int u = 0; u < sizes.prod(); ++u) {
    const Eigen::Array3i place(u % sizes[0], u / sizes[0] % sizes[1], u / strides[2]);
    for (int k = 0; k < 13; ++k) {  // the half of the 26 neighbours that comes earlier
      const Eigen::Array3i step(k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1);
      const Eigen::Array3i other = place + step;
      if ((box || step.abs().sum() == 1) && (other >= 0 && other < sizes).all())
        edges.emplace_back(u, (other * strides).sum());
    }
  }
  return fromGraph(sizes.prod(), std::move(edges), dof);
}

Sparse graph(const std::string& path, int dof) {
  const MatrixMarket file(path);
  Edges edges;
  for (const auto& entry : file.entries<double>()) {
    if (entry.row() != entry.col())
      edges.emplace_back(std::max(entry.row(), entry.col()), std::min(entry.row(), entry.col()));
  }
  return fromGraph(file.rows(), std::move(edges), dof);
}

}  // namespace

Sparse problem(const std::string& name) {
  const std::vector<std::string> parts = split(name, ':');
  if (parts.at(0) == "grid") {
    const std::vector<std::string> sizes = split(parts.at(1), 'x');
    return grid({std::stoi(sizes.at(0)), std::stoi(sizes.at(1)), std::stoi(sizes.at(2))}, parts.at(2) == "box",
                std::stoi(parts.at(3)));
  }
  if (parts[0] == "squared") {
    const Sparse full = graph(parts.at(1), 1).selfadjointView<Eigen::Lower>();
    return Sparse(full * full).triangularView<Eigen::Lower>();
  }
  if (parts[0] == "graph") return graph(parts.at(1), std::stoi(parts.at(2)));
  if (parts[0] == "mtx") return MatrixMarket(parts.at(1)).matrix<double>().triangularView<Eigen::Lower>();
  throw std::runtime_error("unknown problem " + name);
}

}  // namespace bench
