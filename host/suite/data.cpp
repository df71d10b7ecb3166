#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "host/suite/records.h"
#include "host/suite/sections.h"
#include "host/suite/words.h"
#include "host/vectors/number.h"

namespace sil::suite {
namespace {

struct Generator {
  std::string_view name;
  Source::Kind kind;
  std::size_t argument_count;
  std::string_view usage;
};

constexpr std::array<Generator, 5> kGenerators = {{
    {"uniform", Source::Kind::uniform, 2, "uniform(lo, hi)"},
    {"normal", Source::Kind::normal, 2, "normal(mean, sd)"},
    {"const", Source::Kind::constant, 1, "const(v)"},
    {"iota", Source::Kind::iota, 2, "iota(start, step)"},
    {"permutation", Source::Kind::permutation, 0, "permutation"},
}};

// Splits at the commas that no parenthesis encloses.
std::vector<std::string_view> split_arguments(std::string_view text) {
  std::vector<std::string_view> arguments;
  if (trimmed(text).empty()) return arguments;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += (text[i] == '(' ? 1 : 0) - (text[i] == ')' ? 1 : 0);
    if (text[i] != ',' || depth != 0) continue;
    arguments.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  arguments.push_back(text.substr(start));
  return arguments;
}

Source generator_in(const Node& node, const Test& test) {
  const std::string_view text = trimmed(node.string());
  const std::size_t open = text.find('(');
  const std::string_view name = trimmed(text.substr(0, open));
  const auto* generator = std::find_if(kGenerators.begin(), kGenerators.end(),
                                       [&](const Generator& each) { return each.name == name; });
  if (generator == kGenerators.end()) {
    std::vector<std::string> names(kGenerators.size());
    std::transform(kGenerators.begin(), kGenerators.end(), names.begin(),
                   [](const Generator& each) { return each.name; });
    node.fail("unknown source " + in_quotes(name) + suggestion(name, names));
  }
  std::vector<std::string_view> arguments;
  const bool closed = open == std::string_view::npos || text.ends_with(')');
  if (open != std::string_view::npos && closed) {
    arguments = split_arguments(text.substr(open + 1, text.size() - open - 2));
  }
  if (!closed || arguments.size() != generator->argument_count) {
    node.fail(fmt::format("{} does not have the form {}", in_quotes(text), generator->usage));
  }
  Source source{.kind = generator->kind, .text = std::string(text), .line = node.line};
  for (const std::string_view argument : arguments) {
    source.arguments.push_back(at_line(
        node.line, [&] { return expression_of(argument, Expression::Arithmetic::real, test); }));
  }
  return source;
}

// A string stands for a number that TOML can't hold, or that depends on parameters.
std::optional<Expression> computed_in(const Node& node, const Test& test) {
  if (node.kind != Node::Kind::string) return std::nullopt;
  try {
    return expression_of(node.text, Expression::Arithmetic::real, test);
  } catch (const Mistake&) {
    return std::nullopt;
  }
}

void flatten(const Node& node, std::span<const std::uint64_t> shape, const Argument& argument,
             const Test& test, std::vector<Number>& numbers, Source& source) {
  const bool is_list = node.kind == Node::Kind::list;
  if (is_list == shape.empty() || (is_list && node.children.size() != shape[0])) {
    node.fail(fmt::format("the nested lists for {} differ in length", argument.name));
  }
  if (is_list) {
    for (const Node& item : node.children)
      flatten(item, shape.subspan(1), argument, test, numbers, source);
    return;
  }
  if (auto computed = computed_in(node, test); computed && !computed->names_used().empty()) {
    source.computed.emplace_back(numbers.size(), *std::move(computed));
    numbers.emplace_back();
    return;
  }
  numbers.push_back(number_in(node));
  if (!vectors::holds(argument.type.scalar, numbers.back())) {
    node.fail(fmt::format("{} cannot hold {}", in_quotes(argument.declaration),
                          vectors::text_of(numbers.back())));
  }
}

Source literal_in(const Node& node, const Argument& argument, const Test& test) {
  constexpr std::size_t kMostShown = 8;
  Source source{.line = node.line};
  for (const Node* list = &node; list->kind == Node::Kind::list; list = list->children.data()) {
    source.shape.push_back(list->children.size());
    if (list->children.empty()) break;
  }
  std::vector<Number> numbers;
  flatten(node, Shape(source.shape), argument, test, numbers, source);
  std::vector<std::string> shown(std::min(numbers.size(), kMostShown));
  for (std::size_t i = 0; i < shown.size(); ++i) shown[i] = vectors::text_of(numbers[i]);
  for (const auto& [position, expression] : source.computed) {
    if (position < shown.size()) shown[position] = expression.text();
  }
  source.text =
      fmt::format("[{}{}]", fmt::join(shown, ", "), numbers.size() > kMostShown ? ", ..." : "");
  source.numbers = std::make_shared<const std::vector<Number>>(std::move(numbers));
  return source;
}

// As opposed to literal numbers.
bool names_source(const Node& node, const Test& test) {
  if (node.array) return true;
  if (node.kind != Node::Kind::string) return false;
  const std::string_view text = trimmed(node.text);
  if (data::is_data_file(trimmed(text.substr(0, text.find(':'))))) return true;
  return !computed_in(node, test) && (text.empty() || (!is_digit(text[0]) && text[0] != '-'));
}

// A list of tables gives each struct of an array its fields. This makes it one table of lists.
Node by_field(const Node& node) {
  if (node.kind != Node::Kind::list || node.children.empty()) return node;
  Node table{.key = node.key, .line = node.line};
  for (const Node& item : node.children) {
    const Node element = by_field(item);
    if (element.kind != Node::Kind::table) return node;
    for (const Node& field : element.children) {
      if (table.find(field.key) == nullptr)
        table.children.push_back({Node::Kind::list, field.key, field.line});
      table.children[table.find(field.key) - table.children.data()].children.push_back(field);
    }
  }
  for (Node& field : table.children) field = by_field(field);
  return table;
}

void read_inputs(const Keys& keys, data::Files& files, Test& test) {
  const auto read = [&](Argument& argument, const Node& node, const std::string& rest) {
    if (node.items().empty() || !names_source(node.items().front(), test)) {
      if (!rest.empty()) node.fail_kind("a table of the struct's fields");
      argument.inputs.push_back(literal_in(node, argument, test));
      return;
    }
    for (const Node& item : node.items()) {
      std::optional<Source> file = file_source_in(item, test, argument, rest, false, files);
      argument.inputs.push_back(file ? *std::move(file) : generator_in(item, test));
    }
  };
  for (const Node* node :
       keys.by_name("inputs", names_of(test, is_input), "an in or inout array")) {
    for_each_argument(test, *declared_named(test, node->key), by_field(*node), read);
  }
}

void read_expected(const Keys& keys, data::Files& files, Test& test) {
  const auto read = [&](Argument& argument, const Node& node, const std::string& rest) {
    argument.expected = file_source_in(node, test, argument, rest, true, files);
    if (argument.expected) return;
    if (!rest.empty()) node.fail_kind("a table of the struct's fields");
    if (names_source(node, test)) node.fail_kind("literal numbers or a data file");
    argument.expected = literal_in(node, argument, test);
  };
  for (const Node* node : keys.by_name("expected", names_of(test, is_output), "an output")) {
    for_each_argument(test, *declared_named(test, node->key), by_field(*node), read);
  }
  const Node& table = keys.require("expected");
  for (const Argument& argument : test.arguments) {
    const Declared& whole = test.declared[argument.declared];
    const bool is_left_to_check = test.has(Purpose::check) && table.find(whole.name) == nullptr;
    if (is_output(argument.role) && !argument.expected && !is_left_to_check) {
      table.fail(
          fmt::format(R"("expected" lacks the output {}, so it has nothing to be compared with)",
                      in_quotes(argument.name)));
    }
    const bool may_be_written =
        test.has(Purpose::prepare) || (test.has(Purpose::plant) && argument.role == Role::in);
    if (is_input(argument.role) && argument.inputs.empty() && !may_be_written) {
      table.fail(
          fmt::format(R"(with "expected", "inputs" must name every input, but {} is missing)",
                      in_quotes(argument.name)));
    }
  }
}

}  // namespace

void read_data(const Keys& keys, data::Files& files, Test& test) {
  read_inputs(keys, files, test);
  if (keys.find("expected") != nullptr) read_expected(keys, files, test);
}

}  // namespace sil::suite
