#include "host/mutate/device_code.h"

#include "common/cxx/outline.h"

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

// Notes what each name of a file mentions, and finds the file's device code.
class Surveyor {
 public:
  Surveyor(const Tokens& tokens, const Names& qualifiers, Mentions& mentions)
      : tokens_(tokens), qualifiers_(qualifiers), mentions_(mentions) {}

  std::vector<DeviceBody> run() && {
    const std::vector<cxx::Declaration> outline = cxx::outline_of(tokens_);
    for (const cxx::Declaration& each : outline) {
      const bool is_member = each.parent && outline[*each.parent].is_class;
      read(each, std::string(is_member ? outline[*each.parent].name : ""));
    }
    return std::move(bodies_);
  }

 private:
  // `owner` is the name of its class, if it is a member.
  void read(const cxx::Declaration& declaration, const std::string& owner) {
    const std::string name = declaration.name == "operator" ? owner : std::string(declaration.name);
    const cxx::Span head = declaration.head;
    if (declaration.defines_function()) {
      const std::size_t close = tokens_[head.end].partner;
      mention(name, {head.first, close});
      if (is_device(head)) {
        bodies_.push_back({name, head.end, close});
      } else {
        find_lambdas(name, head.end, close);
      }
    } else if (declaration.body) {
      if (declaration.is_class) mention(name, head);
    } else if (!declaration.parameters && !name.empty()) {
      mention(name, head);
      if (!owner.empty()) mention(owner, head);
    }
  }

  [[nodiscard]] bool is_device(cxx::Span head) const {
    for (std::size_t at = head.first; at < head.end; at = tokens_.after(at)) {
      if (qualifiers_.contains(tokens_[at].text)) return true;
    }
    return false;
  }

  void find_lambdas(const std::string& name, std::size_t at, std::size_t end) {
    for (bool is_marked = false; ++at < end;) {
      const Token& token = tokens_[at];
      is_marked = qualifiers_.contains(token.text) || (is_marked && token.text != ";");
      if (!is_marked || token.text != "{") continue;
      bodies_.push_back({name, at, token.partner});
      at = token.partner;
      is_marked = false;
    }
  }

  void mention(const std::string& name, cxx::Span span) {
    Names& names = mentions_[name];
    for (std::size_t at = span.first; at < span.end; ++at) {
      if (tokens_[at].is_word()) names.emplace(tokens_[at].text);
    }
  }

  const Tokens& tokens_;
  const Names& qualifiers_;
  Mentions& mentions_;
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
  for (const Tokens& file : files) bodies.push_back(Surveyor(file, qualifiers, mentions).run());

  roots.emplace("");
  const Names reached = closure_of(std::move(roots), mentions);
  for (std::vector<DeviceBody>& of_file : bodies) {
    std::erase_if(of_file, [&](const DeviceBody& body) { return !reached.contains(body.name); });
  }
  return bodies;
}

}  // namespace sil::mutate
