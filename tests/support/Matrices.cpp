#include "support/Matrices.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

namespace cufactor::test {
namespace {

void append(Shape& whole, const Shape& part) {
  for (const auto& [a, b] : part.edges) whole.edges.emplace_back(whole.size + a, whole.size + b);
  whole.size += part.size;
}

template <class Scalar>
Scalar randomScalar(std::mt19937& random) {
  using Real = typename Eigen::NumTraits<Scalar>::Real;
  std::uniform_real_distribution<Real> uniform(-1, 1);
  Scalar value = uniform(random);
  if constexpr (Eigen::NumTraits<Scalar>::IsComplex) value.imag(uniform(random));
  return value;
}

}  // namespace

Shape diagonal(int size) { return {"diagonal", size, {}}; }

Shape band(int size, int width) {
  Shape shape{"band of " + std::to_string(width), size, {}};
  for (int row = 0; row < size; ++row) {
    for (int column = std::max(0, row - width); column < row; ++column) shape.edges.emplace_back(row, column);
  }
  return shape;
}

Shape dense(int size) { return band(size, size); }

Shape arrow(int size, int hubs) {
  Shape shape{"arrow", size, {}};
  for (int hub = 0; hub < hubs; ++hub) {
    for (int row = hub + 1; row < size; ++row) shape.edges.emplace_back(row, hub);
  }
  return shape;
}

Shape grid(int nx, int ny, int nz) {
  Shape shape{"grid", nx * ny * nz, {}};
  for (int vertex = 0; vertex < shape.size; ++vertex) {
    if (vertex % nx > 0) shape.edges.emplace_back(vertex, vertex - 1);
    if (vertex / nx % ny > 0) shape.edges.emplace_back(vertex, vertex - nx);
    if (vertex >= nx * ny) shape.edges.emplace_back(vertex, vertex - nx * ny);
  }
  return shape;
}

Shape randomGraph(int size, int edges, unsigned seed) {
  std::mt19937 random(seed);
  Shape shape{"random graph " + std::to_string(seed), size, {}};
  for (int edge = 0; size > 1 && edge < edges; ++edge) {
    const auto a = static_cast<int>(random() % size);
    shape.edges.emplace_back(a, (a + 1 + random() % (size - 1)) % size);
  }
  return shape;
}

Shape medley(int size, unsigned seed) {
  std::mt19937 random(seed);
  const auto upTo = [&](int most) { return 1 + static_cast<int>(random() % std::max(most, 1)); };
  Shape shape{"medley " + std::to_string(seed), 0, {}};
  while (shape.size < size) {
    const int count = upTo(size - shape.size);
    const int side = upTo(static_cast<int>(std::sqrt(count)));
    const int kind = upTo(7);
    append(shape, kind == 1                 ? diagonal(upTo(count / 4))
                  : kind == 2               ? band(count, upTo(6))
                  : kind == 3               ? dense(std::min(count, 40))
                  : kind == 4               ? arrow(count, upTo(3))
                  : kind == 5               ? grid(side, count / side)
                  : kind == 6 && count >= 3 ? withUnknowns(randomGraph(count / 3, count / 2, random()), 3)
                                            : randomGraph(count, count * upTo(3), random()));
  }
  for (int row = 1; seed % 3 == 0 && row < size; row += upTo(3)) shape.edges.emplace_back(row, 0);
  return seed % 2 == 0 ? shape : renumbered(shape, seed);
}

Shape withUnknowns(const Shape& shape, int unknowns) {
  Shape result = copiesOf(dense(unknowns), shape.size);
  result.name = shape.name + " with " + std::to_string(unknowns) + " unknowns";
  for (const auto& [a, b] : shape.edges) {
    for (int k = 0; k < unknowns * unknowns; ++k) {
      result.edges.emplace_back(a * unknowns + k / unknowns, b * unknowns + k % unknowns);
    }
  }
  return result;
}

Shape copiesOf(const Shape& shape, int copies) {
  Shape result{"copies of " + shape.name, 0, {}};
  for (int copy = 0; copy < copies; ++copy) append(result, shape);
  return result;
}

Shape renumbered(Shape shape, unsigned seed) {
  std::vector<int> numbers(shape.size);
  std::ranges::iota(numbers, 0);
  std::ranges::shuffle(numbers, std::mt19937(seed));
  for (auto& edge : shape.edges) edge = {numbers[edge.first], numbers[edge.second]};
  shape.name += ", renumbered";
  return shape;
}

std::vector<Shape> hardShapes(int size) {
  return {diagonal(size),
          band(size, 1),
          band(size, 9),
          arrow(size, 1),
          arrow(size, 70),
          dense(std::min(size / 2, 1000)),
          copiesOf(dense(3), size / 3),
          copiesOf(grid(4, 5), size / 20)};
}

template <class Scalar>
Sparse<Scalar> lowerMatrix(const Shape& shape, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Eigen::Triplet<Scalar>> entries;
  std::vector<double> weights(shape.size, 0);
  for (const auto& [a, b] : shape.edges) {
    entries.emplace_back(std::max(a, b), std::min(a, b), randomScalar<Scalar>(random));
    weights[a] += std::abs(entries.back().value());
    weights[b] += std::abs(entries.back().value());
  }
  for (int k = 0; k < shape.size; ++k) entries.emplace_back(k, k, static_cast<float>(1.001 * weights[k] + 0.01));
  Sparse<Scalar> matrix(shape.size, shape.size);
  if (shape.size > 0) matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

template <class Scalar>
Sparse<Scalar> fullMatrix(const Shape& shape, unsigned seed) {
  const Sparse<Scalar> lower = lowerMatrix<Scalar>(shape, seed);
  return Sparse<Scalar>(lower.template triangularView<Eigen::StrictlyLower>()) + Sparse<Scalar>(lower.adjoint());
}

template <class Scalar>
Dense<Scalar> randomDense(Eigen::Index rows, Eigen::Index cols, unsigned seed) {
  std::mt19937 random(seed);
  Dense<Scalar> matrix(rows, cols);
  std::generate_n(matrix.data(), matrix.size(), [&] { return randomScalar<Scalar>(random); });
  return matrix;
}

template <class Scalar>
double backwardError(const Sparse<Scalar>& a, const Dense<Scalar>& x, const Dense<Scalar>& b) {
  using Wide = std::conditional_t<Eigen::NumTraits<Scalar>::IsComplex, std::complex<long double>, long double>;
  if (x.rows() != b.rows() || x.cols() != b.cols() || !x.allFinite()) return std::numeric_limits<double>::infinity();
  long double worst = 0;
  for (Eigen::Index k = 0; k < x.cols() && x.rows() > 0; ++k) {
    std::vector<Wide> residual(b.col(k).begin(), b.col(k).end());
    std::vector<long double> rowSums(a.rows(), 0);
    const auto subtract = [&](Eigen::Index row, Scalar entry, Eigen::Index column) {
      residual[row] -= Wide(entry) * Wide(x(column, k));
      rowSums[row] += std::abs(entry);
    };
    for (Eigen::Index column = 0; column < a.cols(); ++column) {
      for (typename Sparse<Scalar>::InnerIterator entry(a, column); entry; ++entry) {
        if (entry.row() >= column) subtract(entry.row(), entry.value(), column);
        if (entry.row() > column) subtract(column, Eigen::numext::conj(entry.value()), entry.row());
      }
    }
    const long double scale =
        std::ranges::max(rowSums) * x.col(k).cwiseAbs().maxCoeff() + b.col(k).cwiseAbs().maxCoeff();
    for (const Wide entry : residual) worst = entry == Wide(0) ? worst : std::max(worst, std::abs(entry) / scale);
  }
  return static_cast<double>(worst / Eigen::NumTraits<Scalar>::epsilon());
}

#define CUFACTOR_INSTANTIATE(Scalar)                                                \
  template Sparse<Scalar> lowerMatrix<Scalar>(const Shape&, unsigned);              \
  template Sparse<Scalar> fullMatrix<Scalar>(const Shape&, unsigned);               \
  template Dense<Scalar> randomDense<Scalar>(Eigen::Index, Eigen::Index, unsigned); \
  template double backwardError(const Sparse<Scalar>&, const Dense<Scalar>&, const Dense<Scalar>&)
CUFACTOR_INSTANTIATE(float);
CUFACTOR_INSTANTIATE(double);
CUFACTOR_INSTANTIATE(std::complex<float>);
CUFACTOR_INSTANTIATE(std::complex<double>);

}  // namespace cufactor::test
