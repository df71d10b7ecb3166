#pragma once

namespace sil_device {

template <class To, class From>
inline To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes must agree");
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace sil_device
