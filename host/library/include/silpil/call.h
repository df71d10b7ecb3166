#pragma once

#include <complex>
#include <cstdint>
#include <cstring>
#include <map>
#include <stdexcept>
#include <type_traits>

#include "silpil/suite.h"

// Calls CUDA code on any target with the caller's own numbers, under all of silpil's checks. Arrays
// are flat, and hold C++'s arithmetic types or std::complex. Paths start at the current folder.
namespace silpil {

struct Array {
  // As NumPy names it: "f4".
  std::string type;
  std::size_t size = 0;
  std::string bytes;

  template <class T>
  static std::string type_of() {
    constexpr bool kIsComplex =
        std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;
    static_assert(kIsComplex || (std::is_arithmetic_v<T> && sizeof(T) <= 8),
                  "for other types, write a suite");
    const char* kind = kIsComplex                                       ? "c"
                       : std::is_same_v<T, bool>                        ? "b"
                       : std::is_floating_point_v<T>                    ? "f"
                       : std::is_signed_v<T> || std::is_same_v<T, char> ? "i"
                                                                        : "u";
    return kind + std::to_string(sizeof(T));
  }

  // Of any container.
  template <class Values>
  static Array of(const Values& values) {
    Array array{type_of<typename Values::value_type>(), values.size(), ""};
    for (const typename Values::value_type value : values)
      array.bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    return array;
  }
};

struct Argument {
  // As a suite spells it; empty for a scalar and a stream.
  std::string role;
  Array array;

  Argument(std::string its_role, Array its_array)
      : role(std::move(its_role)), array(std::move(its_array)) {}

  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Argument(T scalar)  // NOLINT(google-explicit-constructor)
      : array(Array::of(std::vector<T>{scalar})) {}
};

template <class Values>
Argument in(const Values& values) {
  return {"in", Array::of(values)};
}
template <class Values>
Argument inout(const Values& values) {
  return {"inout", Array::of(values)};
}
template <class T>
Argument out(std::size_t size) {
  return {"out", {Array::type_of<T>(), size, ""}};
}
template <class T>
Argument scratch(std::size_t size) {
  return {"scratch", {Array::type_of<T>(), size, ""}};
}
inline Argument stream() { return {"", {"stream", 0, ""}}; }

// All that describes one call.
struct Call {
  std::vector<std::string> sources;
  bool is_kernel = true;
  std::string function;
  std::vector<std::uint64_t> grid;
  std::vector<std::uint64_t> block;
  // Other keys of a suite, with their values in TOML.
  std::map<std::string, std::string> keys;
  std::vector<Argument> arguments;
  // Empty if nothing is returned.
  std::string result_type;
  Options options;
};

// Its verdict is `pass` if the call ran and the checks found nothing. No number has been compared.
class Result : public Outcome {
 public:
  explicit Result(Call call);

  // The `out` and `inout` arrays count from 0, and what is returned comes last. Throws
  // std::runtime_error unless the verdict is `pass`, so that no finding is overlooked.
  template <class T>
  [[nodiscard]] std::vector<T> output(std::size_t index = 0) const {
    const Array& array = output_of(index, Array::type_of<T>());
    std::vector<T> values(array.size);
    for (std::size_t i = 0; i < array.size; ++i) {
      T value{};
      std::memcpy(&value, array.bytes.data() + i * sizeof(T), sizeof(T));
      values[i] = value;
    }
    return values;
  }

  // These make the call again, and judge it as a suite with `expected` or `reference` would.
  [[nodiscard]] Outcome compared_with(const std::vector<Array>& expected) const;
  [[nodiscard]] Outcome compared_with_reference(const std::string& file_and_function) const;

 private:
  [[nodiscard]] const Array& output_of(std::size_t index, const std::string& type) const;

  Call call_;
  std::vector<Array> outputs_;
};

class Function {
 public:
  // `key` is "kernel" or "entry".
  Function(const std::string& key, const std::string& name,
           const std::vector<std::string>& sources);

  // Each gives a changed copy.
  [[nodiscard]] Function on(Target target) const;
  [[nodiscard]] Function with(Options options) const;
  [[nodiscard]] Function grid(std::size_t x, std::size_t y = 1, std::size_t z = 1) const;
  [[nodiscard]] Function block(std::size_t x, std::size_t y = 1, std::size_t z = 1) const;
  // Any other key of a suite: set("memory", "'device'"). Arguments are named arg1, arg2 and so on.
  [[nodiscard]] Function set(const std::string& key, const std::string& toml) const;
  template <class T>
  [[nodiscard]] Function returns() const {
    Function changed = *this;
    changed.call_.result_type = Array::type_of<T>();
    return changed;
  }

  // Scalars must have the types of their parameters.
  template <class... Arguments>
  [[nodiscard]] Result operator()(const Arguments&... arguments) const {
    Call call = call_;
    call.arguments = {Argument(arguments)...};
    return Result(std::move(call));
  }

 private:
  Call call_;
};

inline Function kernel(const std::string& name, const std::string& source) {
  return {"kernel", name, {source}};
}
inline Function entry(const std::string& name, const std::vector<std::string>& sources) {
  return {"entry", name, sources};
}

}  // namespace silpil
