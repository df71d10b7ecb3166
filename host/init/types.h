#pragma once

#include "host/init/draft.h"
#include "host/init/inventory.h"

namespace sil::init {

// From a source's types and constants to those of a suite. All of it throws Undraftable.
class Types {
 public:
  // It chooses the function's template arguments.
  Types(const Inventory& inventory, const Function& function);

  // "ns::reduce<float, 256>".
  [[nodiscard]] const std::string& instance() const { return instance_; }

  // With aliases taken apart, and extents worked out where they can be, and else empty.
  [[nodiscard]] Declarator resolved(Declarator declared) const;

  // Nothing unless it is an integer constant.
  [[nodiscard]] std::optional<std::int64_t> value_of(const std::string& expression) const;

  // The suite's name for a resolved type. A struct is added to structs().
  std::string adopt(const std::string& type);
  [[nodiscard]] const std::vector<DraftStruct>& structs() const { return structs_; }

  // Some value of an adopted type, in TOML.
  [[nodiscard]] std::string example_of(const std::string& type) const;

 private:
  [[nodiscard]] std::string expanded(const std::string& expression, unsigned& steps_left) const;

  const Inventory& inventory_;
  std::map<std::string, Declarator> aliases_;
  std::map<std::string, std::string> constants_;
  std::string instance_;
  std::vector<DraftStruct> structs_;
  unsigned depth_ = 0;
};

// Nothing unless it is one of a suite's own.
std::optional<ElementType> element_type_of(const std::string& type);

}  // namespace sil::init
