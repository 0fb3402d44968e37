#pragma once

#include <png.h>

#include <Eigen/Core>
#include <stdexcept>
#include <string>

/// `greys` run from 0 to 255, and are indexed by x, then y.
inline void writePng(const std::string& path, const Eigen::ArrayXXd& greys) {
  const Eigen::ArrayXX<png_byte> pixels = greys.cast<png_byte>();
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = pixels.rows();
  image.height = pixels.cols();
  image.format = PNG_FORMAT_GRAY;
  if (png_image_write_to_file(&image, path.c_str(), 0, pixels.data(), 0, nullptr) == 0) {
    throw std::runtime_error(path + ": " + image.message);
  }
}
