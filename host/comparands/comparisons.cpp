#include "host/comparands/comparisons.h"

#include <cmath>

namespace sil::comparands {
namespace {
using cxx::Span;
using suite::Role;

constexpr int kLongestChain = 64;

// What an expression is made of, from least to most telling.
enum class Nature { index, computed, element };

// The test's arguments, by the names that the function gives them.
using Arguments = std::map<std::string_view, const suite::Declared*>;

Arguments arguments_of(const Program& program, const suite::Test& test) {
  // As the code under test takes them, as a compiled reference does, and as a script does.
  std::array<std::vector<const suite::Declared*>, 3> forms;
  Arguments arguments;
  for (const suite::Declared& each : test.declared) {
    if (each.role == Role::result) continue;
    arguments[each.name] = &each;
    if (each.memory != suite::Memory::symbol && !each.holder && !each.is_for_object)
      forms[0].push_back(&each);
    if (each.role != Role::stream && !each.holder) forms[1].push_back(&each);
    if (each.role == Role::value || is_input(each.role)) forms[2].push_back(&each);
  }
  for (const std::vector<std::string_view>& names : program.signatures()) {
    const auto* form = std::ranges::find(forms, names.size(), &decltype(forms)::value_type::size);
    // A reference may take them by name.
    if (std::ranges::all_of(names, [&](std::string_view name) { return arguments.contains(name); }))
      continue;
    for (std::size_t i = 0; form != forms.end() && i < names.size(); ++i)
      arguments[names[i]] = (*form)[i];
  }
  return arguments;
}

std::set<std::string_view> names_of(const Arguments& arguments) {
  std::set<std::string_view> names;
  for (const auto& [name, declared] : arguments) names.insert(name);
  return names;
}

// The place of a scalar argument among the parameters, unless it is the size of something.
std::optional<std::size_t> threshold_in(const suite::Test& test, const suite::Declared& declared) {
  const auto found = std::ranges::find(test.parameters, declared.name, &suite::Parameter::name);
  if (declared.role != Role::value || declared.type.lanes != 1 || declared.record ||
      found == test.parameters.end())
    return std::nullopt;
  const std::size_t position = found - test.parameters.begin();
  for (const suite::Argument& argument : test.arguments) {
    for (const suite::Expression& dimension : argument.dimensions) {
      if (std::ranges::count(dimension.names_used(), position) > 0) return std::nullopt;
    }
  }
  return position;
}

class ComparisonFinder {
 public:
  ComparisonFinder(const Program& program, const suite::Test& test)
      : program_(program),
        tokens_(program.tokens()),
        test_(test),
        arguments_(arguments_of(program, test)),
        constants_(program, names_of(arguments_)) {}

  std::vector<Comparison> run() && {
    for (const Span body : program_.bodies()) {
      for (std::size_t at = body.first; at < body.end; ++at) read(at);
    }
    return std::move(found_);
  }

 private:
  void read(std::size_t at) {
    const cxx::Token& token = tokens_[at];
    if (token.is({"==", "!=", "<", ">", "<=", ">="}) && !program_.is_template_bracket(at)) {
      compare({program_.operand_before(at), program_.operand_after(at)}, token.is({"==", "!="}));
    } else if (token == "$in" && tokens_[at - 2] != "for") {
      compare({program_.operand_before(at), program_.operand_after(at)}, true);
    } else if (token == "switch") {
      switched_ = tokens_[at + 1] == "(" ? tokens_.inside(at + 1) : program_.operand_after(at);
    } else if (token == "case") {
      compare({switched_, program_.operand_after(at)}, true);
    } else if (token.is_word()) {
      read_call(at);
    }
  }

  void read_call(std::size_t at) {
    const cxx::Token& name = tokens_[at];
    if (tokens_[at + 1] == "(" && read_test_of_class(name, at + 1)) return;
    const bool equates = name.is({"isclose", "isin", "ismember", "isequal", "equal", "not_equal",
                                  "masked_equal", "masked_values", "__heq", "__hne"});
    if (!equates &&
        !name.is({"min",     "max",   "fmin", "fmax",    "fminf",      "fmaxf",        "minimum",
                  "maximum", "clamp", "clip", "__hmin",  "__hmax",     "__hlt",        "__hgt",
                  "__hle",   "__hge", "less", "greater", "less_equal", "greater_equal"}))
      return;
    const std::size_t open = program_.is_template_bracket(at + 1) ? program_.after(at + 1) : at + 1;
    if (tokens_[open] != "(") return;
    std::vector<Span> operands = program_.items_in(open);
    // Not the axis in max(x, [], 2) or x.max(1), but the bounds in x.clip(0, 6).
    const bool is_method = tokens_[at - 1] == "." && !tokens_[at - 2].is({"np", "numpy", "torch"});
    if (!name.is({"clamp", "clip"}) && operands.size() > 2) operands.resize(2);
    if (is_method && name.is({"clamp", "clip"}))
      operands.push_back(program_.operand_before(at - 1));
    compare(operands, equates);
  }

  // Returns whether it is one.
  bool read_test_of_class(const cxx::Token& name, std::size_t open) {
    const bool asks_for_nan = name.is({"isnan", "isfinite", "nan_to_num", "nansum", "nanmean",
                                       "nanmax", "nanmin", "nanargmax", "nanargmin", "nanmedian"});
    const bool asks_for_infinity = name.is({"isinf", "isfinite"});
    if (!asks_for_nan && !asks_for_infinity) return false;
    const std::vector<Span> operands = program_.items_in(open);
    if (operands.empty() || nature_of(operands[0], 0) != Nature::element) return true;
    if (asks_for_nan) found_.push_back({NAN, {}, true, true});
    if (asks_for_infinity)
      found_.insert(found_.end(), {{INFINITY, {}, true, true}, {-INFINITY, {}, true, true}});
    return true;
  }

  void compare(const std::vector<Span>& operands, bool is_equality) {
    std::vector<Comparison> fixed;
    std::optional<Span> data;
    for (const Span operand : operands) {
      const std::size_t before = fixed.size();
      for (const Constants::Value value : constants_.values_of(operand)) fixed.push_back({value});
      if (const auto parameter = parameter_in(operand, 0)) fixed.push_back({0, parameter});
      if (fixed.size() > before || nature_of(operand, 0) == Nature::index) continue;
      data = operand;
      if (!is_equality) read_starts(operand);
    }
    if (!data) return;
    bool is_absolute = false;
    const Span inner = bare(*data, &is_absolute);
    for (Comparison each : fixed) {
      each.is_equality = is_equality;
      each.is_of_element = nature_of(inner, 0) == Nature::element;
      found_.push_back(each);
      if (is_absolute && each.is_of_element && !each.parameter)
        found_.emplace_back(each).constant = -each.constant;
    }
    if (is_absolute && !fixed.empty()) read_distance(inner);
  }

  void read_starts(Span operand) {
    operand = bare(operand);
    const Program::Meanings* meanings = program_.meanings_of(tokens_[operand.first].text);
    if (operand.end != operand.first + 1 || meanings == nullptr) return;
    for (const Span each : meanings->expressions) {
      for (const Constants::Value value : constants_.values_of(each))
        found_.push_back({.constant = value, .is_start = true});
    }
  }

  // abs(x + 9999) < 0.001 looks for -9999.
  void read_distance(Span difference) {
    for (std::size_t at = program_.after(difference.first); at < difference.end;
         at = program_.after(at)) {
      if (!tokens_[at].is({"+", "-"})) continue;
      if (nature_of({difference.first, at}, 0) != Nature::element) return;
      for (const Constants::Value value : constants_.values_of({at + 1, difference.end}))
        found_.push_back({tokens_[at] == "-" ? value : -value, {}, true, true});
      return;
    }
  }

  // Without the parentheses, conversions and abs() around it.
  [[nodiscard]] Span bare(Span span, bool* is_absolute = nullptr) const {
    while (span.first < span.end) {
      std::size_t name = span.first;
      while (name + 2 < span.end && tokens_[name + 1].is({".", "::"})) name += 2;
      const bool takes_size = tokens_[name].is({"abs", "fabs", "fabsf", "__habs", "absolute"});
      const bool converts = tokens_[name].is({"static_cast", "float", "double", "single", "int",
                                              "T", "__half2float", "__bfloat162float", "__ldg"});
      std::size_t open = takes_size || converts ? name + 1 : span.first;
      if (program_.is_template_bracket(open)) open = program_.after(open);
      if (tokens_[open] != "(") break;
      if (program_.after(open) == span.end) {
        span = tokens_.inside(open);
        if (takes_size && is_absolute != nullptr) *is_absolute = true;
      } else if (open == span.first && tokens_[program_.after(open)].is_word()) {
        span.first = program_.after(open);
      } else {
        break;
      }
    }
    return span;
  }

  [[nodiscard]] std::optional<std::size_t> parameter_in(Span span, int depth) const {
    span = bare(span);
    if (span.end != span.first + 1 || depth > 4) return std::nullopt;
    const std::string_view name = tokens_[span.first].text;
    if (const auto found = arguments_.find(name); found != arguments_.end())
      return threshold_in(test_, *found->second);
    const Program::Meanings* meanings = program_.meanings_of(name);
    if (meanings == nullptr || meanings->is_updated || meanings->expressions.size() != 1)
      return std::nullopt;
    return parameter_in(meanings->expressions[0], depth + 1);
  }

  Nature nature_of(Span span, int depth) {
    span = bare(span);
    if (tokens_[span.first].is({"*", "-"})) ++span.first;
    if (span.first >= span.end) return Nature::index;
    // x, x[i], p[i].x, or in MATLAB x(i).
    std::size_t end = span.first + 1;
    while (end < span.end && tokens_[end].is({"[", "(", ".", "->"}))
      end = tokens_[end].is({".", "->"}) ? end + 2 : program_.after(end);
    if (end == span.end && tokens_[span.first].is_word()) {
      if (tokens_[span.first + 1] == "[") return Nature::element;
      if (const auto nature = nature_of(tokens_[span.first].text, depth)) return *nature;
      if (span.end == span.first + 1) return Nature::computed;
    }
    for (std::size_t at = span.first; at < span.end; ++at) {
      if (tokens_[at].is({"size", "numel", "length", "len"}) && tokens_[at + 1] == "(") {
        at = program_.after(at + 1) - 1;
      } else if (tokens_[at] == "[" ||
                 (tokens_[at].is_word() && !tokens_[at - 1].is({".", "->"}) &&
                  nature_of(tokens_[at].text, depth).value_or(Nature::index) != Nature::index)) {
        return Nature::computed;
      }
    }
    return Nature::index;
  }

  // Nothing for a name that is not known, such as a library's function.
  std::optional<Nature> nature_of(std::string_view name, int depth) {
    if (const auto found = arguments_.find(name); found != arguments_.end())
      return suite::is_array(found->second->role) ? Nature::element : Nature::index;
    const Program::Meanings* meanings = program_.meanings_of(name);
    if (meanings == nullptr) return std::nullopt;
    // The entry ends a cycle.
    const auto [known, is_new] = natures_.try_emplace(name, Nature::index);
    if (!is_new || depth == kLongestChain) return known->second;
    Nature most = Nature::index;
    for (const Span each : meanings->expressions) most = std::max(most, nature_of(each, depth + 1));
    return known->second = meanings->is_updated ? std::min(most, Nature::computed) : most;
  }

  const Program& program_;
  const cxx::Tokens& tokens_;
  const suite::Test& test_;
  Arguments arguments_;
  Constants constants_;
  std::map<std::string_view, Nature> natures_;
  // What the latest `switch` is about.
  Span switched_;
  std::vector<Comparison> found_;
};

}  // namespace

std::vector<Comparison> comparisons_in(const Program& program, const suite::Test& test) {
  return ComparisonFinder(program, test).run();
}

}  // namespace sil::comparands
