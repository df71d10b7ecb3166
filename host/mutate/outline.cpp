#include "host/mutate/outline.h"

namespace sil::mutate {
namespace {

// For each name, those that its definitions mention.
using Mentions = std::map<std::string, Names>;

Names closure_of(Names names, const Mentions& mentions) {
  std::vector<std::string> unread(names.begin(), names.end());
  while (!unread.empty()) {
    const auto found = mentions.find(unread.back());
    unread.pop_back();
    if (found == mentions.end()) continue;
    for (const std::string& name : found->second) {
      if (names.insert(name).second) unread.push_back(name);
    }
  }
  return names;
}

// The qualifiers, and the macros that stand for them.
Names device_qualifiers(const Mentions& macros) {
  Mentions users;
  for (const auto& [macro, words] : macros) {
    for (const std::string& word : words) users[word].insert(macro);
  }
  return closure_of({"__global__", "__device__"}, users);
}

// What a declaration says before its brace or semicolon.
struct Head {
  std::size_t end = 0;
  // The last word before the `=`, `:` or the end.
  std::string name;
  std::string function;
  bool is_device = false;
  bool is_class = false;
  bool is_assigned = false;
  bool is_operator = false;
  bool initialises_members = false;
};

class Outliner {
 public:
  Outliner(const Tokens& tokens, const Names& qualifiers, Mentions& mentions)
      : tokens_(tokens), qualifiers_(qualifiers), mentions_(mentions) {}

  std::vector<DeviceBody> run() && {
    for (std::size_t at = 0; at < tokens_.code.size();) at = read_declaration(at) + 1;
    return std::move(bodies_);
  }

 private:
  // Returns the index of the last token that it took.
  std::size_t read_declaration(std::size_t first) {
    const Head head = read_head(first);
    const std::string owner = owners_.empty() ? "" : owners_.back();
    const Token& last = tokens_[head.end];
    if (last.text != "{") {
      if (head.function.empty() && !head.name.empty()) {
        mention(head.name, first, head.end);
        if (!owner.empty()) mention(owner, first, head.end);
      }
      if (last.text == "}" && !owners_.empty()) owners_.pop_back();
      return head.end;
    }
    if (head.function.empty()) {
      if (head.is_class) mention(head.name, first, head.end);
      owners_.push_back(head.is_class ? head.name : "");
      return head.end;
    }
    const std::string name = head.is_operator ? owner : head.function;
    mention(name, first, last.partner);
    if (head.is_device) {
      bodies_.push_back({name, head.end, last.partner});
    } else {
      find_lambdas(name, head.end, last.partner);
    }
    return last.partner;
  }

  [[nodiscard]] Head read_head(std::size_t at) const {
    Head head;
    bool is_named = false;
    for (; at < tokens_.code.size() && !tokens_[at].is({";", "}"}); ++at) {
      const Token& token = tokens_[at];
      const Token& before = tokens_[at - 1];
      if (token.text == "{" && !head.is_assigned &&
          !(head.initialises_members && !before.is({")", "}", "..."}))) {
        break;
      }
      head.is_device |= qualifiers_.contains(token.text);
      if (token.is({"struct", "class", "union", "namespace"})) {
        // What seemed a function was a macro's call.
        head.is_class = token.text != "namespace";
        head.function.clear();
        is_named = false;
      } else if (token.text == "operator") {
        head.is_operator = true;
        head.function = token.text;
      } else if (token.text == "(" && !head.is_assigned && !head.is_operator &&
                 !head.initialises_members && !head.name.empty() && !is_attribute(before)) {
        head.function = head.name;
      } else if (token.text == "=" && !head.is_operator) {
        head.is_assigned = is_named = true;
      } else if (token.text == ":" && !before.is({"public", "protected", "private"})) {
        head.initialises_members = !head.function.empty();
        is_named = true;
      } else if (token.is_word() && !is_named && token.text != "final") {
        head.name = token.text;
      }
      at = std::max({at, token.partner, tokens_.template_end(at)});
    }
    head.end = at;
    return head;
  }

  static bool is_attribute(const Token& token) {
    return token.is({"__launch_bounds__", "__attribute__", "__align__", "alignas", "decltype",
                     "noexcept", "throw", "requires", "__cluster_dims__", "__maxnreg__"});
  }

  void find_lambdas(const std::string& name, std::size_t at, std::size_t end) {
    for (bool is_device = false; ++at < end;) {
      const Token& token = tokens_[at];
      is_device = qualifiers_.contains(token.text) || (is_device && token.text != ";");
      if (!is_device || token.text != "{") continue;
      bodies_.push_back({name, at, token.partner});
      at = token.partner;
      is_device = false;
    }
  }

  void mention(const std::string& name, std::size_t first, std::size_t end) {
    Names& names = mentions_[name];
    for (std::size_t at = first; at < end; ++at) {
      if (tokens_[at].is_word()) names.emplace(tokens_[at].text);
    }
  }

  const Tokens& tokens_;
  const Names& qualifiers_;
  Mentions& mentions_;
  // For each open scope, its class or nothing.
  std::vector<std::string> owners_;
  std::vector<DeviceBody> bodies_;
};

}  // namespace

std::vector<std::vector<DeviceBody>> reachable_device_code(std::span<const Tokens> files,
                                                           Names roots) {
  Mentions mentions;
  for (const Tokens& file : files) {
    for (const auto& [macro, words] : file.macros) {
      mentions[macro].insert(words.begin(), words.end());
    }
  }
  const Names qualifiers = device_qualifiers(mentions);
  std::vector<std::vector<DeviceBody>> bodies;
  for (const Tokens& file : files) bodies.push_back(Outliner(file, qualifiers, mentions).run());

  roots.emplace("");
  const Names reached = closure_of(std::move(roots), mentions);
  for (std::vector<DeviceBody>& of_file : bodies) {
    std::erase_if(of_file, [&](const DeviceBody& body) { return !reached.contains(body.name); });
  }
  return bodies;
}

}  // namespace sil::mutate
