#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "host/suite/declaration.h"
#include "host/suite/records.h"
#include "host/suite/sections.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {

constexpr std::size_t kMostDeclared = 256;

Declaration declaration_in(const Node& node, const Records& records, const EnumFinder& find_enum,
                           Test& test) {
  Declaration declaration =
      at_line(node.line, [&] { return parse_declaration(node.string(), records, find_enum); });
  if (declared_named(test, declaration.declared.name) != nullptr) {
    node.fail(fmt::format("two arguments are named {}", in_quotes(declaration.declared.name)));
  }
  if (test.declared.size() == kMostDeclared)
    node.fail(fmt::format("more than {} arguments", kMostDeclared));
  if (declaration.declared.role == Role::stream && test.kind == Test::Kind::kernel) {
    node.fail(R"(only an "entry" takes a stream)");
  }
  declaration.declared.line = node.line;
  return declaration;
}

Memory memory_in(const Node& node) {
  // In the order of Memory.
  static const std::array<std::string, 4> kNames = {"device", "host", "pinned", "managed"};
  const auto* found = std::find(kNames.begin(), kNames.end(), node.string());
  if (found == kNames.end())
    node.fail("unknown memory " + in_quotes(node.text) + suggestion(node.text, kNames));
  return static_cast<Memory>(found - kNames.begin());
}

}  // namespace

Dimensions read_declarations(const Keys& keys, const Records& records, const EnumFinder& find_enum,
                             Test& test) {
  Dimensions dimensions;
  const auto add = [&](Declaration declaration) {
    add_declared(std::move(declaration.declared), test);
    dimensions.push_back(std::move(declaration.dimensions));
  };
  const Node* object = keys.find("object");
  for (const Node& item : object != nullptr ? object->items() : std::span<const Node>()) {
    Declaration given = declaration_in(item, records, find_enum, test);
    given.declared.is_for_object = true;
    add(std::move(given));
  }
  const Node* returns = keys.find("returns");
  const Node* symbols = keys.find("symbols");
  if ((returns == nullptr && symbols == nullptr) || keys.find("args") != nullptr) {
    for (const Node& item : keys.require("args").items())
      add(declaration_in(item, records, find_enum, test));
  }
  for (const Node& item : symbols != nullptr ? symbols->items() : std::span<const Node>()) {
    Declaration symbol = declaration_in(item, records, find_enum, test);
    if (!is_array(symbol.declared.role) || !is_identifier(symbol.declared.name))
      item.fail(R"(a symbol is declared as an array: "in float gain[1]")");
    symbol.declared.memory = Memory::symbol;
    add(std::move(symbol));
  }
  if (returns != nullptr) {
    Declaration result = declaration_in(*returns, records, find_enum, test);
    if (result.declared.role != Role::value || result.declared.is_null)
      returns->fail(R"("returns" declares a scalar: "float total")");
    result.declared.role = Role::result;
    add(std::move(result));
  }
  if (names_of(test, is_output).empty()) {
    throw MistakeAt(
        test.line_of("args"),
        fmt::format("test {} has no output, so it could not fail; declare an array out or inout",
                    in_quotes(test.name)));
  }
  return dimensions;
}

void read_memory(const Keys& keys, Test& test) {
  if (test.kind == Test::Kind::kernel) return;
  const Node* node = keys.find("memory");
  const bool by_name = node != nullptr && node->kind == Node::Kind::table;
  const Memory all = node == nullptr || by_name ? Memory::host : memory_in(*node);
  for (Declared& declared : test.declared) {
    if (declared.memory != Memory::symbol) declared.memory = all;
  }
  if (!by_name) return;
  for (const Node* entry : keys.by_name("memory", names_of(test, is_array), "an array")) {
    Declared& declared = *declared_named(test, entry->key);
    if (declared.memory == Memory::symbol)
      entry->fail(in_quotes(entry->key) + " is a symbol, which has its own memory");
    declared.memory = memory_in(*entry);
  }
}

void read_slices(const Keys& keys, Test& test) {
  const Node* node = keys.find("slices");
  if (node == nullptr) return;
  if (node->kind == Node::Kind::boolean) {
    for (Declared& declared : test.declared) {
      declared.is_slice =
          node->boolean() && is_array(declared.role) && declared.memory != Memory::symbol;
    }
    return;
  }
  if (node->kind != Node::Kind::list && node->kind != Node::Kind::string)
    node->fail_kind("true, false or a list of arrays");
  for (const Node* item : keys.listed("slices", names_of(test, is_array), "an array")) {
    Declared& declared = *declared_named(test, item->text);
    if (declared.memory == Memory::symbol)
      item->fail(in_quotes(item->text) + " is a symbol, which has its own memory");
    declared.is_slice = true;
  }
}

void complete_arguments(const Dimensions& dimensions, Test& test) {
  for (const Declared& declared : test.declared) {
    const auto gives_value = [&](const Parameter& parameter) {
      return parameter.name == declared.name && parameter.kind != Parameter::Kind::define;
    };
    if (declared.role == Role::value && declared.count > 0 &&
        std::none_of(test.parameters.begin(), test.parameters.end(), gives_value)) {
      throw MistakeAt(
          declared.line,
          fmt::format(R"(the scalar {} has no value in test {}; add {} to "params")",
                      in_quotes(declared.declaration), in_quotes(test.name), declared.name));
    }
  }
  for (std::size_t i = 0; i < test.declared.size(); ++i)
    check_emx_arrays(test, test.declared[i], dimensions[i]);
  for (Argument& argument : test.arguments) {
    auto next = argument.dimensions.begin();
    for (const std::string& text : dimensions[argument.declared]) {
      next = 1 + argument.dimensions.insert(next, at_line(argument.line, [&] {
                                              return expression_of(
                                                  text, Expression::Arithmetic::integer, test);
                                            }));
    }
  }
}

std::vector<std::string> names_of(const Test& test, bool (*wanted)(Role)) {
  std::vector<std::string> names;
  for (const Declared& declared : test.declared) {
    if (wanted(declared.role)) names.push_back(declared.name);
  }
  return names;
}

Declared* declared_named(Test& test, std::string_view name) {
  for (Declared& declared : test.declared) {
    if (declared.name == name) return &declared;
  }
  return nullptr;
}

}  // namespace sil::suite
