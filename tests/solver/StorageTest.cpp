#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "support/Solving.h"

namespace cufactor::test {
namespace {

namespace fs = std::filesystem;

class Storage : public BackendTest {
 protected:
  Storage() { fs::create_directory(m_folder); }
  ~Storage() override { fs::remove_all(m_folder); }

  std::string savedBytes(const Matrix& a) const {
    Solver(optionsFor(Backend::Host)).compute(a).save(m_path);
    std::ifstream file(m_path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  /// Empty if the bytes were loaded.
  std::string refusalOf(Solver& solver, const std::string& bytes) const {
    std::ofstream(m_path, std::ios::binary) << bytes;
    try {
      solver.load(m_path);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }

  const fs::path m_folder = fs::temp_directory_path() / ("cufactor-test-" + std::to_string(getpid()));
  const std::string m_path = m_folder / "factor";
};
CUFACTOR_ON_BOTH_BACKENDS(Storage);

TEST_P(Storage, AFactorGoesFromEitherBackendToEither) {
  using Scalar = std::complex<float>;
  for (const Shape& shape : {medley(sized(900, 80), 5), dense(141), diagonal(0)}) {
    const Sparse<Scalar> a = lowerMatrix<Scalar>(shape);
    for (const auto& [from, to] : {std::pair(GetParam(), Backend::Host), {Backend::Host, GetParam()}}) {
      SupernodalLLT<Sparse<Scalar>> saved(optionsFor(from));
      SupernodalLLT<Sparse<Scalar>> loaded(optionsFor(to));
      saved.compute(a).save(m_path);
      loaded.load(m_path);
      EXPECT_EQ(loaded.backend(), to);
      EXPECT_EQ(loaded.stats().flops, saved.stats().flops);
      EXPECT_EQ(loaded.logDeterminant(), saved.logDeterminant());
      if (shape.size == 0) continue;
      EXPECT_TRUE(solves(loaded, a, 2));
      const Sparse<Scalar> next = lowerMatrix<Scalar>(shape, 2);
      loaded.factorize(next);
      EXPECT_EQ(loaded.stats().analyzeSeconds, 0);
      EXPECT_TRUE(solves(loaded, next));
      EXPECT_TRUE(solves(loaded.compute(a), a));
    }
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(m_folder), {}), 1);
}

/// Never replace this file: users have others like it.
TEST_P(Storage, Version1Opens) {
  Matrix a(40, 40);
  for (int k = 0; k < 40; ++k) {
    a.insert(k, k) = 5 + k;
    if (k % 5 < 4) a.insert(k + 1, k) = -1;
    if (k < 35) a.insert(k + 5, k) = -2;
  }
  Solver solver(options());
  solver.load(CUFACTOR_TEST_DATA "/version1.factor");
  EXPECT_TRUE(solves(solver, a));
}

TEST_P(Storage, ABadFileIsNamedAndChangesNothing) {
  const std::string good = savedBytes(lowerMatrix(grid(4, 3)));
  const Matrix held = lowerMatrix(grid(3, 3));
  Solver solver(options());
  solver.compute(held);
  const auto with = [&](int place, char byte) { return std::string(good).replace(place, 1, 1, byte); };
  EXPECT_TRUE(mentions(refusalOf(solver, "%%MatrixMarket"), "not a factor"));
  EXPECT_TRUE(mentions(refusalOf(solver, with(8, 2)), "version 2"));
  EXPECT_TRUE(mentions(refusalOf(solver, with(12, 0)), "factor of float"));
  EXPECT_TRUE(mentions(refusalOf(solver, with(47, 0x40)), "length"));
  EXPECT_TRUE(mentions(refusalOf(solver, good + "x"), "length"));
  for (int place = 8; place < static_cast<int>(good.size()); ++place) {
    ASSERT_TRUE(mentions(refusalOf(solver, good.substr(0, place)), "truncated"));
    ASSERT_NE(refusalOf(solver, with(place, static_cast<char>(good[place] ^ 1 << place % 7))), "");
  }
  EXPECT_THROW(solver.load(m_path + ".missing"), Error);
  EXPECT_THROW(solver.load(m_folder), Error);
  EXPECT_THROW(solver.save(m_folder / "missing" / "factor"), Error);
  EXPECT_TRUE(solves(solver, held));
  EXPECT_THROW(solver.compute(-held).save(m_path), Error);
  EXPECT_EQ(fs::file_size(m_path), good.size());
}

/// The checksum is mended, so that the damage reaches the checks behind it. CUFACTOR_FUZZ_ROUNDS asks for a longer run.
TEST_P(Storage, RandomDamageIsRefusedOrHarmless) {
  const char* asked = std::getenv("CUFACTOR_FUZZ_ROUNDS");
  const int rounds = asked != nullptr ? std::stoi(asked) : sized(3000, 300);
  const std::string good = savedBytes(lowerMatrix(medley(60, 2)));
  std::array<std::uint64_t, 3> counts{};
  std::memcpy(counts.data(), &good[16], sizeof counts);
  const std::size_t words = 16 + counts[0] + 2 * counts[1] + counts[2] + 4;
  std::mt19937 random(1);
  Solver solver(options());
  int loaded = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string bytes = good;
    for (int change = round % 3; change >= 0; --change) {
      char* word = &bytes[4 * (random() % words)];
      std::uint32_t value = 0;
      std::memcpy(&value, word, 4);
      value = random() % 8 == 0 ? random() : value + random() % 7 - 3;
      std::memcpy(word, &value, 4);
      if (random() % 4 == 0) std::rotate(word, word + 4, word + 8);
    }
    const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size() - 4);
    std::memcpy(&bytes[bytes.size() - 4], &checksum, 4);
    if (!refusalOf(solver, bytes).empty()) continue;
    ++loaded;
    const Eigen::VectorXd b = randomDense(60, 1);
    const Matrix l = solver.matrixL();
    const Eigen::VectorXd y = solver.matrixL().solve(b);
    ASSERT_TRUE(!y.allFinite() || (l * y - b).stableNorm() <= 1e-9 * l.blueNorm() * y.stableNorm()) << round;
  }
  EXPECT_GT(loaded, 0);
  EXPECT_LT(loaded, rounds / 2);
}

}  // namespace
}  // namespace cufactor::test
