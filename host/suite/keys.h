#pragma once

#include <list>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/suite/document.h"

namespace sil::suite {

const std::vector<std::string>& known_keys();

// Fails for a key of a test or of [defaults] that is unknown.
void check_keys(const Node& table);

// The keys that apply to one test: its own, the defaults that it neither replaces nor rules out,
// and last those that its kind of code implies.
class Keys {
 public:
  // `used_defaults` collects the entries that by_name gave to some test. `defaults` may be null.
  Keys(const Node& test, const Node* defaults, std::set<const Node*>& used_defaults,
       bool needs_judge = true);
  Keys(const Keys&) = delete;
  Keys& operator=(const Keys&) = delete;

  // Adds those of `implied` that the test lacks, at the test's line. Then fails for a key that is
  // missing or ruled out. It is called once, when the kind of the test's code is known.
  void complete(std::vector<Node> implied);

  [[nodiscard]] const Node& test() const { return test_; }
  [[nodiscard]] const std::vector<const Node*>& all() const { return keys_; }
  [[nodiscard]] const Node* find(std::string_view key) const;
  // Whether anything says what the outputs should be.
  [[nodiscard]] bool has_judge() const;
  [[nodiscard]] const Node& require(std::string_view key) const;

  // The entries of the table `key`, which must be among `names`. A default may also name what only
  // other tests have. `what` is such as "an output".
  [[nodiscard]] std::vector<const Node*> by_name(std::string_view key,
                                                 std::span<const std::string> names,
                                                 std::string_view what) const;
  // Likewise, the items of a list of names.
  [[nodiscard]] std::vector<const Node*> listed(std::string_view key,
                                                std::span<const std::string> names,
                                                std::string_view what) const;

 private:
  // Whether `entry`, which is part of the key `owner`, has a name among `names`.
  bool accepts(const Node& owner, const Node& entry, const std::string& name,
               std::span<const std::string> names, std::string_view what) const;
  void add_entries(const Node& owner, const Node& entry, std::span<const std::string> names,
                   std::string_view what, std::vector<const Node*>& entries) const;
  // Keeps one of two keys that exclude each other, and returns whether that is `first`.
  bool choose(std::string_view first, std::string_view second);
  void rule_out(std::string_view key, std::string_view needed);
  [[nodiscard]] bool is_own(std::string_view key) const { return test_.find(key) != nullptr; }

  const Node& test_;
  std::vector<const Node*> keys_;
  std::set<const Node*>& used_defaults_;
  bool needs_judge_;
  std::vector<Node> implied_;
  mutable std::list<Node> renamed_;
};

}  // namespace sil::suite
