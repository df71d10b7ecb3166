#include "host/init/generated.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <functional>
#include <regex>
#include <utility>

#include "host/init/generated_callers.h"
#include "host/init/generated_usage.h"
#include "host/init/signature.h"

namespace sil::init {
namespace {

using suite::Role;
using Lengths = std::vector<std::string>;

constexpr std::size_t kLongestName = 256;
constexpr std::size_t kMostAxes = 9;
// For an axis of which nothing is known.
constexpr std::int64_t kUsualLength = 100;

std::optional<std::smatch> matched(const std::string& text, const std::regex& pattern) {
  std::smatch found;
  if (text.size() > kLongestName || !std::regex_search(text, found, pattern)) return std::nullopt;
  return found;
}

// The harness gives these to an entry of a MEX folder.
bool is_supplied(const Declarator& parameter) {
  return parameter.type == "emlrtStack" || parameter.type.ends_with("StackData");
}

// 0 if it has no bound, or too large a one.
std::int64_t most_elements_of(const GeneratedShape& shape) {
  std::int64_t count = 1;
  for (const GeneratedAxis& axis : shape) count = count > INT32_MAX ? 0 : count * axis.length;
  return count;
}

constexpr std::string_view kEmx = "emxArray_";

bool is_emx(const Declarator& field) {
  return field.type.starts_with(kEmx) && field.pointers == 1 && field.extents.empty();
}

// The emxArrays in a struct that `function` takes become bools, with which Types can do.
Inventory with_plain_structs(Inventory inventory, const Function& function) {
  for (const Declarator& parameter : function.parameters) {
    const auto found = inventory.structs.find(parameter.type);
    if (found == inventory.structs.end() || !found->second) continue;
    for (Declarator& field : *found->second) {
      if (is_emx(field)) field = {.type = "bool", .name = field.name};
    }
  }
  return inventory;
}

class GeneratedGuesser {
 public:
  GeneratedGuesser(const Function& function, const Inventory& inventory, const Surroundings& around)
      : function_(function),
        around_(around),
        inventory_(inventory),
        plain_(with_plain_structs(inventory, function)),
        types_(plain_, function) {}

  Draft run() && {
    draft_ = start_draft(function_, types_);
    draft_.keys.push_back(
        {"layout", fills_by_rows(around_.example) ? R"("row-major")" : R"("column-major")",
         around_.example.functions.empty() ? "unless it was generated with -rowmajor" : ""});
    std::vector<CalledWith> called = arguments_in(around_.example, function_.bare_name());
    if (called.empty()) called = arguments_in(around_.interface, function_.bare_name());
    called.resize(function_.parameters.size());
    for (std::size_t i = 0; i < called.size(); ++i) {
      if (!draft_.arguments.empty() || !is_supplied(function_.parameters[i]))
        add_parameter(i, called[i]);
    }
    for (const Array& array : arrays_) {
      if (argument_of(array).role != Role::out) shape_input(array);
    }
    for (const Array& array : arrays_) {
      if (argument_of(array).role == Role::out) shape_output(array);
    }
    add_memory();
    add_orders();
    finish_draft(types_, draft_);
    restore_emx_fields();
    return std::move(draft_);
  }

 private:
  struct Array {
    std::size_t argument = 0;
    // As the entry has it: "cpu_x_data".
    std::string parameter;
    // As MATLAB has it: "x".
    std::string name;
    CalledWith called;
    // Of its elements, if that is fixed. Else 0.
    std::int64_t count = 0;
    // If its size varies. Else 0.
    std::size_t rank = 0;
    bool has_sizes = false;
    // It is a field of a struct, and `parameter` is that field.
    bool is_held = false;
  };

  DraftArgument& argument_of(const Array& array) { return draft_.arguments[array.argument]; }

  // A list of sizes that follows it is skipped.
  void add_parameter(std::size_t& index, const CalledWith& called) {
    static const std::regex kPlace("^[cg]pu_(?=[A-Za-z])");
    Array array{draft_.arguments.size(), function_.parameters[index].name, "", called};
    DraftArgument& argument = add_argument(unwrapped(index, array), types_, draft_);
    // Such a scalar is often a count.
    if (argument.role == Role::value && (argument.type == "double" || argument.type == "real_T"))
      argument.value = "2";
    const std::vector<Declarator> held = emx_fields_of(argument.type);
    if (!held.empty() && (array.rank > 0 || !argument.dimensions.empty()))
      throw Undraftable(argument.name + " is an array of structs that hold an emxArray");
    if (argument.role == Role::value) return add_held(argument, held);
    const auto place = matched(argument.name, kPlace);
    array.name = place ? place->suffix().str() : argument.name;
    if (array.rank == 0 && argument.dimensions.size() < 2) {
      array.count =
          argument.dimensions.empty() ? 1 : types_.value_of(argument.dimensions[0]).value_or(0);
    }
    if (argument.role == Role::inout) choose_role(argument, array);
    if (!held.empty() && argument.role == Role::in) argument.role = Role::value;
    if (argument.role != Role::value && argument.dimensions.size() < 2)
      arrays_.push_back(std::move(array));
    add_held(argument, held);
  }

  [[nodiscard]] std::vector<Declarator> emx_fields_of(const std::string& type) const {
    const auto found = inventory_.structs.find(type);
    if (found == inventory_.structs.end() || !found->second) return {};
    std::vector<Declarator> fields = *found->second;
    std::erase_if(fields, std::not_fn(is_emx));
    return fields;
  }

  void add_held(const DraftArgument& holder, const std::vector<Declarator>& fields) {
    if (!fields.empty() && around_.original.outputs.empty())
      throw Undraftable(holder.name + " holds an emxArray, and the .m file was not found");
    const std::string prefix = holder.name + ".";
    const Role role = holder.role == Role::value ? Role::in : holder.role;
    for (const Declarator& field : fields) {
      const std::string type = field.type.substr(kEmx.size());
      if (!element_type_of(type))
        throw Undraftable(prefix + field.name + " holds no plain numbers");
      Array array{draft_.arguments.size(), field.name, prefix + field.name,
                  field_in(around_.example, field.name)};
      for (const Inventory& source : around_.sources)
        array.called.rank = std::max(array.called.rank, field_in(source, field.name).rank);
      array.rank = rank_of_emx(array);
      array.is_held = true;
      draft_.arguments.push_back({role, type, array.name});
      arrays_.push_back(std::move(array));
    }
  }

  // They have no value in `params`.
  void restore_emx_fields() {
    for (DraftStruct& each : draft_.structs) {
      const std::vector<Declarator> held = emx_fields_of(each.name);
      std::vector<std::string> values;
      for (DraftArgument& field : each.fields) {
        if (const auto emx = std::ranges::find(held, field.name, &Declarator::name);
            emx != held.end()) {
          field.type = emx->type + "*";
        } else if (!held.empty()) {
          values.push_back(field.name + " = " + types_.example_of(field.type));
        }
      }
      for (DraftArgument& argument : draft_.arguments) {
        if (!held.empty() && argument.role == Role::value && argument.type == each.name)
          argument.value = values.empty() ? "" : fmt::format("{{ {} }}", fmt::join(values, ", "));
      }
    }
  }

  Declarator unwrapped(std::size_t& index, Array& array) const {
    static const std::regex kCoderArray(R"(^(?:::)?coder::array<(.+),([1-9])U?>$)");
    Declarator parameter = function_.parameters[index];
    const std::string type = parameter.type;
    array.has_sizes = parameter.name.ends_with("_data") &&
                      index + 1 < function_.parameters.size() &&
                      function_.parameters[index + 1].name ==
                          parameter.name.substr(0, parameter.name.size() - 4) + "size";
    if (type.starts_with(kEmx) && parameter.pointers == 1) {
      parameter.type = type.substr(kEmx.size());
      array.rank = rank_of_emx(array);
    } else if (const auto coder = matched(type, kCoderArray)) {
      parameter = {coder->str(1), parameter.name, parameter.is_const, 1};
      array.rank = std::stoul(coder->str(2));
    } else if (array.has_sizes) {
      const Lengths& count = function_.parameters[++index].extents;
      array.rank = std::clamp<std::int64_t>(
          count.empty() ? 1 : types_.value_of(count[0]).value_or(1), 1, kMostAxes);
      parameter.name.resize(parameter.name.size() - 5);
    }
    return parameter;
  }

  // The generator keeps a column as a vector.
  [[nodiscard]] std::size_t rank_of_emx(const Array& array) const {
    const GeneratedShape& filled = array.called.shape;
    if (filled.size() == 2 && filled[1] == GeneratedAxis{1, false}) return 1;
    if (!filled.empty() || array.called.rank > 0)
      return std::min(std::max(filled.size(), array.called.rank), kMostAxes);
    for (std::size_t rank = kMostAxes; rank > 0; --rank) {
      if (function_.has({array.parameter, "->", "size", "[", std::to_string(rank - 1), "]"}))
        return rank;
    }
    return 2;
  }

  void choose_role(DraftArgument& argument, const Array& array) const {
    const bool is_given = std::ranges::count(around_.original.inputs, array.name) > 0;
    const bool is_returned = std::ranges::count(around_.original.outputs, array.name) > 0;
    if (is_given || is_returned) {
      argument.role = !is_returned ? Role::in : is_given ? Role::inout : Role::out;
      return;
    }
    argument.guessed.emplace_back("role");
    if (array.called.shape.empty()) argument.role = Role::out;
  }

  // The first that the example, the interface or the original gives, and that suits the prototype.
  [[nodiscard]] GeneratedShape known_shape_of(const Array& array) const {
    std::vector<GeneratedShape> told =
        marshalled_shapes(around_.interface, function_.bare_name(), array.name);
    told.insert(told.begin(), array.called.shape);
    if (const auto found = around_.original.shapes.find(array.name);
        found != around_.original.shapes.end())
      told.push_back(found->second);
    for (GeneratedShape& shape : told) {
      if (shape.size() == 2 && shape[1] == GeneratedAxis{1, false} && array.rank < 2)
        shape.pop_back();
      const bool varies = std::ranges::any_of(shape, &GeneratedAxis::varies);
      const bool suits =
          array.rank > 0 ? varies && shape.size() == array.rank
                         : !varies && (array.count == 0 || most_elements_of(shape) == array.count);
      if (suits && !shape.empty() && shape.size() <= kMostAxes) return shape;
    }
    return {};
  }

  // Inputs that are alike mostly have to be of one size.
  void shape_input(const Array& array) {
    DraftArgument& argument = argument_of(array);
    GeneratedShape shape = known_shape_of(array);
    if (shape.empty()) {
      shape = array.count > 0 ? GeneratedShape{{array.count, false}}
                              : GeneratedShape(std::max<std::size_t>(array.rank, 1));
      if (array.count != 1) argument.guessed.emplace_back(array.count > 0 ? "shape" : "size");
    }
    const auto [known, is_new] = lengths_by_shape_.try_emplace(shape);
    for (std::size_t axis = 0; is_new && axis < shape.size(); ++axis) {
      const auto [length, varies] = shape[axis];
      known->second.push_back(
          varies ? add_size(draft_,
                            fmt::format("{}_{}", boost::replace_all_copy(argument.name, ".", "_"),
                                        axis + 1),
                            fmt::format(R"("1..{}")", length > 0 ? length : kUsualLength))
                 : std::to_string(length));
    }
    argument.dimensions = known->second;
    if (!is_new && array.rank > 0 && argument.guessed.empty())
      argument.guessed.emplace_back("size");
  }

  // The lengths of the first input that `is_alike`. Empty if there is none.
  Lengths lengths_of_input(const auto& is_alike) {
    for (const Array& input : arrays_) {
      if (argument_of(input).role != Role::out && is_alike(input))
        return argument_of(input).dimensions;
    }
    return {};
  }

  void shape_output(const Array& array) {
    const GeneratedShape shape = known_shape_of(array);
    Lengths lengths;
    bool is_guessed = false;
    if (most_elements_of(shape) > 0 && !shape.empty()) {
      for (const GeneratedAxis& axis : shape) lengths.push_back(std::to_string(axis.length));
    } else if (array.count > 0) {
      lengths = lengths_of_input([&](const Array& input) { return input.count == array.count; });
      if (lengths.empty()) lengths = {std::to_string(array.count)};
      is_guessed = array.count > 1;
    } else {
      for (std::size_t axis = 0; axis < std::max<std::size_t>(array.rank, 1); ++axis)
        lengths.push_back(assigned_length(array, axis));
      is_guessed = !bound_by_capacity(array, lengths) && bound_by_inputs(lengths);
    }
    DraftArgument& argument = argument_of(array);
    argument.dimensions = std::move(lengths);
    if (is_guessed) argument.guessed.emplace_back(array.count > 0 ? "shape" : "size");
  }

  // Empty unless the entry sets it to a number, or to the length of an input.
  std::string assigned_length(const Array& array, std::size_t axis) {
    const auto assigned = length_assigned_to(
        function_, array.is_held ? array.parameter : argument_of(array).name, axis);
    if (!assigned) return "";
    if (assigned->array.empty()) return std::to_string(assigned->number);
    const Lengths of_input = lengths_of_input(
        [&](const Array& input) { return argument_of(input).name == assigned->array; });
    return std::cmp_less(assigned->number, of_input.size()) ? of_input[assigned->number] : "";
  }

  // The code may use all the room that the generator's own callers give it. Returns whether that
  // settles the one length that is missing.
  bool bound_by_capacity(const Array& array, Lengths& lengths) const {
    std::int64_t room = array.called.capacity;
    if (!array.has_sizes || std::ranges::count(lengths, "") != 1) return false;
    for (const std::string& length : lengths) {
      if (!length.empty()) room /= types_.value_of(length).value_or(INT64_MAX);
    }
    if (room > 0) *std::ranges::find(lengths, "") = std::to_string(room);
    return room > 0;
  }

  // One missing length may be that of a list of the first input's elements. Returns whether any was
  // missing.
  bool bound_by_inputs(Lengths& lengths) {
    const auto missing = std::ranges::count(lengths, "");
    Lengths factors = lengths_of_input([](const Array& input) { return input.count != 1; });
    const Lengths alike = lengths_of_input([&](const Array& input) {
      return input.count != 1 && argument_of(input).dimensions.size() == lengths.size();
    });
    std::erase(factors, "1");
    const bool is_list =
        missing == 1 && std::ranges::count(lengths, "1") + 1 == std::ssize(lengths);
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
      if (!lengths[axis].empty()) continue;
      lengths[axis] = is_list && !factors.empty() ? fmt::format("{}", fmt::join(factors, " * "))
                      : !alike.empty()            ? alike[axis]
                                                  : std::to_string(kUsualLength);
    }
    return missing > 0;
  }

  void add_memory() {
    std::vector<std::string> entries;
    for (const Array& array : arrays_) {
      if (!array.is_held && is_device_pointer(function_, array.parameter, around_.sources))
        entries.push_back(argument_of(array).name + R"( = "device")");
    }
    if (!entries.empty())
      draft_.keys.push_back({"memory", fmt::format("{{ {} }}", fmt::join(entries, ", "))});
  }

  // `order` applies to the first axis, so a row is declared as a vector.
  void add_orders() {
    std::vector<std::string> entries;
    for (const Array& array : arrays_) {
      DraftArgument& argument = argument_of(array);
      if (argument.role != Role::out || array.rank == 0 || array.is_held ||
          !appends_atomically(around_.sources))
        continue;
      if (array.has_sizes && argument.dimensions.size() == 2 && argument.dimensions[0] == "1")
        argument.dimensions.erase(argument.dimensions.begin());
      entries.push_back(argument.name + R"( = { order = "any" })");
    }
    if (entries.empty()) return;
    draft_.keys.push_back({"compare", fmt::format("{{ {} }}", fmt::join(entries, ", ")),
                           "a kernel appends with atomicAdd"});
  }

  const Function& function_;
  const Surroundings& around_;
  const Inventory& inventory_;
  const Inventory plain_;
  Types types_;
  Draft draft_;
  // But for those whose dimensions are all written.
  std::vector<Array> arrays_;
  std::map<GeneratedShape, Lengths> lengths_by_shape_;
};

}  // namespace

Draft draft_of_generated(const Function& function, const Inventory& inventory,
                         const Surroundings& around) {
  return GeneratedGuesser(function, inventory, around).run();
}

}  // namespace sil::init
