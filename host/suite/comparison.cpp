#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/suite/sections.h"
#include "host/suite/words.h"
#include "host/vectors/number.h"

namespace sil::suite {
namespace {

Tolerance tolerance_in(const Node& node) {
  static const std::array<std::string, 5> kNames = {"abs", "rel", "ulp", "l2", "differing"};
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
    bound.require_key_among(kNames);
    if (!bound.is_number()) bound.fail_kind("a number");
    const double value = vectors::as_double(bound.value);
    if (!std::isfinite(value) || value < 0) {
      bound.fail(in_quotes(bound.key) + " must be finite and not negative");
    }
    if (bound.key == "differing" && value > 1) bound.fail(R"("differing" is a share, from 0 to 1)");
    tolerance.*kFields.at(std::find(kNames.begin(), kNames.end(), bound.key) - kNames.begin()) =
        value;
  }
  return tolerance;
}

Precision precision_in(const Node& node) {
  // In the order of Precision.
  static const std::array<std::string, 5> kNames = {"fast-math", "tf32", "half", "bfloat16",
                                                    "float"};
  const auto* found = std::find(kNames.begin(), kNames.end(), node.string());
  if (found == kNames.end()) {
    node.fail("unknown precision " + in_quotes(node.text) + suggestion(node.text, kNames));
  }
  return static_cast<Precision>(found - kNames.begin());
}

}  // namespace

void read_comparison(const Keys& keys, Test& test) {
  for (const Node* node : keys.by_name("tolerance", names_of(test, is_output), "an output")) {
    argument_named(test, node->key)->tolerance = tolerance_in(*node);
  }
  if (const Node* node = keys.find("precision")) {
    for (const Node& item : node->items()) test.precision.push_back(precision_in(item));
  }
  if (const Node* node = keys.find("deterministic")) test.deterministic = node->boolean();
}

}  // namespace sil::suite
