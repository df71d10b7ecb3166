#pragma once

#include <map>
#include <set>

#include "codegen/ir/expr.h"

namespace sil::codegen::emit {

// Whether C, C++, CUDA, their headers or the generated code may have a use for the name.
bool is_reserved(const std::string& name);

// The names within one generated function. Each is as near to its hint as it safely can be.
class Names {
 public:
  const std::string& of(const ir::Symbol& symbol);
  std::string fresh(std::string hint);

 private:
  std::map<ir::Symbol, std::string, ir::ById> given_;
  std::set<std::string> taken_;
};

}  // namespace sil::codegen::emit
