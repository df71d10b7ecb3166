#include "target-agent/emulator/toolchain/rewrite.h"

#include <fmt/core.h>

#include <set>
#include <vector>

#include "common/cxx/outline.h"
#include "target-agent/emulator/toolchain/edits.h"

namespace sil::emulator {
namespace {

constexpr std::size_t kNowhere = EditedText::kNowhere;

class Rewriter {
 public:
  explicit Rewriter(std::string_view source) : text_(source) {}

  std::string run() {
    for (std::size_t at = 0; at < text_.size(); ++at) {
      const cxx::Token& token = text_[at];
      if (token == "{") {
        scopes_.push_back({.is_namespace = opens_namespace(at)});
      } else if (token == "}") {
        if (scopes_.size() > 1) scopes_.pop_back();
      } else if (token == "<") {
        if (text_.has(at, {"<", "<", "<"}) && text_[at - 1] != "operator") rewrite_launch(at);
      } else if (token == "__global__") {
        rewrite_kernel(at);
      } else if (token == "__device__") {
        text_.replace(at, at + 1);
      } else if (token == "__launch_bounds__") {
        text_.replace(at, text_.skip(at + 1));
      } else if (token == "__shared__") {
        rewrite_shared(at);
      } else if (token == "cudaLaunchKernel" || token == "cudaLaunchCooperativeKernel") {
        if (text_[at + 1] == "(") drop_void_cast(at + 2);
      } else if (token == "asm" || token == "__asm__" || token == "__asm") {
        rewrite_assembly(at);
      }
    }
    return text_.result();
  }

 private:
  struct Scope {
    bool is_namespace = true;
    std::set<std::string_view> dynamic_shared;
  };

  [[nodiscard]] std::size_t statement_start(std::size_t at) const {
    while (at > 0 && !text_[at - 1].is({";", "{", "}", ":"})) {
      at = text_[at - 1].is({")", "]"}) ? std::min(text_.partner(at - 1), at - 1) : at - 1;
    }
    return at;
  }

  [[nodiscard]] bool opens_namespace(std::size_t brace) const {
    return text_[brace - 2] == "extern" ||
           text_.find(statement_start(brace), {"namespace", "{"}) < brace;
  }

  [[nodiscard]] bool is_attribute(std::size_t at) const {
    return cxx::owns_parentheses(text_[at]) && text_[at + 1] == "(";
  }

  // The `<` that pairs with the `>` at `close`.
  [[nodiscard]] std::size_t template_start(std::size_t close) const {
    int depth = 0;
    for (std::size_t at = close; at < text_.size() && text_[at] != ";"; --at) {
      if (text_[at].is({")", "]", "}"})) {
        if (text_.partner(at) > at) break;
        at = text_.partner(at);
      } else if (text_[at] == ">") {
        ++depth;
      } else if (text_[at] == "<" && text_[at - 1] == "<") {
        --at;  // A shift.
      } else if (text_[at] == "<" && --depth == 0) {
        return at;
      }
    }
    return kNowhere;
  }

  [[nodiscard]] bool is_name(std::size_t at) const {
    return text_[at].is_word() &&
           !text_[at].is({"return", "else", "do", "if", "while", "for", "switch", "constexpr"});
  }

  // Where the expression before `end` starts: `ns::k<T>`, `table[i].kernel`, `(*pointer)`.
  [[nodiscard]] std::size_t callee_start(std::size_t end) const {
    for (std::size_t at = end - 1; at < text_.size();) {
      if (text_[at] == ">") {
        at = template_start(at) - 1;
      } else if (text_[at].is({")", "]"})) {
        const std::size_t open = text_.partner(at);
        if (open > at) break;
        if (text_[at] == ")" && !is_name(open - 1) && text_[open - 1] != ">") return open;
        at = open - 1;
      } else if (is_name(at)) {
        if (text_[at - 1] == "template") --at;
        if (!text_[at - 1].is({"::", ".", "->"})) return at;
        if (text_[at - 1] == "::" && !is_name(at - 2) && text_[at - 2] != ">") return at - 1;
        at -= 2;
      } else {
        break;
      }
    }
    return kNowhere;
  }

  void rewrite_launch(std::size_t open) {
    std::size_t close = text_.find(open + 3, {">"});
    while (close != kNowhere && !text_.has(close, {">", ">", ">", "("}))
      close = text_.find(close + 1, {">"});
    const std::size_t callee = callee_start(open);
    if (close == kNowhere || callee == kNowhere) return;
    text_.insert_before(callee, fmt::format(" (::silpil_cpu::Launch({}), ",
                                            text_.tokens().spelling({open + 3, close})));
    text_.replace(open, close + 3);
    text_.insert_after(text_.partner(close + 3), ")");
  }

  void rewrite_kernel(std::size_t marker) {
    // The runtime tells kernels apart by their addresses, so they must not be inlined or cloned.
    text_.replace(marker, marker + 1, "__attribute__((noipa))");
    const std::size_t body = text_.find(marker, {"{"});
    const std::size_t end = text_.partner(body);
    if (end == kNowhere) return;

    std::string bound;
    std::string name;
    for (std::size_t at = statement_start(marker); at < body; at = text_.skip(at)) {
      if (text_.has(at, {"__launch_bounds__", "("}))
        bound = text_.tokens().spelling({at + 2, text_.partner(at + 1)});
      if (text_[at] == "(" && at > marker && !is_attribute(at - 1)) {
        const cxx::Token& word = text_[text_[at - 1] == ">" ? template_start(at - 1) - 1 : at - 1];
        if (word.is_word()) name = word.text;
      }
    }
    text_.insert_after(body, fmt::format(" ::silpil_cpu::kernel_body(\"{}\", "
                                         "::silpil_cpu::launch_bound({}), [=]() mutable -> void {{",
                                         name, bound));
    text_.insert_before(end, "}); ");
    for (std::size_t at = body; at < end; ++at) {
      if (text_[at].is({"__func__", "__FUNCTION__"})) text_.replace(at, at + 1, '"' + name + '"');
    }
  }

  // The names that the declarations in [first, end) declare.
  [[nodiscard]] std::vector<std::string_view> declared_names(std::size_t first,
                                                             std::size_t end) const {
    std::vector<std::string_view> names;
    std::string_view name;
    int template_depth = 0;
    for (std::size_t at = first; at < end; at = text_.skip(at)) {
      if (is_attribute(at) || text_.has(at, {"<", "<"})) {
        ++at;  // Its arguments, or the rest of a shift.
      } else if (text_[at].is({"<", ">"})) {
        template_depth += text_[at] == "<" ? 1 : -1;
      } else if (template_depth > 0) {
        continue;
      } else if (text_[at] == "{") {
        name = {};
      } else if (text_.has(at, {"(", "*"})) {
        name = text_[text_.partner(at) - 1].text;
      } else if (text_[at].is_word()) {
        name = text_[at].text;
      } else if (text_[at].is({",", ";"}) && !name.empty()) {
        names.push_back(name);
      }
    }
    return names;
  }

  // The declaration stays, as that of members or types, and each name becomes a reference to
  // memory of the runtime's.
  void rewrite_shared(std::size_t marker) {
    const std::size_t first = statement_start(marker);
    const std::size_t end = text_.find(marker, {";"});
    if (end == kNowhere) return;
    bool is_dynamic = false;
    for (std::size_t at = first; at < end; at = text_.skip(at)) {
      is_dynamic = is_dynamic || text_[at] == "extern";
      if (text_[at].is({"extern", "static", "__shared__"})) text_.replace(at, at + 1);
    }
    is_dynamic ? rewrite_dynamic_shared(first, end) : rewrite_static_shared(first, end);
  }

  void rewrite_dynamic_shared(std::size_t first, std::size_t end) {
    text_.insert_before(first, "typedef ");
    for (const std::string_view name : declared_names(first, end + 1)) {
      const std::string type = fmt::format("silpil_shared_{}_{}", first, name);
      for (std::size_t at = end; at-- > first;) {
        if (text_[at] != name) continue;
        text_.replace(at, at + 1, type);
        break;
      }
      // An extern declaration may be repeated.
      if (!scopes_.back().dynamic_shared.insert(name).second) continue;
      text_.insert_after(
          end, fmt::format(" static {0}& {1} = *({0}*)::silpil_cpu::dynamic_shared_address();",
                           type, name));
    }
    for (std::size_t at = first; at < end; at = text_.skip(at)) {
      if (text_[at] == "alignas") text_.replace(at, text_.skip(at + 1));
    }
  }

  void rewrite_static_shared(std::size_t first, std::size_t end) {
    const bool in_function = !scopes_.back().is_namespace;
    const std::string holder = fmt::format("silpil_shared_{}", first);
    const auto declare = [&](const std::string& handle, std::string_view name,
                             const std::string& type) {
      text_.insert_after(
          end, fmt::format(" static auto* const {0} = ::silpil_cpu::declare_shared(\"{1}\", "
                           "sizeof({2}), ::silpil_cpu::ElementBytes<{2}>::value, {3});",
                           handle, name, type, in_function));
      if (in_function)
        text_.insert_after(end, fmt::format(" ::silpil_cpu::use_shared({});", handle));
    };

    const std::vector<std::string_view> names = declared_names(first, end + 1);
    const bool is_anonymous_union = names.empty() && text_[end - 1] == "}";
    // A class that the declaration defines keeps its scope if it stands before the holder.
    const std::size_t brace = text_.find(first, {"{"});
    if (brace < end && text_[brace - 2].is({"struct", "union", "class"}) &&
        text_[brace - 1].is_word()) {
      const std::size_t qualifier = text_.find(first, {"volatile", "{"});
      if (qualifier < brace) text_.replace(qualifier, qualifier + 1);
      text_.insert_after(text_.partner(brace),
                         fmt::format("; struct {} {{ {} {} ", holder,
                                     qualifier < brace ? "volatile" : "", text_[brace - 1].text));
    } else {
      text_.insert_before(first, fmt::format("struct {} {{ ", holder));
    }
    text_.insert_after(end, " };");

    if (is_anonymous_union) {
      declare(holder + "_all", "an anonymous union", holder);
      for (const std::string_view name : declared_names(text_.partner(end - 1) + 1, end - 1)) {
        text_.insert_after(
            end, fmt::format(" static auto& {1} = ::silpil_cpu::shared_as<{0}>({0}_all).{1};",
                             holder, name));
      }
    }
    for (const std::string_view name : names) {
      const std::string handle = fmt::format("{}_{}", holder, name);
      const std::string type = fmt::format("decltype({}::{})", holder, name);
      declare(handle, name, type);
      text_.insert_after(end, fmt::format(" static {0}& {1} = ::silpil_cpu::shared_as<{0}>({2});",
                                          type, name, handle));
    }
  }

  void drop_void_cast(std::size_t at) {
    const std::size_t type = at + (text_[at] == "reinterpret_cast" ? 2 : 1);
    const std::size_t word = text_[type] == "const" ? type + 1 : type;
    if (text_[type - 1].is({"(", "<"}) && text_.has(word, {"void", "*"}) &&
        text_[word + 2].is({")", ">"})) {
      text_.replace(at, word + 3);
    }
  }

  void rewrite_assembly(std::size_t keyword) {
    const bool is_statement =
        text_[keyword - 1].is({";", "{", "}", ":", "else", "do"}) ||
        (text_[keyword - 1] == ")" &&
         text_[text_.partner(keyword - 1) - 1].is({"if", "for", "while", "constexpr"}));
    if (!is_statement || scopes_.back().is_namespace ||
        text_.tokens().origin_of(keyword).is_system_header)
      return;
    const std::size_t open = text_.find(keyword, {"("});
    if (text_.partner(open) == kNowhere) return;
    // Without instructions it only speaks to the compiler, and means the same on every processor.
    if (text_[open + 1] == "\"\"" && text_[open + 2].is({":", "::", ")"})) return;
    text_.replace(keyword, text_.skip(open), "::silpil_cpu::unsupported(\"inline PTX (asm)\")");
  }

  EditedText text_;
  std::vector<Scope> scopes_{1};
};

}  // namespace

std::string rewrite_cuda(std::string_view preprocessed) { return Rewriter(preprocessed).run(); }

}  // namespace sil::emulator
