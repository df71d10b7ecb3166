#include "host/suite/read.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/base/digest.h"
#include "host/suite/enums.h"
#include "host/suite/records.h"
#include "host/suite/sections.h"
#include "host/suite/values.h"
#include "host/suite/words.h"
#include "host/support/input_error.h"
#include "host/vectors/number.h"

namespace sil::suite {
namespace {

constexpr const char* kNameOfCall = "<call>";

Expression expression_in(const Node& node, const Test& test) {
  return at_line(node.line, [&] {
    return expression_of(expression_text_in(node), Expression::Arithmetic::integer, test);
  });
}

std::vector<Expression> extents_in(const Node& node, const Test& test) {
  if (node.items().empty() || node.items().size() > 3) {
    node.fail(in_quotes(node.key) + " needs one to three sizes");
  }
  std::vector<Expression> extents;
  for (const Node& item : node.items()) extents.push_back(expression_in(item, test));
  return extents;
}

void add_to_digest(const Node& node, Hasher& digest) {
  digest.add_field(node.key).add_field(node.text).add_field(fmt::format(
      "{} {} {} {}", static_cast<int>(node.kind), node.children.size(), node.value.index(),
      std::visit([](auto value) { return fmt::to_string(value); }, node.value)));
  for (const Node& child : node.children) add_to_digest(child, digest);
}

// What all tests of a file share.
struct Shared {
  const CodeRules& rules;
  const Additions& additions;
  const Node* types = nullptr;
  Records records;
  data::Files files;
};

bool bears_on_data(const Node& key) {
  return is_among(key.key,
                  {"object", "args", "symbols", "returns", "params", "cases", "defines", "where",
                   "inputs", "steps", "prepare", "reference", "compare", "precision"});
}

std::string definition_of(const Keys& keys, bool only_of_data, const Shared& shared,
                          const Test& test) {
  Hasher definition;
  std::map<std::string, const Node*> sorted;
  for (const Node* node : keys.all()) sorted[node->key] = node;
  for (const auto& entry : sorted) {
    if (!only_of_data || bears_on_data(*entry.second)) add_to_digest(*entry.second, definition);
  }
  if (shared.types != nullptr) add_to_digest(*shared.types, definition);
  for (const Declared& declared : test.declared) {
    if (!declared.enumeration) continue;
    for (const auto& [name, value] : declared.enumeration->values)
      definition.add_field(name).add_field(std::to_string(value.value_or(0)));
  }
  for (const Argument& argument : test.arguments) {
    for (const Source& source : argument.inputs)
      definition.add_field(source.stored ? source.stored->digest : "");
    if (argument.expected && argument.expected->stored)
      definition.add_field(argument.expected->stored->digest);
  }
  return definition.finish();
}

void read_test(Keys keys, Shared& shared, Test& test) {
  test.name = keys.test().key;
  test.line = keys.test().line;
  if (trimmed(test.name).empty()) keys.test().fail("a test needs a name");

  read_code(keys, shared.rules, shared.additions, test);
  for (const Node* node : keys.all()) test.key_lines[node->key] = node->line;
  test.has_judge = keys.has_judge();
  read_helpers(keys, test);
  const auto find_enum = [&](const std::string& name) {
    const auto written =
        shared.rules.enumeration_in(test, first_defines(keys, shared.additions), name);
    return written ? enum_of(*written) : nullptr;
  };
  const Dimensions dimensions = read_declarations(keys, shared.records, find_enum, test);
  shared.rules.check_arguments(test);
  read_memory(keys, test);
  read_slices(keys, test);
  read_parameters(keys, shared.additions, test);
  measure_files(keys, dimensions, shared.files, test);
  complete_arguments(dimensions, test);
  complete_formulas(test);
  match_reference_arguments(shared.rules, test);
  if (test.kind == Test::Kind::kernel) {
    test.grid = extents_in(keys.require("grid"), test);
    test.block = extents_in(keys.require("block"), test);
    if (const Node* node = keys.find("shared")) test.shared = expression_in(*node, test);
  }
  if (const Node* node = keys.find("where")) test.where = expression_in(*node, test);
  if (const Node* node = keys.find("steps")) test.steps = expression_in(*node, test);
  read_data(keys, shared.files, test);
  read_comparison(keys, test);
  read_waivers(keys, test);
  test.definition = definition_of(keys, false, shared, test);
  test.data_definition = definition_of(keys, true, shared, test);
}

// A default may name an array that some tests lack, but a name that all lack is a slip.
void check_default_names(const Node& defaults, const std::set<const Node*>& used,
                         const std::vector<Test>& tests) {
  for (const Node& table : defaults.table()) {
    if (!used.contains(&table)) continue;
    const bool is_list = table.key == "slices";
    for (const Node& entry : is_list ? table.items() : table.table()) {
      const std::string& named = is_list ? entry.text : entry.key;
      if (!is_list && used.contains(&entry)) continue;
      const bool inputs = table.key == "inputs";
      const bool memory = is_list || table.key == "memory";
      std::vector<std::string> names;
      for (const Test& test : tests) {
        for (std::string& name : names_of(test, inputs   ? is_input
                                                : memory ? is_array
                                                         : is_output)) {
          names.push_back(std::move(name));
        }
      }
      if (std::count(names.begin(), names.end(), named) != 0) continue;
      entry.fail(fmt::format(R"("{}" names {}, which is not {} of any test{})", table.key,
                             in_quotes(named),
                             inputs   ? "an in or inout array"
                             : memory ? "an array"
                                      : "an output",
                             suggestion(named, names)));
    }
  }
}

std::vector<Test> read_tests(const Node& root, const Test& blank, const CodeRules& rules,
                             const Additions& additions) {
  static const std::array<std::string, 3> kSections = {"tests", "defaults", "types"};
  for (const Node& node : root.table()) {
    if (node.kind != Node::Kind::table &&
        std::count(kSections.begin(), kSections.end(), node.key) == 0) {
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

  Shared shared{rules, additions, root.find("types")};
  if (shared.types != nullptr) shared.records = read_records(*shared.types);
  std::vector<Test> tests;
  std::set<const Node*> used_defaults;
  for (const Node& node : all->table()) {
    if (node.kind != Node::Kind::table) {
      node.fail(fmt::format("the key {} belongs under [tests.NAME]", in_quotes(node.key)));
    }
    read_test(Keys(node, defaults, used_defaults), shared, tests.emplace_back(blank));
  }
  if (defaults != nullptr) check_default_names(*defaults, used_defaults, tests);
  return tests;
}

}  // namespace

std::string expression_text_in(const Node& node) {
  if (node.kind == Node::Kind::integer) return vectors::text_of(node.value);
  if (node.kind != Node::Kind::string) node.fail_kind("an integer or an expression in quotes");
  return node.text;
}

std::vector<Test> read_suite(std::string_view text, const std::string& name,
                             const std::filesystem::path& folder, const CodeRules& rules,
                             const Additions& additions) {
  try {
    return read_tests(parse_document(text), Test{.suite = name, .folder = folder}, rules,
                      additions);
  } catch (const MistakeAt& mistake) {
    throw InputError(fmt::format("{}:{}: {}", name, mistake.line, mistake.what()));
  }
}

Test read_call(const Node& table, Test::Origin origin, const std::filesystem::path& folder,
               const CodeRules& rules, const Additions& additions) try {
  Test test{.suite = kNameOfCall, .folder = folder, .origin = origin};
  Shared shared{rules, additions};
  std::set<const Node*> no_defaults;
  read_test(Keys(table, nullptr, no_defaults, false), shared, test);
  return test;
} catch (const MistakeAt& mistake) {
  throw InputError(fmt::format("{}: {}", kNameOfCall, mistake.what()));
}

}  // namespace sil::suite
