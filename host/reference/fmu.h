#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "common/numbers/axes.h"

namespace sil::reference {

// A co-simulation FMU of FMI 2 or 3, unpacked in the cache.
struct Fmu {
  struct Variable {
    // "input", "output", "parameter", ...
    std::string causality;
    // As in the names of FMI's functions: "Real", "Float32".
    std::string type;
    std::uint32_t reference = 0;
    // Of an array of FMI 3.
    Shape shape;
  };

  // Throws data::Unusable.
  static Fmu unpack(const std::filesystem::path& file);

  int version = 0;
  std::string identifier;
  std::string token;
  std::filesystem::path folder;
  std::filesystem::path library;
  double start_time = 0;
  std::optional<double> step_size;
  // By name, without spaces. Only numbers are here.
  std::map<std::string, Variable> variables;
};

}  // namespace sil::reference
