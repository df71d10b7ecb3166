#include "common/numbers/scalar.h"

#include <cstring>

#include "common/numbers/vectorised.h"

namespace sil {
namespace {

template <class From, class To>
[[gnu::always_inline]] inline void convert_each(const From* source, To* destination,
                                                std::size_t count) {
  using Between = std::conditional_t<std::is_class_v<From> || std::is_class_v<To>, double, From>;
  for (std::size_t i = 0; i < count; ++i) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number here.
    destination[i] = static_cast<To>(static_cast<Between>(source[i]));
  }
}

// Comparing passes every float through here.
SIL_VECTORISED void widen(const float* source, double* destination, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) destination[i] = source[i];
}

// Drawing passes every number of a small type through here.
template <class Small>
SIL_VECTORISED void narrow(const double* source, Small* destination, std::size_t count) {
  convert_each(source, destination, count);
}

}  // namespace

void convert(Scalar from, const void* source, Scalar to, void* destination, std::size_t count) {
  if (count == 0) return;
  if (from == to) {
    std::memcpy(destination, source, count * size_of(from));
  } else if (from == Scalar::f32 && to == Scalar::f64) {
    widen(static_cast<const float*>(source), static_cast<double*>(destination), count);
  } else {
    visit_scalar(from, [&]<class From>(std::type_identity<From>) {
      visit_scalar(to, [&]<class To>(std::type_identity<To>) {
        if constexpr (std::is_same_v<From, double> && std::is_class_v<To>) {
          narrow(static_cast<const From*>(source), static_cast<To*>(destination), count);
        } else {
          convert_each(static_cast<const From*>(source), static_cast<To*>(destination), count);
        }
      });
    });
  }
}

}  // namespace sil
