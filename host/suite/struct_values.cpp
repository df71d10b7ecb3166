#include "host/suite/struct_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/suite/records.h"
#include "host/suite/sections.h"
#include "host/suite/values.h"

namespace sil::suite {
namespace {

// The nodes of single numbers.
using Numbers = std::vector<const Node*>;

void gather_numbers(const Node& node, Numbers& numbers) {
  if (is_range(node)) node.fail("a struct's field can't have a range; list its values");
  if (!node.is_compound()) return numbers.push_back(&node);
  if (node.kind == Node::Kind::table) node.fail_kind("numbers");
  for (const Node& item : node.children) gather_numbers(item, numbers);
}

// What a field may be. A longer list than it needs holds several values.
std::vector<Numbers> choices_for(const Argument& field, const Node& node) {
  const std::size_t count = field.offsets.size() * field.type.lanes;
  Numbers all;
  gather_numbers(node, all);
  if (all.size() == count) return {all};
  if (!node.is_compound()) return {Numbers(count, all[0])};
  std::vector<Numbers> choices;
  for (const Node& item : node.children) gather_numbers(item, choices.emplace_back());
  const auto fits = [&](const Numbers& choice) { return choice.size() == count; };
  if (choices.empty() || !std::all_of(choices.begin(), choices.end(), fits)) {
    node.fail(fmt::format("{} needs {} numbers, not {}", field.name, count, all.size()));
  }
  return choices;
}

}  // namespace

std::vector<Value> struct_values(const Node& node, const Declared& declared, Test& test) {
  constexpr std::size_t kMostValues = 100'000;
  constexpr std::size_t kMostShown = 16;
  if (node.kind != Node::Kind::table) node.fail_kind("a table of the struct's fields");
  std::map<const Argument*, const Node*> given;
  for_each_argument(test, declared, node,
                    [&](Argument& field, const Node& part, const std::string& rest) {
                      if (!rest.empty()) part.fail_kind("a table of the struct's fields");
                      given[&field] = &part;
                    });
  std::vector<Value> values = {{.line = node.line}};
  for (const Argument& field : std::span(test.arguments).subspan(declared.first, declared.count)) {
    if (!given.contains(&field)) node.fail(field.name + " has no value");
    const auto choices = choices_for(field, *given[&field]);
    if (choices.size() * values.size() > kMostValues)
      node.fail(declared.name + " has too many values");
    for (const Value& start : std::exchange(values, {})) {
      for (const Numbers& choice : choices) {
        Value& value = values.emplace_back(start);
        std::vector<std::string> texts;
        for (const Node* number : choice) {
          std::string text = add_number(*number, field.type.scalar, value);
          if (texts.size() < kMostShown) texts.push_back(std::move(text));
        }
        if (choice.size() > kMostShown) texts.emplace_back("...");
        value.text +=
            fmt::format("{}{} = {}{}{}", start.text.empty() ? "" : ", ",
                        field.name.substr(declared.name.size() + 1), choice.size() > 1 ? "[" : "",
                        fmt::join(texts, ", "), choice.size() > 1 ? "]" : "");
      }
    }
  }
  for (Value& value : values) value.setting = value.text = "{" + value.text + "}";
  return values;
}

}  // namespace sil::suite
