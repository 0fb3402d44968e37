#include "MatrixMarket.h"

#include <strings.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void fail(const std::string& path, const std::string& cause) {
  throw std::runtime_error(path + ": " + cause);
}

File open(const std::string& path, const char* mode) {
  File file(std::fopen(path.c_str(), mode), std::fclose);
  if (!file) fail(path, std::strerror(errno));
  return file;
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

/// CHOLMOD would take any file of numbers for a matrix, and does not say whether one was a pattern.
std::string readBanner(std::FILE* file, const std::string& path) {
  std::array<char, 256> line{};
  if (std::fgets(line.data(), line.size(), file) == nullptr)
    fail(path, std::ferror(file) != 0 ? std::strerror(errno) : "the file is empty");
  const std::string banner = line.data();
  const std::size_t start = banner.find("%%MatrixMarket");
  if (start != (banner.rfind("\xEF\xBB\xBF", 0) == 0 ? 3 : 0)) {
    fail(path, "not a Matrix Market file: it does not start with %%MatrixMarket (unpack a compressed file first)");
  }
  if (std::fseek(file, static_cast<long>(start), SEEK_SET) != 0) fail(path, "pipes cannot be read; pass a file");
  return line.data();
}

}  // namespace

MatrixMarket::MatrixMarket(const std::string& path) {
  const File file = open(path, "r");
  m_pattern = strcasestr(readBanner(file.get(), path).c_str(), "pattern") != nullptr;
  Cholmod cholmod;
  int kind = 0;
  void* read = cholmod_read_matrix(file.get(), 0, &kind, cholmod.get());
  if (read == nullptr) {
    const int status = cholmod.get()->status;
    fail(path, status == CHOLMOD_TOO_LARGE || status == CHOLMOD_OUT_OF_MEMORY ? "the sizes in its header are too large"
               : std::feof(file.get()) != 0 && Cholmod::complaint != "indices out of range" ? "the file is truncated"
               : Cholmod::complaint == "invalid format"
                   ? "its header is not that of a matrix, or the sizes there are too large"
                   : "a bad entry (" + Cholmod::complaint + ")");
  }
  if (kind == CHOLMOD_DENSE) {
    auto* dense = static_cast<cholmod_dense*>(read);
    take(*dense);
    cholmod_free_dense(&dense, cholmod.get());
  } else {
    auto* triplets = static_cast<cholmod_triplet*>(read);
    take(*triplets);
    cholmod_free_triplet(&triplets, cholmod.get());
  }
  if (char next = 0; std::fscanf(file.get(), " %c", &next) == 1 && next != '%')
    fail(path, "it has more entries than its header says");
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
  const File file = open(path, "w");
  if (cholmod_write_dense(file.get(), &dense, nullptr, Cholmod().get()) < 0 || std::fflush(file.get()) != 0) {
    fail(path, std::string("cannot write: ") + std::strerror(errno));
  }
}
