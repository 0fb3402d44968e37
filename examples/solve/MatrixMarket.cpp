#include "MatrixMarket.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>
#include <stdexcept>

#include "MatrixText.h"

namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void fail(const std::string& path, const std::string& cause) {
  throw std::runtime_error(path + ": " + cause);
}

class Cholmod {
 public:
  Cholmod() {
    cholmod_start(&m_common);
    m_common.print = 0;
    m_common.error_handler = [](int /*status*/, const char* /*file*/, int /*line*/, const char* message) {
      complaint = message;
    };
  }
  Cholmod(const Cholmod&) = delete;
  Cholmod& operator=(const Cholmod&) = delete;
  ~Cholmod() { cholmod_finish(&m_common); }

  cholmod_common* get() { return &m_common; }

  static inline thread_local std::string complaint;

 private:
  cholmod_common m_common{};
};

MatrixText readText(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string content;
  for (std::array<char, 1 << 16> part{}; file.read(part.data(), part.size()).gcount() > 0;) {
    content.append(part.data(), file.gcount());
  }
  if (!file.is_open() || file.bad()) fail(path, std::strerror(errno));
  try {
    return MatrixText(content);
  } catch (const std::runtime_error& error) {
    fail(path, error.what());
  }
}

}  // namespace

MatrixMarket::MatrixMarket(const std::string& path) {
  MatrixText content = readText(path);
  m_pattern = content.bannerHas("pattern");
  const File file(fmemopen(content.text.data(), content.text.size(), "r"), std::fclose);
  Cholmod cholmod;
  int kind = 0;
  void* read = cholmod_read_matrix(file.get(), 0, &kind, cholmod.get());
  if (read == nullptr) fail(path, "a bad header or entry (" + Cholmod::complaint + ")");
  if (kind == CHOLMOD_DENSE) {
    auto* dense = static_cast<cholmod_dense*>(read);
    take(*dense);
    cholmod_free_dense(&dense, cholmod.get());
  } else {
    auto* triplets = static_cast<cholmod_triplet*>(read);
    take(*triplets);
    cholmod_free_triplet(&triplets, cholmod.get());
  }
}

void MatrixMarket::take(const cholmod_triplet& triplets) {
  m_rows = static_cast<int>(triplets.nrow);
  m_cols = static_cast<int>(triplets.ncol);
  m_complex = triplets.xtype == CHOLMOD_COMPLEX;
  m_mirrored = triplets.stype != 0;
  m_entries.reserve(triplets.nnz);
  for (std::size_t k = 0; k < triplets.nnz; ++k) {
    m_entries.emplace_back(static_cast<const int*>(triplets.i)[k], static_cast<const int*>(triplets.j)[k],
                           valueAt(triplets.x, k));
  }
}

void MatrixMarket::take(const cholmod_dense& dense) {
  m_rows = static_cast<int>(dense.nrow);
  m_cols = static_cast<int>(dense.ncol);
  m_complex = dense.xtype == CHOLMOD_COMPLEX;
  for (int column = 0; column < m_cols; ++column) {
    for (int row = 0; row < m_rows; ++row) {
      const std::complex<double> value = valueAt(dense.x, column * dense.d + row);
      if (value != 0.0) m_entries.emplace_back(row, column, value);
    }
  }
}

std::complex<double> MatrixMarket::valueAt(const void* values, std::size_t index) const {
  return m_complex ? static_cast<const std::complex<double>*>(values)[index]
                   : static_cast<const double*>(values)[index];
}

void MatrixMarket::write(const std::string& path, const void* values, Eigen::Index rows, Eigen::Index cols,
                         bool complex) {
  cholmod_dense dense{};
  dense.nrow = dense.d = rows;
  dense.ncol = cols;
  dense.nzmax = rows * cols;
  dense.x = const_cast<void*>(values);
  dense.xtype = complex ? CHOLMOD_COMPLEX : CHOLMOD_REAL;
  const File file(std::fopen(path.c_str(), "w"), std::fclose);
  if (!file || cholmod_write_dense(file.get(), &dense, nullptr, Cholmod().get()) < 0 || std::fflush(file.get()) != 0) {
    fail(path, std::string("cannot write: ") + std::strerror(errno));
  }
}
