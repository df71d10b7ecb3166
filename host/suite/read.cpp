#include "host/suite/read.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "host/suite/declaration.h"
#include "host/suite/sections.h"
#include "host/suite/words.h"
#include "host/support/input_error.h"
#include "host/vectors/number.h"
#include "proto/data/digest.h"

namespace sil::suite {
namespace {

constexpr std::size_t kMostArguments = 256;

Expression integer_expression(std::string_view text, unsigned line, const Test& test) {
  return at_line(line, [&] { return expression_of(text, Expression::Arithmetic::integer, test); });
}

Expression expression_in(const Node& node, const Test& test) {
  if (node.kind == Node::Kind::integer) {
    return integer_expression(vectors::text_of(node.value), node.line, test);
  }
  if (node.kind != Node::Kind::string) node.fail_kind("an integer or an expression in quotes");
  return integer_expression(node.text, node.line, test);
}

std::vector<Expression> extents_in(const Node& node, const Test& test) {
  if (node.items().empty() || node.items().size() > 3) {
    node.fail(in_quotes(node.key) + " needs one to three sizes");
  }
  std::vector<Expression> extents;
  for (const Node& item : node.items()) extents.push_back(expression_in(item, test));
  return extents;
}

// Adds an argument to the test, and returns the texts of its dimensions.
std::vector<std::string> declare(const Node& node, Test& test) {
  Declaration declaration = at_line(node.line, [&] { return parse_declaration(node.string()); });
  if (argument_named(test, declaration.argument.name) != nullptr) {
    node.fail(fmt::format("two arguments are named {}", in_quotes(declaration.argument.name)));
  }
  if (test.arguments.size() == kMostArguments) {
    node.fail(fmt::format("more than {} arguments", kMostArguments));
  }
  declaration.argument.line = node.line;
  test.arguments.push_back(std::move(declaration.argument));
  return std::move(declaration.dimensions);
}

void read_arguments_and_parameters(const Keys& keys, Test& test) {
  const Node* returns = keys.find("returns");
  std::vector<std::vector<std::string>> dimensions;
  if (returns == nullptr || keys.find("args") != nullptr) {
    for (const Node& item : keys.require("args").items()) dimensions.push_back(declare(item, test));
  }
  if (returns != nullptr) {
    if (!declare(*returns, test).empty())
      returns->fail(R"("returns" declares a scalar: "float total")");
    test.arguments.back().role = Role::result;
  }
  if (names_of(test, is_output).empty()) {
    keys.require("args").fail(
        fmt::format("test {} has no output, so it could not fail; declare an array out or inout",
                    in_quotes(test.name)));
  }

  read_parameters(keys, test);
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    Argument& argument = test.arguments[i];
    for (const std::string& text : dimensions[i]) {
      argument.dimensions.push_back(integer_expression(text, argument.line, test));
    }
  }
}

Memory memory_in(const Node& node) {
  static const std::array<std::string, 2> kNames = {"host", "device"};
  const std::string& text = node.string();
  if (text == "host") return Memory::host;
  if (text == "device") return Memory::device;
  if (text == "pinned" || text == "managed") node.fail(text + " memory is not supported yet");
  node.fail("unknown memory " + in_quotes(text) + suggestion(text, kNames));
}

void read_memory(const Keys& keys, Test& test) {
  const Node* node = keys.find("memory");
  const bool by_name = node != nullptr && node->kind == Node::Kind::table;
  const Memory all = node == nullptr || by_name ? Memory::host : memory_in(*node);
  for (Argument& argument : test.arguments) argument.memory = all;
  if (!by_name) return;
  for (const Node* entry : keys.by_name("memory", names_of(test, is_array), "an array")) {
    argument_named(test, entry->key)->memory = memory_in(*entry);
  }
}

void add_to_digest(const Node& node, Hasher& digest) {
  digest.add_field(node.key).add_field(node.text).add_field(fmt::format(
      "{} {} {} {}", static_cast<int>(node.kind), node.children.size(), node.value.index(),
      std::visit([](auto value) { return fmt::to_string(value); }, node.value)));
  for (const Node& child : node.children) add_to_digest(child, digest);
}

void read_test(const Keys& keys, Test& test) {
  test.name = keys.test().key;
  test.line = keys.test().line;
  if (trimmed(test.name).empty()) keys.test().fail("a test needs a name");
  Hasher definition;
  for (const Node* node : keys.all()) {
    test.key_lines[node->key] = node->line;
    add_to_digest(*node, definition);
  }
  test.definition = definition.finish();

  read_code(keys, test);
  read_arguments_and_parameters(keys, test);
  if (test.kind == Test::Kind::kernel) {
    test.grid = extents_in(keys.require("grid"), test);
    test.block = extents_in(keys.require("block"), test);
    if (const Node* node = keys.find("shared")) test.shared = expression_in(*node, test);
  } else {
    read_memory(keys, test);
  }
  if (const Node* node = keys.find("where")) test.where = expression_in(*node, test);
  read_data(keys, test);
  read_comparison(keys, test);
}

// A default may name an array that some tests lack, but a name that all lack is a slip.
void check_default_names(const Node& defaults, const std::set<const Node*>& used,
                         const std::vector<Test>& tests) {
  for (const Node& table : defaults.table()) {
    if (!used.contains(&table)) continue;
    for (const Node& entry : table.table()) {
      if (used.contains(&entry)) continue;
      const bool inputs = table.key == "inputs";
      const bool memory = table.key == "memory";
      std::vector<std::string> names;
      for (const Test& test : tests) {
        for (std::string& name : names_of(test, inputs   ? is_input
                                                : memory ? is_array
                                                         : is_output)) {
          names.push_back(std::move(name));
        }
      }
      if (std::count(names.begin(), names.end(), entry.key) != 0) continue;
      entry.fail(fmt::format(R"("{}" names {}, which is not {} of any test{})", table.key,
                             in_quotes(entry.key),
                             inputs   ? "an in or inout array"
                             : memory ? "an array"
                                      : "an output",
                             suggestion(entry.key, names)));
    }
  }
}

std::vector<Test> read_tests(const Node& root, const Test& blank) {
  static const std::array<std::string, 2> kSections = {"tests", "defaults"};
  for (const Node& node : root.table()) {
    if (node.key == "types") node.fail("[types] is not supported yet");
    if (node.kind != Node::Kind::table && node.key != "tests" && node.key != "defaults") {
      node.fail(
          fmt::format("the key {} belongs under [tests.NAME] or [defaults]", in_quotes(node.key)));
    }
    node.require_key_among(kSections);
  }
  const Node* defaults = root.find("defaults");
  if (defaults != nullptr) check_keys(*defaults);
  const Node* all = root.find("tests");
  if (all == nullptr || all->table().empty())
    root.fail("there is no test; add a [tests.NAME] table");

  std::vector<Test> tests;
  std::set<const Node*> used_defaults;
  for (const Node& node : all->table()) {
    if (node.kind != Node::Kind::table) {
      node.fail(fmt::format("the key {} belongs under [tests.NAME]", in_quotes(node.key)));
    }
    read_test(Keys(node, defaults, used_defaults), tests.emplace_back(blank));
  }
  if (defaults != nullptr) check_default_names(*defaults, used_defaults, tests);
  return tests;
}

}  // namespace

std::vector<std::string> names_of(const Test& test, bool (*wanted)(Role)) {
  std::vector<std::string> names;
  for (const Argument& argument : test.arguments) {
    if (wanted(argument.role)) names.push_back(argument.name);
  }
  return names;
}

Argument* argument_named(Test& test, std::string_view name) {
  for (Argument& argument : test.arguments) {
    if (argument.name == name) return &argument;
  }
  return nullptr;
}

std::vector<Test> read_suite(std::string_view text, const std::string& name,
                             const std::filesystem::path& folder) {
  try {
    return read_tests(parse_document(text), Test{.suite = name, .folder = folder});
  } catch (const MistakeAt& mistake) {
    throw InputError(fmt::format("{}:{}: {}", name, mistake.line, mistake.what()));
  }
}

}  // namespace sil::suite
