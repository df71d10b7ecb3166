#pragma once

#include <map>
#include <string>
#include <string_view>

#include "host/init/generated_shape.h"

namespace sil::init {

// What the first function of a .m file says of its arguments, in plain words and numbers.
struct MatlabOriginal {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  // From assert(), an `arguments` block, coder.varsize() and zeros().
  std::map<std::string, GeneratedShape> shapes;
};

// Takes any bytes.
MatlabOriginal matlab_original_in(std::string_view text);

}  // namespace sil::init
