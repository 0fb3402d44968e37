// The compiled core behind the dense classes, whose headers document the members.
#pragma once

#include <cufactor/Options.h>
#include <cufactor/detail/Export.h>
#include <cufactor/detail/Views.h>

#include <complex>
#include <cstdint>
#include <memory>
#include <string>

namespace cufactor::dense {

struct State;

/// A matrix that it does not own. Distances count scalars.
struct Block {
  detail::ScalarType scalar = detail::ScalarType::Double;
  void* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t stride = 0;  ///< From one column to the next.
  bool onDevice = false;
  std::int64_t step = 1;  ///< From one row to the next. It is 1 except in the user's input on the host.
};

enum class Outcome {
  Nothing,   ///< There is no result yet.
  Refused,   ///< The shape is wrong, and there is no result.
  Failed,    ///< Solutions are NaN.
  Singular,  ///< To working precision. Solutions are computed, and may be huge.
  Success,
};

struct Report {
  Outcome outcome = Outcome::Nothing;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  Backend backend = Backend::Host;
  std::string message;
};

/// It stands for `fraction` times two to the power of `exponent`, and so does not overflow.
struct Determinant {
  std::complex<double> fraction;
  std::int64_t exponent;
};

/// Options, and a state that is made on first use, so that a new or moved-from solver holds nothing.
class CUFACTOR_EXPORT Handle {
 public:
  explicit Handle(const Options& options) noexcept;
  Handle(Handle&& other) noexcept;
  Handle& operator=(Handle&& other) noexcept;
  ~Handle();

  const Report& report() const noexcept;
  Stats stats() const;

 protected:
  template <class Derived>
  Derived& state();
  /// Throws unless there is a result. `member` is for the message.
  template <class Derived>
  Derived& computed(const char* member) const;

 private:
  State& checkedState(const char* member) const;

  Options m_options;
  std::unique_ptr<State> m_state;
};

enum class Method { Lu, Qr };

class CUFACTOR_EXPORT Factorization : public Handle {
 public:
  using Handle::Handle;

  void compute(Method method, const Block& matrix);
  /// Throws unless right-hand sides of that height can be solved for.
  void checkSolvable(std::int64_t rows, bool adjoint) const;
  void solve(const Block& b, const Block& x, bool adjoint) const;

  /// Packed as by LAPACK.
  Block factors(bool onDevice) const;
  /// On the host: for each row of an LU the row it was swapped with, counted from 1; for each reflector of a QR its τ.
  const std::int64_t* swaps() const;
  Block coefficients() const;
  Determinant determinant() const;
  double rcond() const;
};

struct SvdRequest {
  bool u = false;
  bool v = false;
  const Block* target = nullptr;  ///< The user's device memory for U, if any.
};

/// Its results are on the host unless a member says otherwise.
class CUFACTOR_EXPORT TallSolver : public Handle {
 public:
  using Handle::Handle;

  void compute(const Block& matrix, const SvdRequest& request);
  void clear();
  /// The block stands for `count` rows, which is more than it has if it is a triangle.
  void addRows(const Block& a, const Block& b, std::int64_t count);
  Block triangle();
  void finish(bool v);

  Block singularValues() const;
  Block matrixV() const;
  Block matrixU(bool onDevice) const;
  void checkSolvable(std::int64_t rows) const;
  /// Sets `coordinates` to Uᴴ b.
  void project(const Block& b, const Block& coordinates) const;
  /// Uᴴ b for the right-hand sides that came with the rows, and below it a triangle with the norms of what U misses.
  Block projectedRightHandSides() const;
  void upload(const Block& to, const Block& from) const;
};

}  // namespace cufactor::dense
