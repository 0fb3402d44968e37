// What the code in the manual takes for granted.
#pragma once

#include <cufactor/SupernodalLLT.h>
#include <device_launch_parameters.h>
#include <thrust/device_vector.h>

#include <Eigen/Cholesky>
#include <iostream>
#include <vector>

namespace docs {

extern cufactor::SupernodalLLT<Eigen::SparseMatrix<double>> solver;
extern Eigen::SparseMatrix<double> A;
extern Eigen::MatrixXd B, V, tall, block, rhs;
extern std::vector<Eigen::MatrixXd> matrices;
extern Eigen::VectorXd b, x, y;
extern thrust::device_vector<int> offsets, columns, permutation;
extern thrust::device_vector<double> values;
extern std::vector<int> K;
extern int m, n, k, count, steps;
extern const int *ia, *ja;
extern const double* a;
extern bool stopRequested;
bool read(Eigen::MatrixXd& block, Eigen::MatrixXd& rhs);

}  // namespace docs
