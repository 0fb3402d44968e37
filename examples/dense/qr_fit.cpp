// Fits a polynomial to samples of the exponential, by least squares.
#include <cufactor/HouseholderQR.h>

#include <cmath>
#include <cstdio>

int main() try {
  constexpr int kSamples = 2000;
  constexpr int kDegree = 12;
  Eigen::MatrixXd powers(kSamples, kDegree + 1);
  Eigen::VectorXd samples(kSamples);
  for (int row = 0; row < kSamples; ++row) {
    const double t = 2.0 * row / (kSamples - 1) - 1;
    for (int degree = 0; degree <= kDegree; ++degree) powers(row, degree) = std::pow(t, degree);
    samples[row] = std::exp(t);
  }

  const cufactor::HouseholderQR<Eigen::MatrixXd> qr(powers);  // was Eigen::HouseholderQR
  if (qr.info() != Eigen::Success) throw cufactor::Error(qr.lastErrorMessage());
  const Eigen::VectorXd c = qr.solve(samples);

  std::printf("exp(t) = %.9f + %.9f t + %.9f t² + ...\n", c[0], c[1], c[2]);
  return std::abs(c[2] - 0.5) < 1e-9 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
