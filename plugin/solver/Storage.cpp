#include "solver/Storage.h"

#include <cufactor/Error.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>

#include "support/InvalidInput.h"
#include "symbolic/Rebuild.h"

namespace cufactor {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the format is little-endian");

using Magic = std::array<char, 8>;
constexpr Magic kMagic{'c', 'u', 'f', 'a', 'c', 't', 'o', 'r'};
constexpr std::uint32_t kVersion = 1;
constexpr std::array kScalarNames{"float", "double", "complex<float>", "complex<double>"};

struct Header {
  Magic magic;
  std::uint32_t version;
  std::uint32_t scalar;
  std::uint64_t size;
  std::uint64_t fronts;
  std::uint64_t rows;
  std::uint64_t values;
  double nonZeros;
  double flops;
};
static_assert(sizeof(Header) == 64);

/// A file, and the checksum of all that has gone through it.
class File {
 public:
  File(const std::string& path, const char* mode) : m_file(std::fopen(path.c_str(), mode), std::fclose) {
    if (!m_file) fail();
  }

  std::uint32_t checksum() const { return m_checksum; }
  void write(const void* data, std::size_t bytes) {
    if (bytes > 0 && std::fwrite(data, 1, bytes, m_file.get()) != bytes) fail();
    add(data, bytes);
  }
  /// Returns false at the end of the file.
  bool read(void* data, std::size_t bytes) {
    const bool whole = bytes == 0 || std::fread(data, 1, bytes, m_file.get()) == bytes;
    if (std::ferror(m_file.get()) != 0) fail();
    if (whole) add(data, bytes);
    return whole;
  }
  void commit() {
    if (std::fflush(m_file.get()) != 0 || fsync(fileno(m_file.get())) != 0) fail();
  }

 private:
  [[noreturn]] static void fail() { throw std::system_error(errno, std::generic_category()); }
  void add(const void* data, std::size_t bytes) {
    if (bytes > 0) m_checksum = static_cast<std::uint32_t>(crc32_z(m_checksum, static_cast<const Bytef*>(data), bytes));
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file;
  std::uint32_t m_checksum = 0;
};

void write(File& file, const Analysis& analysis) {
  const SymbolicFactor& symbolic = analysis.symbolic();
  const std::uint64_t count = symbolic.firstEntries().back();
  Array<char> values(count * bytesOf(analysis.scalar()));
  analysis.executor().readFactor({nullptr, nullptr, values.data()});
  Array<FrontSize> sizes;
  for (const Front& front : symbolic.fronts) sizes.push_back({front.pivots, front.updateRows});
  const Header header{kMagic,
                      kVersion,
                      static_cast<std::uint32_t>(analysis.scalar()),
                      symbolic.permutation.size(),
                      sizes.size(),
                      symbolic.rows.size(),
                      count,
                      analysis.symbolic().nonZeros,
                      analysis.symbolic().flops};
  const auto writeArray = [&](const auto& array) { file.write(array.data(), array.size() * sizeof array[0]); };
  file.write(&header, sizeof header);
  writeArray(symbolic.permutation);
  writeArray(sizes);
  writeArray(symbolic.rows);
  writeArray(values);
  writeArray(std::array{file.checksum()});
  file.commit();
}

Header readHeader(File& file, std::uintmax_t fileBytes, ScalarType scalar) {
  Header header{};
  const bool whole = file.read(&header, sizeof header);
  if (header.magic != kMagic) throw InvalidInput("it is not a factor that cufactor saved");
  if (!whole) throw InvalidInput("it is truncated");
  if (header.version != kVersion) {
    throw InvalidInput("it has format version " + std::to_string(header.version) +
                       ", and needs a later cufactor; this one reads version " + std::to_string(kVersion));
  }
  if (header.scalar >= kScalarNames.size()) throw InvalidInput("it is damaged: the scalar type is unknown");
  if (header.scalar != static_cast<std::uint32_t>(scalar)) {
    throw InvalidInput(std::string("it holds a factor of ") + kScalarNames.at(header.scalar) +
                       ", and the solver is for " + kScalarNames.at(static_cast<int>(scalar)));
  }
  // Sizes that pass the first test cannot overflow in the second.
  const std::uint64_t largest = std::max({header.size, header.fronts, header.rows, header.values});
  if (largest > fileBytes || fileBytes != sizeof header + 4 * (header.size + 2 * header.fronts + header.rows + 1) +
                                              header.values * bytesOf(scalar)) {
    throw InvalidInput("it is truncated or damaged: its length is not what its header says");
  }
  checkedCount(static_cast<std::int64_t>(header.size + header.rows), "rows in all its fronts");
  return header;
}

/// Whether all values are finite, and those on the diagonal real and positive.
bool hasGoodValues(const StoredFactor& stored, ScalarType scalar) {
  std::atomic<bool> good = true;
  withScalar(scalar, [&](auto zero) {
    stored.symbolic.forEachColumn([&](int front, int pivot, std::int64_t first) {
      const auto* column = reinterpret_cast<const decltype(zero)*>(stored.values.data()) + first;
      const auto isFinite = [](auto value) {
        return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
      };
      if (!(std::real(*column) > 0) || std::imag(*column) != 0 ||
          !std::all_of(column, column + stored.symbolic.fronts[front].height() - pivot, isFinite)) {
        good = false;
      }
    });
  });
  return good;
}

StoredFactor read(const std::string& path, ScalarType scalar) {
  const std::uintmax_t fileBytes = std::filesystem::file_size(path);
  File file(path, "rbe");
  const Header header = readHeader(file, fileBytes, scalar);
  requireHostMemory(2 * fileBytes);
  Array<int> permutation(header.size);
  Array<FrontSize> sizes(header.fronts);
  Array<int> rows(header.rows);
  StoredFactor stored{{}, Array<char>(header.values * bytesOf(scalar))};
  const auto readArray = [&](auto& array) { return file.read(array.data(), array.size() * sizeof array[0]); };
  const bool whole = readArray(permutation) && readArray(sizes) && readArray(rows) && readArray(stored.values);
  const std::array expected{file.checksum()};
  std::array<std::uint32_t, 1> found{};
  if (!whole || !readArray(found) || found != expected) throw InvalidInput("it is damaged: the checksum differs");

  std::optional<SymbolicFactor> symbolic = rebuildSymbolicFactor(std::move(permutation), sizes, std::move(rows));
  const auto count = static_cast<double>(header.values);
  if (!symbolic || symbolic->firstEntries().back() != static_cast<std::int64_t>(header.values) ||
      !(header.nonZeros >= 0 && header.nonZeros <= count && header.flops >= 0 && header.flops <= count * count)) {
    throw InvalidInput("it is damaged: its structure is not that of a factor");
  }
  stored.symbolic = std::move(*symbolic);
  if (!hasGoodValues(stored, scalar)) throw InvalidInput("it is damaged: its values are not those of a factor");
  stored.symbolic.nonZeros = header.nonZeros;
  stored.symbolic.flops = header.flops;
  return stored;
}

}  // namespace

void writeFactorFile(const std::string& path, const Analysis& analysis) {
  const std::string temporary = path + ".part" + std::to_string(std::random_device()());
  try {
    File file(temporary, "wbxe");
    try {
      write(file, analysis);
      std::filesystem::rename(temporary, path);
    } catch (...) {
      std::remove(temporary.c_str());
      throw;
    }
  } catch (const std::system_error& error) {
    throw Error("cannot save to " + path + ": " + error.code().message());
  }
}

StoredFactor readFactorFile(const std::string& path, ScalarType scalar) {
  try {
    return read(path, scalar);
  } catch (const std::system_error& error) {
    throw Error("cannot load " + path + ": " + error.code().message());
  } catch (const InvalidInput& error) {
    throw Error("cannot load " + path + ": " + error.what());
  }
}

}  // namespace cufactor
