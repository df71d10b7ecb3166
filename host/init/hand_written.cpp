#include "host/init/hand_written.h"

#include <fmt/format.h>

#include <set>

#include "host/code/project_build.h"
#include "host/init/binding.h"
#include "host/init/reading.h"
#include "host/init/shapes.h"
#include "host/init/signature.h"

namespace sil::init {
namespace {

using suite::Role;

std::set<std::string> libraries_of(const std::vector<const Function*>& functions) {
  std::set<std::string> libraries;
  for (const Function* function : functions) {
    for (const cxx::Token& word : function->body.code)
      libraries.emplace(code::library_with(word.text));
  }
  libraries.erase("");
  return libraries;
}

std::string toml_of(const Polynomial& value) {
  return value.constant() ? value.text() : toml_string(value.text());
}

std::string toml_of(const Triple& triple) {
  std::vector<std::string> items;
  for (const Polynomial& each : triple) items.push_back(toml_of(each));
  while (items.size() > 1 && items.back() == "1") items.pop_back();
  return items.size() == 1 ? items[0] : fmt::format("[{}]", fmt::join(items, ", "));
}

// The parameters of the first constructor that takes only numbers.
std::vector<Declarator> object_for(const Function& function, const Inventory& inventory) {
  const auto owner = inventory.classes.find(function.owner.substr(function.owner.rfind(':') + 1));
  if (owner == inventory.classes.end() || owner->second.constructors.empty()) return {};
  for (const std::vector<Declarator>& parameters : owner->second.constructors) {
    if (std::ranges::all_of(parameters, [](const Declarator& each) {
          return each.pointers == 0 && element_type_of(each.type);
        }))
      return parameters;
  }
  throw Undraftable("no constructor of its class takes only numbers");
}

// Writes a model in the words of a suite.
class Drafter {
 public:
  Drafter(const Function& function, const Inventory& inventory, const KnownSite* site)
      : function_(function),
        inventory_(inventory),
        site_(site),
        types_(inventory, function,
               site != nullptr ? template_arguments_at(*site) : std::vector<std::string>()) {}

  Draft run(bool keeps_conditions) && {
    draft_ = start_draft(function_, types_);
    const std::vector<Declarator> object = object_for(function_, inventory_);
    for (const auto* list : {&function_.parameters, &object}) {
      for (const Declarator& parameter : *list) add_parameter(parameter);
    }
    model_ = model_of(function_, object, inventory_, types_, site_);
    set_integers();
    for (std::size_t i = 0; i < function_.parameters.size(); ++i)
      set_enum(function_.parameters[i], draft_.arguments[i]);
    draft_.object.assign(draft_.arguments.end() - std::ssize(object), draft_.arguments.end());
    draft_.arguments.resize(function_.parameters.size());
    // From the last, since the array of a field is inserted after its struct.
    for (auto array = model_.arrays.rbegin(); array != model_.arrays.rend(); ++array)
      set_array(*array);
    function_.is_kernel ? describe_launch() : describe_entry();
    add_where(keeps_conditions);
    add_symbols();
    // Beside an output, an integer is a status.
    const std::optional<ElementType> result = element_type_of(draft_.result_type);
    if (result && !is_floating(result->scalar) &&
        std::ranges::any_of(model_.arrays, suite::is_output, &ModelArray::role))
      draft_.result_type.clear();
    finish_draft(types_, draft_);
    return std::move(draft_);
  }

 private:
  void add_parameter(const Declarator& written) {
    const Declarator parameter = types_.resolved(written);
    if (parameter.pointers == 0 && parameter.extents.empty() && !is_stream(parameter))
      types_.adopt(parameter.type, Types::Pointers::allowed);
    add_argument(written, types_, draft_);
  }

  void set_enum(const Declarator& written, DraftArgument& argument) const {
    const std::vector<std::string>* enumerators = types_.enumerators_of(written);
    if (enumerators == nullptr) return;
    std::vector<std::string> names;
    for (const std::string& name : *enumerators) names.push_back(toml_string(name));
    if (model_.fixes_enums) names.resize(1);
    argument.type = written.type;
    argument.is_enum = true;
    argument.value = fmt::format("[{}]", fmt::join(names, ", "));
  }

  void set_integers() {
    std::map<std::size_t, std::map<std::string, std::string>> fields;
    const std::set<std::string> sizes = model_.sizes();
    for (const ModelInteger& integer : model_.integers) {
      const auto& [parameter, field] = integer.position;
      const std::string setting = integer.largest != 1 ? integer.setting
                                  : integer.value == 0 ? "false"
                                                       : "true";
      const bool is_needed =
          std::ranges::any_of(model_.integers,
                              [&](const ModelInteger& other) {
                                return !other.is_free() &&
                                       other.value.symbols().contains(integer.name);
                              }) ||
          sizes.contains(integer.name);
      if (parameter && field.empty()) {
        draft_.arguments[*parameter].value = setting;
        continue;
      }
      if (is_needed) draft_.sizes.push_back({integer.name, setting});
      if (parameter) fields[*parameter][field] = is_needed ? toml_string(integer.name) : setting;
    }
    for (const auto& [parameter, values] : fields) {
      DraftArgument& argument = draft_.arguments[parameter];
      argument.value = types_.example_of(argument.type, values);
    }
  }

  void set_array(const ModelArray& array) {
    auto at = draft_.arguments.begin() + static_cast<std::ptrdiff_t>(*array.position.parameter);
    for (const Declarator& field : types_.fields_of(at->type)) {
      if (field.name == array.position.field)
        at =
            draft_.arguments.insert(at + 1, {.type = types_.adopt(field.type), .name = array.name});
    }
    DraftArgument& argument = *at;
    argument.role = array.role;
    argument.is_null = array.is_null;
    if (array.is_null && array.is_const) argument.type = "const " + argument.type;
    if (array.is_null) return;
    if (array.is_role_guessed) argument.guessed.emplace_back("role");
    if (array.accumulates) argument.value = toml_string("const(0)");
    if (array.limit.is_known() && suite::is_input(array.role))
      argument.value = toml_string(fmt::format("uniform(0, {})", (array.limit - 1).text()));
    ModelArray shaped = array;
    // An untyped pointer has the type that it is cast to.
    if (const auto element = element_type_of(array.accessed_as);
        element && std::ranges::count(argument.guessed, "type") > 0) {
      argument.type = array.accessed_as;
      shaped.size = ceiling(array.size, static_cast<std::int64_t>(element->bytes()));
      shaped.strides.clear();
    }
    std::vector<std::string>& dimensions = argument.dimensions;
    if (!dimensions.empty() && std::ranges::count(dimensions, "") == 0) return;
    if (array.is_size_guessed) argument.guessed.emplace_back("size");
    if (dimensions.size() > 1) {
      Polynomial row = 1;
      for (std::size_t i = 1; i < dimensions.size(); ++i)
        row = row * types_.value_of(dimensions[i]).value_or(0);
      dimensions[0] = ceiling(shaped.size, row).text();
      return;
    }
    dimensions.clear();
    for (const Polynomial& extent : shape_of(shaped, model_)) dimensions.push_back(extent.text());
  }

  void describe_launch() {
    const auto& [grid, block, shared] = *model_.launch;
    const auto guess = [](bool is_guessed) { return is_guessed ? "no launch tells it" : ""; };
    draft_.keys.push_back({"grid", toml_of(grid), guess(model_.is_grid_guessed)});
    draft_.keys.push_back({"block", toml_of(block), guess(model_.is_block_guessed)});
    if (shared != 0)
      draft_.keys.push_back({"shared", toml_of(shared), guess(model_.is_shared_guessed)});
  }

  void describe_entry() {
    if (!function_.owner.empty() && !function_.is_static && draft_.object.empty())
      draft_.keys.push_back({"object", "[]"});
    std::vector<std::string> on_device;
    std::size_t arrays = 0;
    for (const ModelArray& array : model_.arrays) {
      arrays += array.is_null ? 0 : 1;
      if (!array.is_on_host && !array.is_null) on_device.push_back(array.name + R"( = "device")");
    }
    if (!on_device.empty()) {
      draft_.keys.push_back({"memory", on_device.size() == arrays
                                           ? R"("device")"
                                           : fmt::format("{{ {} }}", fmt::join(on_device, ", "))});
    }
    std::vector<std::string> libraries;
    for (const std::string& library : libraries_of(reach_of(function_, inventory_)))
      libraries.push_back(toml_string(library));
    if (!libraries.empty())
      draft_.keys.push_back({"libraries", fmt::format("[{}]", fmt::join(libraries, ", "))});
  }

  void add_where(bool keeps_conditions) {
    std::vector<std::string> parts;
    for (const auto* list : {&model_.needs, &model_.conditions}) {
      if (list == &model_.conditions && !keeps_conditions) break;
      for (const Polynomial& condition : *list) {
        const Factor test = condition.atom();
        const std::string text = test && test->name == "||" ? test->key : condition.text();
        if (std::ranges::count(parts, text) == 0) parts.push_back(text);
      }
    }
    if (!parts.empty())
      draft_.keys.push_back({"where", toml_string(fmt::format("{}", fmt::join(parts, " && ")))});
  }

  void add_symbols() {
    const std::vector<const Function*> reached = reach_of(function_, inventory_);
    for (const Declarator& written : inventory_.symbols) {
      bool is_used = false;
      bool is_set_by_host = false;
      for (const Function* each : reached)
        (each->is_kernel || each->is_on_device ? is_used : is_set_by_host) |=
            each->has({written.name});
      const Declarator symbol = types_.resolved(written);
      if (!is_used || is_set_by_host || symbol.pointers > 0 ||
          std::count(symbol.extents.begin(), symbol.extents.end(), "") > 0)
        continue;
      draft_.symbols.push_back(
          {Role::in,
           types_.adopt(symbol.type),
           symbol.name,
           symbol.extents.empty() ? std::vector<std::string>{"1"} : symbol.extents,
           {"role"}});
    }
  }

  const Function& function_;
  const Inventory& inventory_;
  const KnownSite* site_;
  Types types_;
  Model model_;
  Draft draft_;
};

}  // namespace

bool is_testable(const Function& function, const Inventory& inventory, const Sites& sites) {
  if (function.is_kernel) return function.owner.empty();
  if (function.is_on_device || function.name == "main") return false;
  if (!function.owner.empty()) {
    const auto owner = inventory.classes.find(function.owner.substr(function.owner.rfind(':') + 1));
    if (owner == inventory.classes.end() || !owner->second.template_parameters.empty() ||
        !owner->second.public_functions.contains(function.bare_name()))
      return false;
  }
  // A function that takes no data, such as runTest(argc, argv), is a program of its own.
  if (function.parameters.empty() || function.parameters.back().name == "argv") return false;
  if (sites.launches(function)) return true;
  const std::vector<const Function*> reached = reach_of(function, inventory);
  const auto calls_library = [](const Function* each) {
    return each->has({"thrust", "::"}) || each->has({"cub", "::"});
  };
  return std::ranges::any_of(reached, calls_library) || !libraries_of(reached).empty();
}

Draft draft_of(const Function& function, const Inventory& inventory, const Sites& sites,
               Reliance reliance) {
  return Drafter(function, inventory,
                 reliance == Reliance::no_sites ? nullptr : sites.best_for(function))
      .run(reliance == Reliance::everything);
}

}  // namespace sil::init
