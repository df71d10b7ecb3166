// Complex numbers, laid out as cuComplex is.
#pragma once

#include "ml_powers.cuh"

namespace ml {

template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T re;
  T im;

  Complex() = default;
  ML_FUNCTION Complex(T real, T imaginary) : re(real), im(imaginary) {}
  template <class Real>
  ML_FUNCTION explicit Complex(Real real) : re(T(real)), im(0) {}
  template <class Other>
  ML_FUNCTION explicit Complex(Complex<Other> other) : re(T(other.re)), im(T(other.im)) {}
};

#define ML_OF(Result) \
  template <class T>  \
  ML_FUNCTION Result
#define ML_COMPLEX ML_OF(Complex<T>)

ML_COMPLEX complex(T re, T im) { return {re, im}; }
ML_OF(T) real(Complex<T> z) { return z.re; }
ML_OF(T) imag(Complex<T> z) { return z.im; }
ML_OF(T) abs(Complex<T> z) { return ml::hypot(z.re, z.im); }
// Octave holds a number whose imaginary part is 0 as a real one, so that 0 has no sign.
ML_OF(T) angle(Complex<T> z) { return ml::atan2(z.im + T(0), z.re); }
ML_COMPLEX conj(Complex<T> z) { return {z.re, -z.im}; }
ML_OF(bool) is_nan(Complex<T> z) { return is_nan(z.re) || is_nan(z.im); }
ML_OF(bool) is_inf(Complex<T> z) { return is_inf(z.re) || is_inf(z.im); }
ML_OF(bool) operator==(Complex<T> z, Complex<T> w) { return z.re == w.re && z.im == w.im; }
ML_OF(bool) operator!=(Complex<T> z, Complex<T> w) { return !(z == w); }

ML_COMPLEX operator-(Complex<T> z) { return {-z.re, -z.im}; }
ML_COMPLEX operator+(Complex<T> z, Complex<T> w) { return {z.re + w.re, z.im + w.im}; }
ML_COMPLEX operator+(Complex<T> z, T x) { return {z.re + x, z.im}; }
ML_COMPLEX operator+(T x, Complex<T> z) { return z + x; }
ML_COMPLEX operator-(Complex<T> z, Complex<T> w) { return {z.re - w.re, z.im - w.im}; }
ML_COMPLEX operator-(Complex<T> z, T x) { return {z.re - x, z.im}; }
ML_COMPLEX operator-(T x, Complex<T> z) { return {x - z.re, -z.im}; }
ML_COMPLEX times(Complex<T> z, Complex<T> w) {
  return {times(z.re, w.re) - times(z.im, w.im), times(z.re, w.im) + times(z.im, w.re)};
}
ML_COMPLEX times(Complex<T> z, T x) { return {times(z.re, x), times(z.im, x)}; }
ML_COMPLEX times(T x, Complex<T> z) { return times(z, x); }
ML_COMPLEX operator*(Complex<T> z, Complex<T> w) { return times(z, w); }
ML_COMPLEX operator*(Complex<T> z, T x) { return times(z, x); }
ML_COMPLEX operator*(T x, Complex<T> z) { return times(z, x); }
ML_COMPLEX operator/(Complex<T> z, T x) { return {z.re / x, z.im / x}; }

// Smith's method, which does not overflow on the way.
ML_COMPLEX operator/(Complex<T> z, Complex<T> w) {
  if (w.im == 0) return z / w.re;
  if (ml::abs(w.re) < ml::abs(w.im)) {
    z = {z.im, -z.re};
    w = {w.im, -w.re};
  }
  const T ratio = w.im / w.re;
  return complex(z.re + z.im * ratio, z.im - z.re * ratio) / (w.re + w.im * ratio);
}
ML_COMPLEX operator/(T x, Complex<T> z) { return Complex<T>(x) / z; }

ML_COMPLEX floor(Complex<T> z) { return {ml::floor(z.re), ml::floor(z.im)}; }
ML_COMPLEX ceil(Complex<T> z) { return {ml::ceil(z.re), ml::ceil(z.im)}; }
ML_COMPLEX round(Complex<T> z) { return {ml::round(z.re), ml::round(z.im)}; }
ML_COMPLEX fix(Complex<T> z) { return {fix(z.re), fix(z.im)}; }
ML_COMPLEX sign(Complex<T> z) { return z.re == 0 && z.im == 0 ? z : z / ml::abs(z); }

ML_COMPLEX sqrt(Complex<T> z) {
  const T larger = ml::sqrt(ml::abs(z.re) / 2 + ml::abs(z) / 2);
  const T smaller = larger == 0 ? T(0) : ml::abs(z.im) / (2 * larger);
  const T im = z.im + T(0);
  return z.re >= 0 ? complex(larger, with_sign(smaller, im))
                   : complex(smaller, with_sign(larger, im));
}
ML_COMPLEX exp(Complex<T> z) {
  const T size = ml::exp(z.re);
  return z.im == 0 ? Complex<T>(size) : complex(ml::cos(z.im), ml::sin(z.im)) * size;
}
ML_COMPLEX log(Complex<T> z) { return {ml::log(ml::abs(z)), angle(z)}; }
ML_COMPLEX log2(Complex<T> z) { return ml::log(z) / T(0.6931471805599453); }
ML_COMPLEX log10(Complex<T> z) { return ml::log(z) / T(2.302585092994046); }
ML_COMPLEX sin(Complex<T> z) {
  return {ml::sin(z.re) * ml::cosh(z.im), ml::cos(z.re) * ml::sinh(z.im)};
}
ML_COMPLEX cos(Complex<T> z) {
  return {ml::cos(z.re) * ml::cosh(z.im), -ml::sin(z.re) * ml::sinh(z.im)};
}
ML_COMPLEX tan(Complex<T> z) {
  const T tangent = ml::tan(z.re);
  const T hyperbolic = ml::tanh(z.im);
  return complex(tangent, hyperbolic) / complex(T(1), -tangent * hyperbolic);
}
ML_COMPLEX atan(Complex<T> z) {
  const T below = z.re * z.re + (1 - z.im) * (1 - z.im);
  return {ml::atan2(2 * z.re, (1 - z.im) * (1 + z.im) - z.re * z.re) / 2,
          ml::log1p(4 * z.im / below) / 4};
}

ML_COMPLEX power(Complex<T> z, T y) {
  if (y != fix(y) || ml::abs(y) > 1024)
    return ml::exp(complex(T(0), y * angle(z))) * power(ml::abs(z), y);
  const Complex<T> result = by_squaring(Complex<T>(1), z, int(ml::abs(y)));
  return y < 0 ? T(1) / result : result;
}
ML_COMPLEX power(Complex<T> z, Complex<T> w) {
  if (w.im == 0) return power(z, w.re);
  return z.re == 0 && z.im == 0 && w.re > 0 ? z : ml::exp(w * ml::log(z));
}

#undef ML_COMPLEX
#undef ML_OF

}  // namespace ml
