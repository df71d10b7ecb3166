#include "codegen/emit/names.h"

#include <algorithm>

namespace sil::codegen::emit {
namespace {

constexpr std::string_view kWords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl "
    "complex concept const const_cast consteval constexpr constinit continue co_await co_return "
    "co_yield decltype default delete do double dynamic_cast else enum explicit export extern "
    "false "
    "float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr "
    "operator or or_eq private protected public register reinterpret_cast requires restrict return "
    "short signed sizeof static static_assert static_cast struct switch template this thread_local "
    "throw true try typedef typeid typename typeof union unsigned using virtual void volatile "
    "while "
    "xor xor_eq errno linux unix stdin stdout stderr math_errhandling main I Index blockDim "
    "blockIdx gridDim threadIdx warpSize call compute session faults fault_word job term grid "
    "foreign allocate context outputs results inputs last_error kErrors nlhs nrhs ";

// A macro is most often in capitals.
bool may_be_macro(const std::string& name) {
  return name.size() > 2 && std::none_of(name.begin(), name.end(),
                                         [](unsigned char c) { return std::islower(c) != 0; });
}

}  // namespace

bool is_reserved(const std::string& name) {
  return kWords.find(" " + name + " ") != std::string_view::npos || may_be_macro(name) ||
         name.ends_with("_t") || name.starts_with("cuda") || name.starts_with("_");
}

std::string Names::fresh(std::string hint) {
  std::replace_if(
      hint.begin(), hint.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (hint.empty() || is_reserved(hint)) hint = "the_" + hint + (hint.ends_with("_t") ? "_" : "");
  std::string name = hint;
  for (int number = 2; is_reserved(name) || !taken_.insert(name).second; ++number) {
    name = hint + "_" + std::to_string(number);
    if (may_be_macro(name)) name.insert(0, "the_");
  }
  return name;
}

const std::string& Names::of(const ir::Symbol& symbol) {
  std::string& name = given_[symbol];
  if (name.empty()) name = fresh(symbol->name);
  return name;
}

}  // namespace sil::codegen::emit
