// printf in translated PTX, whose arguments nvcc has packed into a buffer.
#include <cstdio>
#include <cstring>
#include <string>

#include "common/os/mapping.h"
#include "target-agent/emulator/device.h"
#include "target-agent/emulator/include/silpil_cpu/ptx/program.h"

namespace silpil_cpu {
namespace {

class PackedArguments {
 public:
  explicit PackedArguments(const void* values) : values_(static_cast<const char*>(values)) {}

  template <class T>
  T take() {
    T value{};
    offset_ = sil::os::round_up(offset_, sizeof value);
    if (values_ != nullptr) std::memcpy(&value, values_ + offset_, sizeof value);
    offset_ += sizeof value;
    ++taken;
    return value;
  }

  int taken = 0;

 private:
  const char* values_;
  std::size_t offset_ = 0;
};

// `conversion` runs from its % to its letter.
void print_one(std::string conversion, PackedArguments& arguments) {
  for (std::size_t star = 0; (star = conversion.find('*')) != std::string::npos;)
    conversion.replace(star, 1, std::to_string(arguments.take<int>()));
  // Device code has no long double.
  std::erase(conversion, 'L');
  if (conversion.ends_with('%')) {
    std::putchar('%');
  } else if (std::strchr("aAeEfFgG", conversion.back()) != nullptr) {
    std::printf(conversion.c_str(), arguments.take<double>());
  } else if (conversion.find_first_of("ljztsp") != std::string::npos) {
    std::printf(conversion.c_str(), arguments.take<long long>());
  } else {
    std::printf(conversion.c_str(), arguments.take<int>());
  }
}

}  // namespace

int print(const char* format, const void* values) {
  if (format == nullptr) return -1;
  sil::emulator::device().repeats.note_other_effect();
  PackedArguments arguments(values);
  while (*format != '\0') {
    const std::size_t letter =
        *format == '%' ? 1 + std::strspn(format + 1, "-+ #.*0123456789hlLjzt") : 0;
    if (letter == 0 || format[letter] == '\0' ||
        std::strchr("%cdiouxXaAeEfFgGsp", format[letter]) == nullptr) {
      std::putchar(*format++);
      continue;
    }
    print_one({format, letter + 1}, arguments);
    format += letter + 1;
  }
  return arguments.taken;
}

}  // namespace silpil_cpu
