// Benchmark matrices by name.
#pragma once

#include <Eigen/SparseCore>
#include <string>

namespace bench {

using Sparse = Eigen::SparseMatrix<double>;

/// The lower triangle of:
///   grid:NXxNYxNZ:STENCIL:DOF   a grid; STENCIL is star (5 or 7 points) or box (9 or 27)
///   graph:FILE.mtx:DOF          the pattern of a Matrix Market file, with DOF unknowns a node
///   squared:FILE.mtx            the square of that matrix at one unknown a node: a bi-Laplacian
///   mtx:FILE.mtx                a symmetric Matrix Market file with its own values
Sparse problem(const std::string& name);

}  // namespace bench
