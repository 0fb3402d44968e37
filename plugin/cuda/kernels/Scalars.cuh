// The four scalar types in the kernels.
#pragma once

#include <cufactor/detail/Views.h>

#include <cfloat>
#include <cmath>
#include <type_traits>

#include "cuda/kernels/Primitives.cuh"

namespace cufactor::gpu {

/// Laid out like std::complex, whose operators are not for the device. It asks for no more alignment than that does.
template <class Real>
struct Complex {
  Real re;
  Real im;

  friend CUFACTOR_DEVICE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend CUFACTOR_DEVICE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend CUFACTOR_DEVICE Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend CUFACTOR_DEVICE Complex operator*(Complex a, Real b) { return {a.re * b, a.im * b}; }
};

template <class T>
struct RealType {
  using Type = T;
};
template <class Real>
struct RealType<Complex<Real>> {
  using Type = Real;
};
template <class T>
using Real = typename RealType<T>::Type;
template <class T>
constexpr bool kIsComplex = !std::is_same_v<T, Real<T>>;

template <class T>
constexpr Real<T> kLargest = sizeof(Real<T>) == 4 ? FLT_MAX : DBL_MAX;
template <class T>
constexpr Real<T> kSmallestNormal = sizeof(Real<T>) == 4 ? FLT_MIN : DBL_MIN;

/// Calls `work` with a zero of the kernels' type for a scalar type.
template <class Work>
auto withDeviceScalar(detail::ScalarType type, const Work& work) {
  if (type == detail::ScalarType::Float) return work(float{});
  if (type == detail::ScalarType::ComplexFloat) return work(Complex<float>{});
  if (type == detail::ScalarType::ComplexDouble) return work(Complex<double>{});
  return work(double{});
}

template <class T>
CUFACTOR_DEVICE T fromReal(Real<T> value) {
  if constexpr (kIsComplex<T>) {
    return {value, 0};
  } else {
    return value;
  }
}

template <class T>
CUFACTOR_DEVICE Real<T> realPart(T value) {
  if constexpr (kIsComplex<T>) {
    return value.re;
  } else {
    return value;
  }
}

template <class T>
CUFACTOR_DEVICE T conjugated(T value) {
  if constexpr (kIsComplex<T>) value.im = -value.im;
  return value;
}

/// c + a b
template <class T>
CUFACTOR_DEVICE T multiplyAdd(T a, T b, T c) {
  if constexpr (kIsComplex<T>) {
    return {multiplyAdd(-a.im, b.im, multiplyAdd(a.re, b.re, c.re)),
            multiplyAdd(a.im, b.re, multiplyAdd(a.re, b.im, c.im))};
  } else {
    return std::fma(a, b, c);
  }
}

template <class T>
CUFACTOR_DEVICE T shuffle(T value, int lane) {
  if constexpr (kIsComplex<T>) {
    return {shuffleNumber(value.re, lane), shuffleNumber(value.im, lane)};
  } else {
    return shuffleNumber(value, lane);
  }
}

/// Good to the last bit or so, for normal numbers, and far shorter than a root and a division.
template <class R>
CUFACTOR_DEVICE R inverseRoot(R value) {
  const R rough = roughInverseRoot(value);
  const R error = multiplyAdd(-value * rough, rough, R(1));
  return multiplyAdd(multiplyAdd(error, R(0.375), R(0.5)), error * rough, rough);
}

/// Good to 40 bits: enough where a step of refinement follows.
template <class R>
CUFACTOR_DEVICE R nearInverse(R value) {
  const R rough = roughInverse(value);
  return multiplyAdd(multiplyAdd(-value, rough, R(1)), rough, rough);
}

}  // namespace cufactor::gpu
