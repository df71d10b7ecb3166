#include "host/reference/fmu_plant.h"

#include <fmt/format.h>

#include "common/base/digest.h"
#include "common/numbers/number_types.h"
#include "common/os/files.h"
#include "host/code/convention.h"
#include "host/reference/fmu.h"

namespace sil::reference {
namespace {
using data::Unusable;
using suite::Role;

std::string escaped(const std::string& text, const char* format) {
  std::string plain;
  for (const unsigned char c : text) {
    const bool is_safe = std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
    plain += is_safe ? std::string(1, static_cast<char>(c)) : fmt::format(fmt::runtime(format), c);
  }
  return plain;
}

std::string literal(const std::string& text) { return '"' + escaped(text, "\\{:03o}") + '"'; }

std::string stored_type_of(const std::string& type, int version) {
  if (type == "Real" || type == "Float64") return "double";
  if (type == "Float32") return "float";
  if (type == "Boolean") return version == 2 ? "int" : "std::uint8_t";
  if (type == "Integer") return "int";
  return type.starts_with("U") ? "std::uint" + type.substr(4) + "_t"
                               : "std::int" + type.substr(3) + "_t";
}

// An argument's numbers, in row-major order, as the FMU has them.
struct Match {
  std::vector<const Fmu::Variable*> variables;
  Shape shape;
};

// Takes the numbers out of "points[2].k[1,3]", and leaves "points.k".
Shape take_index(std::string& name) {
  Shape index;
  for (std::size_t open = 0; (open = name.find('[', open)) != std::string::npos;) {
    const std::size_t close = name.find(']', open);
    if (close == std::string::npos) break;
    for (std::size_t at = open; at < close; at = name.find(',', at + 1))
      index.push_back(std::strtoull(&name[at + 1], nullptr, 10));
    name.erase(open, close + 1 - open);
  }
  return index;
}

// One variable of that name, or one for each element, counted from 0 or 1.
Match match_of(const Fmu& fmu, const std::string& name) {
  if (const auto whole = fmu.variables.find(name); whole != fmu.variables.end())
    return {{&whole->second}, whole->second.shape};
  std::map<Shape, const Fmu::Variable*> elements;
  for (const auto& [full_name, variable] : fmu.variables) {
    std::string stem = full_name;
    Shape index = take_index(stem);
    if (stem == name && variable.shape.empty()) elements[std::move(index)] = &variable;
  }
  Match match;
  if (elements.empty()) return match;
  const Shape& first = elements.begin()->first;
  const Shape& last = elements.rbegin()->first;
  for (std::size_t axis = 0; axis < std::min(first.size(), last.size()); ++axis)
    match.shape.push_back(last[axis] - first[axis] + 1);
  if (count_of(match.shape) != elements.size())
    throw Unusable("has only some of the elements of " + name);
  for (const auto& element : elements) match.variables.push_back(element.second);
  return match;
}

class PlantWriter {
 public:
  PlantWriter(const suite::Test& test, std::span<const plan::Case> cases)
      : test_(test),
        cases_(cases),
        fmu_(Fmu::unpack(test.helpers.at(suite::Purpose::plant).file)) {}

  suite::HostFunction write() {
    for (const auto& parameter : code::convention_of(test_, suite::Purpose::plant).parameters) {
      if (parameter.count > 0) add(parameter);
    }
    if (getting_.empty())
      throw Unusable("has no output named as an `in` array is; it has " + names_of("output"));
    if (setting_.empty())
      throw Unusable("has no input named as an output array is; it has " + names_of("input"));
    const std::optional<double> step_size =
        test_.step_size ? test_.step_size->count() : fmu_.step_size;
    if (!step_size)
      throw Unusable(R"(states no step size; give the test one, such as step_size = "10ms")");
    const std::string resources = fmu_.folder / "resources";
    const std::string text = fmt::format(
        "#include <vector_types.h>\n#include <silpil/fmu.h>\n"
        "void sil_plant(int step{}) {{\n"
        "static sil_fmu::Model model({{{}, {}, {}, {}, {}, {:a}, {:a}}});\n"
        "if (step == 0) {{\n{}model.enter_initialization();\n}}\n{}"
        "if (step == 0) model.exit_initialization(); else model.advance();\n{}}}\n",
        parameters_, fmu_.version, literal(fmu_.library), literal(fmu_.identifier),
        literal(fmu_.token),
        literal(fmu_.version == 2 ? "file://" + escaped(resources, "%{:02X}") : resources + "/"),
        fmu_.start_time, *step_size, tuning_, setting_, getting_);
    const std::filesystem::path source =
        fmu_.folder / ("plant-" + digest_of(text).substr(0, 16) + ".cpp");
    os::ensure_file(source, text);
    return {source, "sil_plant"};
  }

 private:
  [[nodiscard]] std::string names_of(const std::string& causality) const {
    constexpr std::size_t kMostShown = 20;
    std::vector<std::string> names;
    for (const auto& [name, variable] : fmu_.variables) {
      if (variable.causality == causality && names.size() < kMostShown) names.push_back(name);
    }
    return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
  }

  void add(const code::Convention::Parameter& parameter) {
    const suite::Argument& argument = test_.arguments[parameter.first];
    const ElementType type = argument.type;
    const bool is_short = is_narrower_than_float(type.scalar);
    if (is_short && type.lanes > 1) throw Unusable("can't be a plant for " + argument.declaration);
    const std::string number = is_short ? "float" : std::string(name_of(type.scalar));
    const std::string name = fmt::format("a{}", parameter.first);
    const bool is_value = parameter.role == Role::value;
    const std::string spelling = type.lanes == 1         ? number
                                 : !is_value             ? "void"
                                 : argument.is_complex() ? number + "2"
                                                         : argument.cpp_type;
    parameters_ += fmt::format(", {}{} {}", spelling, is_value ? "" : "*", name);

    const Match match = match_of(fmu_, argument.name);
    const std::string causality = match.variables.empty() ? "" : match.variables[0]->causality;
    std::string* code = nullptr;
    if (argument.role == Role::value && causality == "parameter") code = &tuning_;
    if (argument.role != Role::scratch && causality == "input") code = &setting_;
    if (argument.role == Role::in && (causality == "output" || causality == "local"))
      code = &getting_;
    if (code == nullptr && argument.role == Role::in && argument.inputs.empty()) {
      throw Unusable(
          fmt::format("has no output {}, and `inputs` does not name that either; it has {}",
                      argument.name, names_of("output")));
    }
    if (code == nullptr) return;
    check_shape(match, parameter.first);
    const std::size_t each = count_of(match.shape) / match.variables.size();
    for (std::size_t i = 0; i < match.variables.size(); ++i) {
      const Fmu::Variable& variable = *match.variables[i];
      *code += fmt::format("model.{}<{}>(\"{}\", {}U, ({}*){}{} + {}, {});\n",
                           code == &getting_ ? "get" : "set",
                           stored_type_of(variable.type, fmu_.version), variable.type,
                           variable.reference, number, is_value ? "&" : "", name, i, each);
    }
  }

  void check_shape(const Match& match, std::size_t argument) const {
    for (const plan::Case& planned : cases_) {
      Shape shape = planned.arguments[argument].shape;
      shape.push_back(test_.arguments[argument].type.lanes);
      if (data::without_ones(shape) == data::without_ones(match.shape)) continue;
      throw Unusable(fmt::format("has {} as {}, but a case has it as {}",
                                 test_.arguments[argument].name, shape_text(match.shape),
                                 shape_text(planned.arguments[argument].shape)));
    }
  }

  const suite::Test& test_;
  std::span<const plan::Case> cases_;
  Fmu fmu_;
  std::string parameters_;
  // What sets its parameters, sets its inputs, and gets its outputs.
  std::string tuning_;
  std::string setting_;
  std::string getting_;
};

}  // namespace

suite::HostFunction write_fmu_plant(const suite::Test& test, std::span<const plan::Case> cases) {
  return PlantWriter(test, cases).write();
}

}  // namespace sil::reference
