#include <fmt/format.h>

#include <array>
#include <charconv>

#include "host/suite/sections.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {

// After any other, the outputs are wrong or missing.
const std::array<std::string, 6> kWaivable = {"race",          "sync",           "uninitialized",
                                              "out-of-bounds", "input-modified", "leak"};

const Node& part_of_waiver(const Node& table, const char* key) {
  const Node* node = table.find(key);
  if (node == nullptr || trimmed(node->string()).empty())
    table.fail(fmt::format(R"(each waiver of "allow" needs "{}")", key));
  return *node;
}

FindingKind waivable_kind_in(const Node& node) {
  const std::optional<FindingKind> kind = finding_kind_named(node.text);
  if (!kind)
    node.fail("unknown kind of finding " + in_quotes(node.text) + suggestion(node.text, kWaivable));
  if (std::ranges::count(kWaivable, node.text) == 0) {
    node.fail(fmt::format("{} can't be waived, since it leaves no right outputs; only {} can",
                          in_quotes(node.text), fmt::join(kWaivable, ", ")));
  }
  return *kind;
}

void read_place(const Node& node, const Test& test, Waiver& waiver) {
  const std::string_view text = trimmed(node.text);
  if (std::ranges::count(names_of(test, is_array), text) > 0) {
    waiver.argument = text;
    return;
  }
  const std::size_t colon = text.rfind(':');
  const char* end = text.data() + text.size();
  if (colon == std::string_view::npos || colon == 0 ||
      std::from_chars(text.data() + colon + 1, end, waiver.at.line).ptr != end ||
      waiver.at.line == 0) {
    node.fail(in_quotes(text) + R"( is neither a line, such as "kernels.cu:41", nor an array)");
  }
  std::filesystem::path file;
  // It is matched with the end of a path, which may be a board's.
  for (const auto& part : std::filesystem::path(text.substr(0, colon)).lexically_normal()) {
    if (part != "..") file /= part;
  }
  waiver.at.file = file.string();
}

}  // namespace

void read_waivers(const Keys& keys, Test& test) {
  static const std::array<std::string, 3> kKeys = {"kind", "at", "why"};
  const Node* list = keys.find("allow");
  if (list == nullptr) return;
  for (const Node& table : list->items()) {
    for (const Node& node : table.table()) node.require_key_among(kKeys);
    Waiver& waiver = test.waivers.emplace_back();
    waiver.kind = waivable_kind_in(part_of_waiver(table, "kind"));
    read_place(part_of_waiver(table, "at"), test, waiver);
    waiver.reason = trimmed(part_of_waiver(table, "why").text);
  }
}

}  // namespace sil::suite
