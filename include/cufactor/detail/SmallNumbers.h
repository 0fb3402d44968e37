// Real and complex arithmetic for the small SVD, on the host and the device.
#pragma once

#include <cufactor/detail/Anywhere.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace cufactor::detail::small {

/// The members of std::complex cannot be called in device code.
template <class Real>
struct Complex {
  Real re;
  Real im;
};

/// A user's scalar is real, or laid out like std::complex and has its `value_type`.
template <class Scalar, class = void>
struct NumberTraits {
  using Real = Scalar;
  using Number = Scalar;
};
template <class Scalar>
struct NumberTraits<Scalar, std::void_t<typename Scalar::value_type>> {
  using Real = typename Scalar::value_type;
  using Number = Complex<Real>;
};

template <class Real>
CUFACTOR_ANYWHERE Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class Real>
CUFACTOR_ANYWHERE Complex<Real> operator-(Complex<Real> a) {
  return {-a.re, -a.im};
}
template <class Real>
CUFACTOR_ANYWHERE Complex<Real> operator*(Complex<Real> a, Real b) {
  return {a.re * b, a.im * b};
}

/// a b + c
template <class Number>
CUFACTOR_ANYWHERE Number multiplyAdd(Number a, Number b, Number c) {
  if constexpr (std::is_arithmetic_v<Number>) {
    return a * b + c;
  } else {
    return {a.re * b.re + (c.re - a.im * b.im), a.re * b.im + (c.im + a.im * b.re)};
  }
}

template <class Number>
CUFACTOR_ANYWHERE Number conjugated(Number a) {
  if constexpr (!std::is_arithmetic_v<Number>) a.im = -a.im;
  return a;
}

/// |a|² + c
template <class Number, class Real>
CUFACTOR_ANYWHERE Real addSquare(Number a, Real c) {
  if constexpr (std::is_arithmetic_v<Number>) {
    return a * a + c;
  } else {
    // In the order of memory. In the other, GCC 12 vectorizes a sum of these wrongly.
    return a.im * a.im + (a.re * a.re + c);
  }
}

template <class Number, class Real>
CUFACTOR_ANYWHERE Number numberOf(Real real) {
  if constexpr (std::is_arithmetic_v<Number>) {
    return real;
  } else {
    return {real, 0};
  }
}

/// Never a branch. Of a conditional expression nvcc can make one, with a copy of the next shuffle on each side.
template <class Real>
CUFACTOR_ANYWHERE Real pick(bool first, Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    asm("slct.f32.s32 %0, %1, %0, %2;" : "+f"(a) : "f"(b), "r"(first ? -1 : 0));
  } else {
    asm("slct.f64.s32 %0, %1, %0, %2;" : "+d"(a) : "d"(b), "r"(first ? -1 : 0));
  }
  return a;
#else
  return first ? a : b;
#endif
}
template <class Real>
CUFACTOR_ANYWHERE Complex<Real> pick(bool first, Complex<Real> a, Complex<Real> b) {
  return {pick(first, a.re, b.re), pick(first, a.im, b.im)};
}

template <class Scalar>
CUFACTOR_ANYWHERE typename NumberTraits<Scalar>::Number read(const Scalar* from) {
  if constexpr (std::is_arithmetic_v<Scalar>) {
    return *from;
  } else {
    const auto* parts = reinterpret_cast<const typename Scalar::value_type*>(from);
    return {parts[0], parts[1]};
  }
}

template <class Scalar>
CUFACTOR_ANYWHERE void write(Scalar* to, typename NumberTraits<Scalar>::Number number) {
  if constexpr (std::is_arithmetic_v<Scalar>) {
    *to = number;
  } else {
    auto* parts = reinterpret_cast<typename Scalar::value_type*>(to);
    parts[0] = number.re;
    parts[1] = number.im;
  }
}

/// These two may be off by two units in the last place, and are for normal numbers.
template <class Real>
CUFACTOR_ANYWHERE Real quickInverseRoot(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  } else {
    return rsqrt(value);
  }
#else
  return 1 / std::sqrt(value);
#endif
}
template <class Real>
CUFACTOR_ANYWHERE Real quickInverse(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  }
#endif
  return 1 / value;
}

/// IEEE 754 by its bits. The largest exponent of a matrix gives both its scale and whether it is finite.
template <class Real>
struct Format {
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "cufactor takes float, double and their complex forms");
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  static constexpr int kFractionBits = sizeof(Real) == 4 ? 23 : 52;
  static constexpr int kBias = sizeof(Real) == 4 ? 127 : 1023;
  static constexpr int kNotFinite = 2 * kBias + 1;  ///< The biased exponent of infinity and NaN.
  static constexpr Real kEpsilon = Real{1} / (Bits{1} << kFractionBits);

  static CUFACTOR_ANYWHERE int biasedExponent(Real value) {
    Bits bits;
    std::memcpy(&bits, &value, sizeof bits);
    return static_cast<int>(bits >> kFractionBits) & kNotFinite;
  }
  static CUFACTOR_ANYWHERE int biasedExponent(Complex<Real> value) {
    const int re = biasedExponent(value.re);
    const int im = biasedExponent(value.im);
    return re > im ? re : im;
  }
  static CUFACTOR_ANYWHERE Real powerOfTwo(int exponent) {
    return fromBits(static_cast<Bits>(exponent + kBias) << kFractionBits);
  }
  static CUFACTOR_ANYWHERE Real notANumber() { return fromBits(~Bits{0} >> 1); }

 private:
  static CUFACTOR_ANYWHERE Real fromBits(Bits bits) {
    Real value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }
};

}  // namespace cufactor::detail::small
