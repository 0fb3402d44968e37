// The input and calls on which other solvers crash or are silently wrong.
#include <array>
#include <limits>
#include <random>

#include "support/Solving.h"

namespace cufactor::test {
namespace {

using Map = Eigen::Map<const Matrix>;

class BadInput : public BackendTest {
 protected:
  testing::AssertionResult isRefused(const std::string& cause) const {
    if (m_solver.info() != Eigen::InvalidInput) return testing::AssertionFailure() << "info() is " << m_solver.info();
    return mentions(m_solver.lastErrorMessage(), cause);
  }
  bool givesNan() const {
    const Eigen::MatrixXd x = m_solver.solve(Eigen::MatrixXd::Ones(m_solver.rows(), 2));
    return x.size() > 0 && x.array().isNaN().all() && m_solver.info() != Eigen::Success;
  }

  Solver m_solver{options()};
  Matrix m_a = lowerMatrix(grid(7, 6));
};

TEST_P(BadInput, EmptyMatrixAndRightHandSides) {
  EXPECT_EQ(m_solver.compute(Matrix(0, 0)).info(), Eigen::Success);
  EXPECT_EQ(Eigen::VectorXd(m_solver.solve(Eigen::VectorXd())).size(), 0);
  EXPECT_EQ(m_solver.determinant(), 1);
  EXPECT_EQ(Eigen::MatrixXd(m_solver.compute(m_a).solve(Eigen::MatrixXd(m_a.rows(), 0))).rows(), m_a.rows());
  EXPECT_EQ(m_solver.info(), Eigen::Success);
}

TEST_P(BadInput, NoEntries) {
  EXPECT_EQ(m_solver.compute(Matrix(5, 5)).info(), Eigen::NumericalIssue);
  EXPECT_NEAR(m_solver.setShift(2).compute(Matrix(5, 5)).determinant(), 32, 1e-12);
}

TEST_P(BadInput, EveryEntryThatIsNotFinite) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (const Shape& shape : {grid(4, 3), dense(140)}) {
    Matrix a = lowerMatrix(shape);
    for (Eigen::Index entry = 0; entry < a.nonZeros(); entry += 1 + a.nonZeros() / 31) {
      for (const double bad : {kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN()}) {
        const double good = std::exchange(a.valuePtr()[entry], bad);
        m_solver.factorize(a);
        EXPECT_EQ(m_solver.info(), Eigen::NumericalIssue) << bad << " at " << entry;
        a.valuePtr()[entry] = good;
      }
    }
    m_solver.factorize(a);
    EXPECT_TRUE(solves(m_solver, a));
  }
}

TEST_P(BadInput, ImaginaryPartOfTheDiagonal) {
  const auto a = lowerMatrix<std::complex<double>>(grid(4, 3));
  SupernodalLLT<Sparse<std::complex<double>>> solver(options());
  auto changed = a;
  changed.coeffRef(5, 5).imag(0.5);
  EXPECT_TRUE(solves(solver.compute(changed), a));
  changed.coeffRef(5, 5).imag(std::numeric_limits<double>::quiet_NaN());
  EXPECT_EQ(solver.compute(changed).info(), Eigen::NumericalIssue);
}

TEST_P(BadInput, BadPivotIsNamedByTheUsersNumber) {
  for (const int column : {0, 23, 41}) {
    Matrix a = m_a;
    a.coeffRef(column, column) = 0;
    EXPECT_EQ(m_solver.compute(a).info(), Eigen::NumericalIssue);
    EXPECT_TRUE(mentions(m_solver.lastErrorMessage(), "column " + std::to_string(column) + " "));
    EXPECT_TRUE(givesNan());
    EXPECT_TRUE(std::isnan(m_solver.logDeterminant()));
    EXPECT_EQ(m_solver.info(), Eigen::NumericalIssue);
  }
}

TEST_P(BadInput, NotSquare) {
  m_solver.compute(Matrix(3, 4));
  EXPECT_TRUE(isRefused("3 by 4"));
}

TEST_P(BadInput, BrokenIndicesAndOffsets) {
  const std::vector<double> values{4, 1, 4, 4};
  const auto expectRefusal = [&](std::vector<int> offsets, std::vector<int> indices, const std::string& cause) {
    const std::vector<int> goodOffsets{0, 2, 3, 4};
    const std::vector<int> goodIndices{0, 1, 1, 2};
    const Map broken(3, 3, 4, offsets.data(), indices.data(), values.data());
    Solver fresh(options());
    EXPECT_EQ(fresh.compute(broken).info(), Eigen::InvalidInput);
    EXPECT_EQ(m_solver.compute(Map(3, 3, 4, goodOffsets.data(), goodIndices.data(), values.data())).info(),
              Eigen::Success);
    m_solver.factorize(broken);
    EXPECT_TRUE(isRefused(cause));
    EXPECT_TRUE(givesNan());
  };
  expectRefusal({0, 2, 3, 4}, {0, 3, 1, 2}, "column 0 has the index 3");
  expectRefusal({0, 2, 3, 4}, {0, 1, -1, 2}, "column 1 has the index -1");
  expectRefusal({0, 3, 2, 4}, {0, 1, 1, 2}, "decrease at column 1");
  expectRefusal({1, 3, 4, 5}, {0, 1, 1, 2}, "count from zero");
  expectRefusal({-1, 2, 3, 4}, {0, 1, 1, 2}, "negative");
}

TEST_P(BadInput, RandomDamageIsRefusedOrRead) {
  std::mt19937 random(1);
  for (int round = 0; round < sized(2000, 150); ++round) {
    const Matrix good = lowerMatrix(randomGraph(1 + round % 12, round % 20, round));
    const auto size = static_cast<int>(good.rows());
    const auto count = static_cast<int>(good.nonZeros());
    std::vector<int> offsets(good.outerIndexPtr(), good.outerIndexPtr() + size + 1);
    std::vector<int> indices(good.innerIndexPtr(), good.innerIndexPtr() + count);
    std::vector<int>& damaged = round % 2 == 0 ? offsets : indices;
    const int near = static_cast<int>(random() % (count + 4)) - 2;
    const std::array choices{near, near, near, std::numeric_limits<int>::max(), std::numeric_limits<int>::min()};
    damaged[random() % damaged.size()] = choices[random() % choices.size()];

    if (round % 3 > 0) m_solver.compute(good);
    m_solver.setShift(100).factorize(Map(size, size, count, offsets.data(), indices.data(), good.valuePtr()));
    const bool wellFormed = offsets[0] >= 0 && std::ranges::is_sorted(offsets) && offsets[size] <= count &&
                            std::all_of(indices.begin() + offsets[0], indices.begin() + offsets[size],
                                        [&](int index) { return index >= 0 && index < size; });
    if (!wellFormed || m_solver.info() != Eigen::Success) {
      ASSERT_TRUE(isRefused(wellFormed ? "triangle" : "")) << "round " << round;
      continue;
    }
    Eigen::MatrixXd read = 100 * Eigen::MatrixXd::Identity(size, size);
    for (int column = 0; column < size; ++column) {
      for (int entry = offsets[column]; entry < offsets[column + 1]; ++entry)
        read(indices[entry], column) += good.valuePtr()[entry];
    }
    ASSERT_TRUE(solves(m_solver, Matrix(read.sparseView()))) << "round " << round;
  }
}

TEST_P(BadInput, SizesPastTheLimits) {
  const std::vector<long> offsets{0, 3'000'000'000};
  using WideMap = Eigen::Map<const Eigen::SparseMatrix<double, Eigen::ColMajor, long>>;
  m_solver.compute(WideMap(3'000'000'000, 3'000'000'000, 0, offsets.data(), nullptr, nullptr));
  EXPECT_TRUE(isRefused("3000000000 rows"));
  m_solver.compute(WideMap(1, 1, offsets[1], offsets.data(), nullptr, nullptr));
  EXPECT_TRUE(isRefused("3000000000 stored entries"));
}

TEST_P(BadInput, AFactorThatFitsNowhere) {
  Solver solver(options(Ordering::Natural));
  EXPECT_THROW(solver.analyzePattern(lowerMatrix(arrow(1'500'000, 1))), OutOfMemory);  // 9 TB
  EXPECT_TRUE(solves(solver.compute(m_a), m_a));
}

TEST_P(BadInput, WideIndexThatWouldWrap) {
  using Wide = Eigen::SparseMatrix<double, Eigen::ColMajor, long>;
  Wide a = m_a;
  SupernodalLLT<Wide> solver(options());
  solver.compute(a);
  a.innerIndexPtr()[1] += 1L << 32;
  solver.factorize(a);
  EXPECT_EQ(solver.info(), Eigen::InvalidInput);
}

TEST_P(BadInput, OnlyTheOtherTriangle) {
  Matrix upper = m_a.transpose();
  m_solver.compute(upper);
  EXPECT_TRUE(isRefused("Eigen::Upper"));
  EXPECT_TRUE(givesNan());

  const Matrix diagonal(m_a.diagonal().asDiagonal());
  for (const double unread : {0.0, std::numeric_limits<double>::quiet_NaN()}) {
    upper.coeffs().setConstant(unread);
    upper.diagonal() = m_a.diagonal();
    EXPECT_TRUE(solves(m_solver.compute(upper), diagonal));
  }
}

TEST_P(BadInput, DuplicatesAreSummed) {
  std::vector<int> offsets{0};
  std::vector<int> indices;
  std::vector<double> values;
  for (int column = 0; column < m_a.cols(); ++column) {
    for (const double share : {0.25, 0.5, 0.25}) {
      for (Matrix::InnerIterator entry(m_a, column); entry; ++entry) {
        indices.push_back(entry.index());
        values.push_back(share * entry.value());
      }
    }
    offsets.push_back(static_cast<int>(indices.size()));
  }
  m_solver.compute(Map(m_a.rows(), m_a.cols(), offsets.back(), offsets.data(), indices.data(), values.data()));
  EXPECT_TRUE(solves(m_solver, m_a));
}

TEST_P(BadInput, FactorizeAnalysesAgainWhenItMust) {
  const Shape first = grid(7, 6);
  Shape more = first;
  more.edges.emplace_back(41, 0);
  // The second has the first one's size and number of entries.
  for (const Shape& shape : {first, renumbered(first, 1), more, grid(3, 3), diagonal(0), first}) {
    const Matrix a = lowerMatrix(shape);
    m_solver.factorize(a);
    EXPECT_TRUE(solves(m_solver, a)) << shape.name;
  }
}

TEST_P(BadInput, SolveBeforeAnyAnalysis) {
  EXPECT_EQ(m_solver.rows(), 0);
  EXPECT_EQ(m_solver.cols(), 0);
  EXPECT_THROW(m_solver.solve(Eigen::VectorXd()), Error);
  EXPECT_THROW(m_solver.solve(m_a), Error);
}

TEST_P(BadInput, SolveWithoutAFactor) {
  m_solver.compute(m_a).analyzePattern(m_a);
  EXPECT_EQ(m_solver.info(), Eigen::Success);
  EXPECT_TRUE(givesNan());
  EXPECT_TRUE(mentions(m_solver.lastErrorMessage(), "factorize"));
  m_solver.factorize(m_a);
  EXPECT_TRUE(solves(m_solver, m_a));
  EXPECT_EQ(m_solver.lastErrorMessage(), "");
}

TEST_P(BadInput, RightHandSideOfTheWrongHeight) {
  m_solver.compute(m_a);
  EXPECT_THROW(m_solver.solve(Eigen::VectorXd::Ones(41)), Error);
  EXPECT_THROW(m_solver.solve(Matrix(43, 1)), Error);
  EXPECT_TRUE(solves(m_solver, m_a));
}

TEST_P(BadInput, NanInOneRightHandSideStaysThere) {
  m_solver.compute(m_a);
  for (const int columns : {1, 3}) {
    Eigen::MatrixXd b = randomDense(m_a.rows(), columns);
    std::memset(&b(11, 0), 0xff, sizeof(double));  // the bits of an empty mailbox
    const Eigen::MatrixXd x = m_solver.solve(b);
    EXPECT_TRUE(x.col(0).hasNaN());
    EXPECT_LE(backwardError<double>(m_a, x.rightCols(columns - 1), b.rightCols(columns - 1)), kTolerance);
    EXPECT_TRUE(solves(m_solver, m_a, columns));
  }
}

CUFACTOR_ON_BOTH_BACKENDS(BadInput);

}  // namespace
}  // namespace cufactor::test
