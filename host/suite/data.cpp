#include <fmt/format.h>

#include <algorithm>
#include <array>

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

void refuse_files_and_structs(const Node& node) {
  if (node.kind == Node::Kind::table) node.fail("struct fields are not supported yet");
  const std::string_view file = std::string_view(node.text).substr(0, node.text.find(':'));
  for (const std::string_view extension : {".npy", ".npz", ".mat", ".csv", ".png"}) {
    if (file.ends_with(extension)) {
      node.fail(fmt::format("data files such as {} are not supported yet", in_quotes(file)));
    }
  }
}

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
  refuse_files_and_structs(node);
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

void flatten(const Node& node, std::span<const std::uint64_t> shape, const Argument& argument,
             std::vector<Number>& numbers) {
  const bool is_list = node.kind == Node::Kind::list;
  if (is_list == shape.empty() || (is_list && node.children.size() != shape[0])) {
    node.fail(fmt::format("the nested lists for {} differ in length", argument.name));
  }
  if (is_list) {
    for (const Node& item : node.children) flatten(item, shape.subspan(1), argument, numbers);
    return;
  }
  refuse_files_and_structs(node);
  numbers.push_back(number_in(node));
  if (!vectors::holds(argument.type.scalar, numbers.back())) {
    node.fail(fmt::format("{} cannot hold {}", in_quotes(argument.declaration),
                          vectors::text_of(numbers.back())));
  }
}

Source literal_in(const Node& node, const Argument& argument) {
  constexpr std::size_t kMostShown = 8;
  Source source{.line = node.line};
  for (const Node* list = &node; list->kind == Node::Kind::list; list = list->children.data()) {
    source.shape.push_back(list->children.size());
    if (list->children.empty()) break;
  }
  std::vector<Number> numbers;
  flatten(node, source.shape, argument, numbers);

  std::vector<std::string> shown(std::min(numbers.size(), kMostShown));
  for (std::size_t i = 0; i < shown.size(); ++i) shown[i] = vectors::text_of(numbers[i]);
  source.text =
      fmt::format("[{}{}]", fmt::join(shown, ", "), numbers.size() > kMostShown ? ", ..." : "");
  source.numbers = std::make_shared<const std::vector<Number>>(std::move(numbers));
  return source;
}

// A string that starts as a number does is one that TOML could not hold.
bool names_generator(const Node& node) {
  const std::string_view text = trimmed(node.text);
  return node.kind == Node::Kind::string &&
         (text.empty() || (!is_digit(text[0]) && text[0] != '-'));
}

void read_inputs(const Keys& keys, Test& test) {
  for (const Node* node :
       keys.by_name("inputs", names_of(test, is_input), "an in or inout array")) {
    Argument& argument = *argument_named(test, node->key);
    if (node->items().empty() || !names_generator(node->items().front())) {
      argument.inputs.push_back(literal_in(*node, argument));
      continue;
    }
    for (const Node& item : node->items()) argument.inputs.push_back(generator_in(item, test));
  }
}

void read_expected(const Keys& keys, Test& test) {
  for (const Node* node : keys.by_name("expected", names_of(test, is_output), "an output")) {
    refuse_files_and_structs(*node);
    if (names_generator(*node)) node->fail_kind("literal numbers");
    Argument& argument = *argument_named(test, node->key);
    argument.expected = literal_in(*node, argument);
  }
  const Node& table = keys.require("expected");
  for (const Argument& argument : test.arguments) {
    if (is_output(argument.role) && !argument.expected) {
      table.fail(
          fmt::format(R"("expected" lacks the output {}, so it has nothing to be compared with)",
                      in_quotes(argument.name)));
    }
    if (is_input(argument.role) && argument.inputs.empty()) {
      table.fail(
          fmt::format(R"(with "expected", "inputs" must name every input, but {} is missing)",
                      in_quotes(argument.name)));
    }
  }
}

}  // namespace

void read_data(const Keys& keys, Test& test) {
  read_inputs(keys, test);
  if (!test.reference) read_expected(keys, test);
}

}  // namespace sil::suite
