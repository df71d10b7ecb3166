#include "host/suite/keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "host/suite/words.h"

namespace sil::suite {
namespace {

void set_line(Node& node, unsigned line) {
  node.line = line;
  for (Node& child : node.children) set_line(child, line);
}

bool is_start_of_any(const Node& entry, std::span<const std::string> names) {
  return entry.kind == Node::Kind::table && std::ranges::any_of(names, [&](const auto& name) {
           return name.starts_with(entry.key + ".");
         });
}

}  // namespace

const std::vector<std::string>& known_keys() {
  static const std::vector<std::string> kKnown = {
      "source",        "kernel",          "grid",      "block",     "shared",    "entry",
      "memory",        "returns",         "init",      "terminate", "include",   "flags",
      "libraries",     "defines",         "timeout",   "args",      "params",    "cases",
      "where",         "inputs",          "reference", "expected",  "tolerance", "precision",
      "deterministic", "symbols",         "layout",    "prepare",   "check",     "compare",
      "steps",         "plant",           "deadline",  "step_size", "slices",    "object",
      "allow",         "compile_commands"};
  return kKnown;
}

void check_keys(const Node& table) {
  for (const Node& node : table.table()) node.require_key_among(known_keys());
}

Keys::Keys(const Node& test, const Node* defaults, std::set<const Node*>& used_defaults,
           bool needs_judge)
    : test_(test), used_defaults_(used_defaults), needs_judge_(needs_judge) {
  check_keys(test);
  for (const Node& node : test.table()) keys_.push_back(&node);
  if (defaults != nullptr) {
    for (const Node& node : defaults->table()) {
      if (!is_own(node.key)) keys_.push_back(&node);
    }
  }
  if (find("kernel") != nullptr) choose("kernel", "entry");
}

void Keys::complete(std::vector<Node> implied) {
  implied_ = std::move(implied);
  for (Node& node : implied_) {
    set_line(node, test_.line);
    if (find(node.key) == nullptr) keys_.push_back(&node);
  }
  if (choose("kernel", "entry")) {
    for (const char* key : {"memory", "returns", "init", "terminate", "object"})
      rule_out(key, "entry");
  } else {
    for (const char* key : {"grid", "block", "shared"}) rule_out(key, "kernel");
  }
  if (find("reference") != nullptr || find("expected") != nullptr) {
    choose("reference", "expected");
  } else if (needs_judge_ && !has_judge()) {
    test_.fail(fmt::format(R"(test {} needs "reference" or "expected", or a "check")",
                           in_quotes(test_.key)));
  }
  if (find("steps") == nullptr) rule_out("plant", "steps");
  if (find("plant") == nullptr) rule_out("step_size", "plant");
}

bool Keys::choose(std::string_view first, std::string_view second) {
  if (find(first) == nullptr && find(second) == nullptr) {
    test_.fail(fmt::format(R"(test {} needs "{}" or "{}")", in_quotes(test_.key), first, second));
  }
  if (find(first) != nullptr && find(second) != nullptr) {
    if (is_own(first) == is_own(second)) {
      find(second)->fail(fmt::format(R"(a test has "{}" or "{}", not both)", first, second));
    }
    std::erase(keys_, find(is_own(first) ? second : first));
  }
  return find(first) != nullptr;
}

void Keys::rule_out(std::string_view key, std::string_view needed) {
  if (is_own(key)) find(key)->fail(fmt::format(R"("{}" applies only with "{}")", key, needed));
  std::erase(keys_, find(key));
}

bool Keys::has_judge() const {
  return find("reference") != nullptr || find("expected") != nullptr || find("check") != nullptr;
}

const Node* Keys::find(std::string_view key) const {
  for (const Node* node : keys_) {
    if (node->key == key) return node;
  }
  return nullptr;
}

const Node& Keys::require(std::string_view key) const {
  const Node* node = find(key);
  if (node == nullptr) test_.fail(fmt::format(R"(test {} needs "{}")", in_quotes(test_.key), key));
  return *node;
}

std::vector<const Node*> Keys::by_name(std::string_view key, std::span<const std::string> names,
                                       std::string_view what) const {
  std::vector<const Node*> entries;
  const Node* table = find(key);
  if (table == nullptr) return entries;
  for (const Node& entry : table->table()) {
    add_entries(*table, entry, names, what, entries);
    if (is_start_of_any(entry, names)) used_defaults_.insert(&entry);
  }
  return entries;
}

// TOML makes `img.data = ...` a table within a table.
void Keys::add_entries(const Node& owner, const Node& entry, std::span<const std::string> names,
                       std::string_view what, std::vector<const Node*>& entries) const {
  if (!is_start_of_any(entry, names)) {
    if (accepts(owner, entry, entry.key, names, what)) entries.push_back(&entry);
    return;
  }
  for (const Node& inner : entry.children) {
    Node& renamed = renamed_.emplace_back(inner);
    renamed.key = entry.key + "." + inner.key;
    add_entries(owner, renamed, names, what, entries);
  }
}

std::vector<const Node*> Keys::listed(std::string_view key, std::span<const std::string> names,
                                      std::string_view what) const {
  std::vector<const Node*> items;
  const Node& list = require(key);
  for (const Node& item : list.items()) {
    if (accepts(list, item, item.string(), names, what)) items.push_back(&item);
  }
  return items;
}

bool Keys::accepts(const Node& owner, const Node& entry, const std::string& name,
                   std::span<const std::string> names, std::string_view what) const {
  const bool is_known = std::find(names.begin(), names.end(), name) != names.end();
  if (!is_known && is_own(owner.key)) {
    entry.fail(fmt::format(R"("{}" names {}, which is not {}{})", owner.key, in_quotes(name), what,
                           suggestion(name, names)));
  }
  if (!is_own(owner.key)) used_defaults_.insert(&owner);
  if (is_known) used_defaults_.insert(&entry);
  return is_known;
}

}  // namespace sil::suite
