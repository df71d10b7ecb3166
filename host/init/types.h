#pragma once

#include "host/init/draft.h"
#include "host/init/inventory.h"

namespace sil::init {

// From a source's types and constants to those of a suite. All of it throws Undraftable.
class Types {
 public:
  enum class Pointers { refused, allowed };

  // It chooses those of the function's template arguments that are not `given`, or are empty there.
  Types(const Inventory& inventory, const Function& function, std::vector<std::string> given = {});

  // "ns::reduce<float, 256>".
  [[nodiscard]] const std::string& instance() const { return instance_; }
  [[nodiscard]] const std::vector<std::string>& template_arguments() const { return arguments_; }
  [[nodiscard]] bool is_instance_guessed() const { return is_instance_guessed_; }
  // Resolved. Empty unless the type is a plain struct.
  [[nodiscard]] std::vector<Declarator> fields_of(const std::string& type) const;
  // Null unless it is a single value of an enum.
  [[nodiscard]] const std::vector<std::string>* enumerators_of(const Declarator& written) const;

  // With aliases taken apart, and extents worked out where they can be, and else empty.
  [[nodiscard]] Declarator resolved(Declarator declared) const;

  // Nothing unless it is an integer constant.
  [[nodiscard]] std::optional<std::int64_t> value_of(const std::string& expression) const;

  // The suite's name for a resolved type. A struct is added to structs().
  std::string adopt(const std::string& type, Pointers pointers = Pointers::refused);
  [[nodiscard]] const std::vector<DraftStruct>& structs() const { return structs_; }

  // Some value of an adopted type, in TOML. `given` has the values of some of its fields.
  [[nodiscard]] std::string example_of(const std::string& type,
                                       const std::map<std::string, std::string>& given = {}) const;

 private:
  [[nodiscard]] std::string expanded(const std::string& expression, unsigned& steps_left) const;

  const Inventory& inventory_;
  std::map<std::string, Declarator> aliases_;
  std::map<std::string, std::string> constants_;
  std::string instance_;
  std::vector<std::string> arguments_;
  bool is_instance_guessed_ = false;
  std::vector<DraftStruct> structs_;
  unsigned depth_ = 0;
};

// Nothing unless it is one of a suite's own.
std::optional<ElementType> element_type_of(const std::string& type);

}  // namespace sil::init
