#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/suite/records.h"
#include "host/suite/sections.h"
#include "host/suite/words.h"
#include "host/vectors/number.h"

namespace sil::suite {
namespace {

const std::array<std::string, 5> kBounds = {"abs", "rel", "ulp", "l2", "differing"};

// As opposed to a tolerance for all of a struct's fields.
bool names_fields(const Node& table) {
  return std::none_of(table.children.begin(), table.children.end(),
                      [](const Node& entry) { return entry.is_number(); });
}

Tolerance tolerance_in(const Node& node) {
  static constexpr std::array kFields = {&Tolerance::abs, &Tolerance::rel, &Tolerance::ulp,
                                         &Tolerance::l2, &Tolerance::differing};
  if (node.kind == Node::Kind::string && node.text == "exact") return {.exact = true};
  if (node.kind != Node::Kind::table || node.children.empty()) {
    node.fail(fmt::format(
        R"(the tolerance of {} must be "exact" or a table with any of abs, rel, ulp, l2, differing)",
        in_quotes(node.key)));
  }
  Tolerance tolerance;
  for (const Node& bound : node.children) {
    bound.require_key_among(kBounds);
    if (!bound.is_number()) bound.fail_kind("a number");
    const double value = vectors::as_double(bound.value);
    if (!std::isfinite(value) || value < 0) {
      bound.fail(in_quotes(bound.key) + " must be finite and not negative");
    }
    if (bound.key == "differing" && value > 1) bound.fail(R"("differing" is a share, from 0 to 1)");
    tolerance.*kFields.at(std::find(kBounds.begin(), kBounds.end(), bound.key) - kBounds.begin()) =
        value;
  }
  return tolerance;
}

Precision precision_in(const Node& node) {
  // In the order of Precision.
  static const std::array<std::string, 7> kNames = {
      "fast-math", "tf32", "half", "bfloat16", "float", "half-sums", "bfloat16-sums"};
  const auto* found = std::find(kNames.begin(), kNames.end(), node.string());
  if (found == kNames.end()) {
    node.fail("unknown precision " + in_quotes(node.text) + suggestion(node.text, kNames));
  }
  return static_cast<Precision>(found - kNames.begin());
}

// Takes "[i][j]" from the start of `text`.
std::vector<Expression> take_index(std::string_view& text, const Test& test) {
  std::vector<Expression> index;
  while ((text = trimmed(text)).starts_with('[')) {
    const std::size_t end = text.find(']');
    if (end == std::string_view::npos) throw Mistake(R"(a "]" is missing)");
    index.push_back(expression_of(text.substr(1, end - 1), Expression::Arithmetic::integer, test));
    text.remove_prefix(end + 1);
  }
  return index;
}

// Each output that `text` reads is added to `comparison`, and gets a name in `names`.
Expression extent_in(std::string_view text, const Test& test, Comparison& comparison,
                     std::vector<std::string>& names) {
  std::string plain;
  while (!text.empty()) {
    const auto* end = std::find_if(text.begin(), text.end(),
                                   [](char c) { return !is_word_character(c) && c != '.'; });
    const std::string word(text.substr(0, std::max<std::ptrdiff_t>(1, end - text.begin())));
    text.remove_prefix(word.size());
    const auto read =
        std::find_if(test.arguments.begin(), test.arguments.end(), [&](const Argument& argument) {
          return argument.name == word && argument.role != Role::value;
        });
    if (read == test.arguments.end()) {
      plain += word;
      continue;
    }
    std::vector<Expression> index = take_index(text, test);
    if (!is_output(read->role) || read->type.lanes > 1 || index.size() != read->dimensions.size()) {
      throw Mistake(
          fmt::format("an extent may read one number of an output, which this is not: {}", word));
    }
    comparison.reads.push_back(
        {static_cast<std::size_t>(read - test.arguments.begin()), std::move(index)});
    plain += names.emplace_back(
                 fmt::format("{}_{}_", test.declared[read->declared].name, names.size())) +
             " ";
  }
  return expression_of(plain, Expression::Arithmetic::integer, test, names);
}

Comparison comparison_in(const Node& node, const Declared& declared, const Test& test) {
  static const std::array<std::string, 2> kKeys = {"extent", "order"};
  if (declared.rank == 0) node.fail(R"("compare" applies only to arrays)");
  Comparison comparison;
  for (const Node& entry : node.table()) entry.require_key_among(kKeys);
  if (const Node* order = node.find("order")) {
    if (order->string() != "any") order->fail(R"("order" can only be "any")");
    comparison.any_order = true;
  }
  if (const Node* extent = node.find("extent")) {
    if (extent->items().size() != declared.rank) {
      extent->fail(fmt::format(R"("extent" needs one expression for each dimension of {})",
                               in_quotes(declared.declaration)));
    }
    std::vector<std::string> names;
    for (const Node& item : extent->items()) {
      comparison.extent.push_back(at_line(
          item.line, [&] { return extent_in(expression_text_in(item), test, comparison, names); }));
    }
  }
  return comparison;
}

}  // namespace

void read_comparison(const Keys& keys, Test& test) {
  for (const Node* node : keys.by_name("tolerance", names_of(test, is_output), "an output")) {
    for_each_argument(
        test, *declared_named(test, node->key), *node,
        [](Argument& argument, const Node& part, const std::string& /*rest*/) {
          argument.tolerance = tolerance_in(part);
        },
        names_fields);
  }
  for (const Node* node : keys.by_name("compare", names_of(test, is_output), "an output")) {
    Declared& declared = *declared_named(test, node->key);
    declared.comparison = comparison_in(*node, declared, test);
  }
  if (const Node* node = keys.find("precision")) {
    for (const Node& item : node->items()) test.precision.push_back(precision_in(item));
  }
  if (const Node* node = keys.find("deterministic")) test.deterministic = node->boolean();
}

}  // namespace sil::suite
