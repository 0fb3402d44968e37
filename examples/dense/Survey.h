// Made-up observations for the examples of TallSVD: readings of sensors, and an outcome that is linear in them.
#pragma once

#include <Eigen/Core>
#include <cmath>

struct Survey {
  static constexpr int kSensors = 8;
  static constexpr int kBlockRows = 10000;

  /// The last sensor repeats the first, so the readings have one rank less than columns.
  explicit Survey(int block) : readings(kBlockRows, kSensors), outcomes(kBlockRows) {
    for (int row = 0; row < kBlockRows; ++row) {
      const double time = 1.0 * block * kBlockRows + row;
      for (int sensor = 0; sensor < kSensors; ++sensor) readings(row, sensor) = std::cos(time / (1 + sensor % 7));
      outcomes[row] = 4 * readings(row, 0) - readings(row, 1);
    }
  }

  /// Of all exact fits, the one of least norm gives the twin sensors equal weights.
  static bool isBestFit(const Eigen::MatrixXd& weights) {
    return std::abs(weights(0) - 2) + std::abs(weights(1) + 1) + std::abs(weights(kSensors - 1) - 2) < 1e-10;
  }

  Eigen::MatrixXd readings;
  Eigen::VectorXd outcomes;
};
