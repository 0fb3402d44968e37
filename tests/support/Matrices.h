// Seeded test matrices. A graph gives the pattern; the values make it positive definite, but only just.
#pragma once

#include <Eigen/SparseCore>
#include <complex>
#include <string>
#include <utility>
#include <vector>

namespace cufactor::test {

struct Shape {
  std::string name;
  int size = 0;
  std::vector<std::pair<int, int>> edges;
};

Shape diagonal(int size);
Shape band(int size, int width);
Shape dense(int size);
/// The first `hubs` vertices touch all others.
Shape arrow(int size, int hubs);
Shape grid(int nx, int ny, int nz = 1);
Shape randomGraph(int size, int edges, unsigned seed);
/// Pieces of every kind above, side by side, some joined by a hub.
Shape medley(int size, unsigned seed);
/// A clique of `unknowns` for each vertex.
Shape withUnknowns(const Shape& shape, int unknowns);
Shape copiesOf(const Shape& shape, int copies);
Shape renumbered(Shape shape, unsigned seed);
/// The shapes that break solvers, at about that size.
std::vector<Shape> hardShapes(int size);

template <class Scalar>
using Sparse = Eigen::SparseMatrix<Scalar>;
template <class Scalar>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// Both triangles.
template <class Scalar = double>
Sparse<Scalar> fullMatrix(const Shape& shape, unsigned seed = 1);
template <class Scalar = double>
Sparse<Scalar> lowerMatrix(const Shape& shape, unsigned seed = 1);
template <class Scalar = double>
Dense<Scalar> randomDense(Eigen::Index rows, Eigen::Index cols, unsigned seed = 1);

/// The worst column's |b - A x| / (|A| |x| + |b|) in the infinity norm, in units of the scalar's epsilon. Only the
/// lower triangle is read.
template <class Scalar>
double backwardError(const Sparse<Scalar>& a, const Dense<Scalar>& x, const Dense<Scalar>& b);

/// A bound on that, for matrices of the tests' sizes.
constexpr double kTolerance = 16;

}  // namespace cufactor::test
