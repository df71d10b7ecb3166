#include "target-agent/emulator/toolchain/probes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "target-agent/emulator/toolchain/statements.h"

namespace sil::emulator {
namespace {

using cxx::Span;

// Each evaluation of a `switch` tries all its labels.
constexpr std::size_t kMostProbedLabels = 64;

// The code that runs only if a condition holds, and only if it does not.
struct Arms {
  Span if_true;
  Span if_false;
};

class Prober : DeviceCode {
 public:
  using DeviceCode::DeviceCode;

  std::string run() {
    for (std::size_t at = 1; at < text.size(); ++at) {
      if (tokens_[at] == ":" && tokens_[at - 1].is_word() && !tokens_[at - 2].is({"?", "case"}) &&
          tokens_[at + 2].is({";", ","}))
        bit_fields_.insert(tokens_[at - 1].text);
      has_own_logic_ |=
          tokens_[at - 1] == "operator" && tokens_[at].is({"&&", "||", "!"}) && file_of(at);
    }
    for (const Span function : functions()) walk(tokens_.inside(tokens_[function.end].partner));
    return text.result();
  }

 private:
  // Statements, or what stands between brackets.
  void walk(Span span) {
    if (depth_ == kDeepestNesting || tokens_.holds(span, {"__assert_fail", "..."})) return;
    ++depth_;
    std::size_t start = span.first;
    for (std::size_t at = start; at < span.end;) {
      const cxx::Token& token = tokens_[at];
      if (token.is({"if", "for", "while", "switch"})) {
        start = at = walk_head({at, span.end});
      } else if (token == "{" && at == start) {
        walk(tokens_.inside(at));
        start = at = tokens_.after(at);
      } else if (token == "?") {
        const std::size_t colon = tokens_.find({at, span.end}, {":"});
        tokens_[at + 1] == ":"
            ? walk_brackets({start, at})
            : probe_condition({start, at}, {{at + 1, colon}, after(colon, span)});
        start = ++at;
      } else if (token.is({";", ",", ":", "return", "else", "do", "case", "<<<"}) ||
                 assigns(token)) {
        probe_comparisons({start, at});
        start = ++at;
      } else {
        at = tokens_.after(at);
      }
    }
    probe_comparisons({start, span.end});
    --depth_;
  }

  // The last operand of a `?`.
  [[nodiscard]] Span after(std::size_t colon, Span within) const {
    return {colon + 1, tokens_.find({colon + 1, within.end}, {";", ",", ":"})};
  }

  static bool assigns(const cxx::Token& token) {
    return token.is({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="});
  }

  // `rest` starts with the keyword of a statement. Returns where the parentheses after it end.
  std::size_t walk_head(Span rest) {
    const cxx::Token& keyword = tokens_[rest.first];
    const std::size_t open = rest.first + 1;
    if (tokens_[open] != "(")
      return tokens_.after(tokens_[open] == "constexpr" ? open + 1 : rest.first);
    const Span head = tokens_.inside(open);
    const Span body = first_statement(tokens_, {head.end + 1, rest.end});
    Span condition = head;
    if (const std::size_t semicolon = tokens_.find(head, {";"}); semicolon != head.end) {
      condition = {semicolon + 1, tokens_.find({semicolon + 1, head.end}, {";"})};
      walk({head.first, semicolon});
      walk({condition.end, head.end});
    }
    if (tokens_.holds(condition, {"=", ":", "?", ",", "{"})) {
      walk(condition);
    } else if (keyword == "switch") {
      probe_switch(condition, without_braces(tokens_, body));
    } else {
      probe_condition(condition,
                      {arm(body, head), keyword == "if" ? otherwise(rest, body) : Span{}});
    }
    return head.end + 1;
  }

  // A jump on the line of its condition, as in `if (i >= n) return;`, is not worth listing.
  [[nodiscard]] Span arm(Span body, Span head) const {
    const Span inner = without_braces(tokens_, body);
    const bool is_bare = tokens_[inner.first] == ";" ||
                         (inner.end == inner.first + 2 && ends_in_jump(tokens_, inner) &&
                          tokens_[inner.first].line == tokens_[head.end].line);
    return is_bare ? Span{} : inner;
  }

  // What an `if`, which starts `rest`, leaves out by running `body`.
  [[nodiscard]] Span otherwise(Span rest, Span body) const {
    if (tokens_[body.end] == "else")
      return without_braces(tokens_, first_statement(tokens_, {body.end + 1, rest.end}));
    const bool is_in_block = tokens_[rest.first - 1].is({";", "{", "}"});
    return is_in_block && ends_in_jump(tokens_, body) ? up_to_label(tokens_, {body.end, rest.end})
                                                      : Span{};
  }

  void probe_switch(Span value, Span body) {
    struct Label {
      Span value;
      Span arm;
    };
    std::vector<Label> labels;
    Span by_default;
    bool falls_in = false;
    for (std::size_t at = up_to_label(tokens_, body).end; at < body.end;) {
      const std::size_t colon = tokens_.find({at, body.end}, {":"});
      const Span statements = up_to_label(tokens_, {colon + 1, body.end});
      const Span own = falls_in ? Span{} : statements;
      if (tokens_[at] == "case") labels.push_back({{at + 1, colon}, own});
      if (tokens_[at] == "default") by_default = own;
      falls_in = !ends_in_jump(tokens_, statements);
      at = statements.end;
    }
    const auto is_range = [&](const Label& label) { return tokens_.holds(label.value, {"..."}); };
    if (!labels.empty() && labels.size() <= kMostProbedLabels &&
        std::ranges::none_of(labels, is_range) && file_of(value.first)) {
      text.insert_before(value.first,
                         fmt::format(" ::silpil_cpu::choose({}, ", table.conditions_size()));
      std::string ending;
      for (const Label& label : labels) {
        add_condition(value, {label.arm, {}}).set_is_branch(true);
        ending += ", " + tokens_.spelling(label.value);
      }
      add_condition(value, {{}, by_default});
      text.insert_before(value.end, ending + ")");
    }
    probe_comparisons(value);
  }

  // An expression that is converted to bool.
  void probe_condition(Span span, const Arms& arms) {
    while (is_parenthesised(span) && is_simple(tokens_.inside(span.first)))
      span = tokens_.inside(span.first);
    const bool is_literal = tokens_[span.first].is({"true", "false", "0", "1"});
    if (span.first >= span.end || (span.end == span.first + 1 && is_literal)) return;
    if (depth_ == kDeepestNesting || !is_simple(span)) return;
    ++depth_;
    const std::vector<Span> operands = operands_of(span);
    const bool negates = tokens_[span.first].is({"!", "not"});
    if (operands.size() > 1 && has_own_logic_) {
      wrap("decide", span, arms, true);
      probe_comparisons(span);
    } else if (operands.size() > 1) {
      if (arms.if_true.end + arms.if_false.end > 0) wrap("decide", span, arms);
      for (const Span operand : operands) probe_condition(operand, {});
    } else if (negates && !has_own_logic_ && is_primary({span.first + 1, span.end})) {
      probe_condition({span.first + 1, span.end}, {arms.if_false, arms.if_true});
    } else {
      wrap("decide", span, arms, true);
      walk_brackets(span);
    }
    --depth_;
  }

  // An expression of any type, or a piece of a declaration.
  void probe_comparisons(Span span) {
    for (const Span operand : operands_of(span)) {
      if (is_comparison(operand)) wrap("observe", operand, {});
      walk_brackets(operand);
    }
  }

  void walk_brackets(Span span) {
    for (std::size_t at = span.first; at < span.end; at = tokens_.after(at)) {
      const bool is_not_run = tokens_[at - 1].is(
          {"sizeof", "decltype", "static_assert", "noexcept", "alignas", "__attribute__", "asm",
           "__asm__", "volatile", "__volatile__", "__builtin_constant_p"});
      if (tokens_[at].is({"(", "[", "{"}) && !is_not_run) walk(tokens_.inside(at));
    }
  }

  void wrap(const char* probe, Span span, const Arms& arms, bool is_branch = false) {
    if (!file_of(span.first)) return;
    const bool takes_operands = is_comparison(span);
    text.insert_before(span.first,
                       fmt::format(" ::silpil_cpu::{}({}, {}", probe, table.conditions_size(),
                                   takes_operands ? "::silpil_cpu::Operands() <= " : ""));
    text.insert_after(span.end - 1, ")");
    add_condition(span, arms).set_is_branch(is_branch);
  }

  v1::BranchTable::Condition& add_condition(Span span, const Arms& arms) {
    v1::BranchTable::Condition& condition = *table.add_conditions();
    condition.set_file(file_of(span.first).value_or(0));
    condition.set_line(tokens_.origin_of(span.first).line);
    condition.set_classifies(classifies(span));
    const auto set_lines = [&](Span code, v1::BranchTable::Lines& lines) {
      if (code.first >= code.end || file_of(code.first) != file_of(span.first) ||
          file_of(code.end - 1) != file_of(span.first))
        return;
      lines.set_first(tokens_.origin_of(code.first).line);
      lines.set_last(tokens_.origin_of(code.end - 1).line);
    };
    set_lines(arms.if_true, *condition.mutable_if_true());
    set_lines(arms.if_false, *condition.mutable_if_false());
    return condition;
  }

  [[nodiscard]] bool classifies(Span span) const {
    const std::size_t sign = tokens_.find(span, {"==", "!="});
    return tokens_.holds(span, {"isnan", "isinf", "isfinite", "__isnanf", "__isinff", "__finitef",
                                "__hisnan", "__hisinf"}) ||
           tokens_.spelling({span.first, sign}) == tokens_.spelling({sign + 1, span.end});
  }

  // Of its `&&` and `||`.
  [[nodiscard]] std::vector<Span> operands_of(Span span) const {
    std::vector<Span> operands;
    for (; span.first < span.end; span.first = operands.back().end + 1)
      operands.push_back({span.first, tokens_.find(span, {"&&", "||", "and", "or"})});
    return operands;
  }

  [[nodiscard]] bool is_parenthesised(Span span) const {
    return tokens_[span.first] == "(" && tokens_.after(span.first) == span.end;
  }

  // It has no operator that binds less tightly than `||`, and is no fold or block.
  [[nodiscard]] bool is_simple(Span span) const {
    for (std::size_t at = span.first; at < span.end; at = tokens_.after(at)) {
      if (tokens_[at].is({"?", ",", "..."}) || assigns(tokens_[at])) return false;
    }
    return tokens_[span.first] != "{";
  }

  // It has no binary operator.
  [[nodiscard]] bool is_primary(Span span) const {
    for (std::size_t at = span.first; at < span.end; at = tokens_.after(at)) {
      const cxx::Token& token = tokens_[at];
      const bool is_prefix = at == span.first && token.is({"*", "!"});
      if (!token.is_word() && !token.is({"(", "[", ".", "->", "::", "<"}) && !is_prefix)
        return false;
      if (token == "<" && tokens_.after(at) == at + 1) return false;
    }
    return true;
  }

  // Its outermost operator is its only comparison, and a copy of an operand is as good as itself.
  // That is not so of a null pointer's 0, or of a bit field, which is promoted by its width.
  [[nodiscard]] bool is_comparison(Span span) const {
    std::size_t signs = 0;
    for (std::size_t at = span.first; at < span.end; at = tokens_.after(at)) {
      const cxx::Token& token = tokens_[at];
      // It takes an address, as in `*(float*)&x`.
      if (token == "&" && tokens_.has(at - 2, {"*", ")"})) continue;
      if (token.is({"&&", "||", "and", "or", "&", "|", "^", "<=>", "operator", "bitand", "bitor",
                    "xor"}))
        return false;
      if (!token.is({"==", "!=", "<", "<=", ">", ">="}) || tokens_.after(at) != at + 1) continue;
      if (at == span.first || at + 1 == span.end) return false;
      if (token.is({"==", "!="}) && tokens_[at - 1].is({"0", "__null"})) return false;
      ++signs;
    }
    for (std::size_t at = span.first; at < span.end && signs == 1; ++at) {
      if (tokens_[at - 1].is({".", "->"}) && bit_fields_.contains(tokens_[at].text)) return false;
    }
    return signs == 1;
  }

  const cxx::Tokens& tokens_ = text.tokens();
  std::set<std::string_view> bit_fields_;
  // The user has overloaded `&&`, `||` or `!`, whose operands must then keep their types.
  bool has_own_logic_ = false;
  unsigned depth_ = 0;
};

}  // namespace

std::string add_probes(std::string_view preprocessed, const ClientPathOf& client_path_of,
                       v1::BranchTable& table) {
  return Prober(preprocessed, client_path_of, table).run();
}

}  // namespace sil::emulator
