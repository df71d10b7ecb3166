#include "target-agent/emulator/toolchain/line_counters.h"

#include <fmt/core.h>

#include <utility>

#include "target-agent/emulator/toolchain/statements.h"

namespace sil::emulator {
namespace {

class LineCounter : DeviceCode {
 public:
  using DeviceCode::DeviceCode;

  std::string run() {
    for (const cxx::Span function : functions()) {
      const std::size_t body = tokens_[function.end].partner;
      text.insert_after(body, counter_for(function.first));
      count_statements(tokens_.inside(body));
    }
    return text.result();
  }

 private:
  void count_statements(cxx::Span rest) {
    if (depth_ == kDeepestNesting) return;
    ++depth_;
    while (rest.first < rest.end) {
      if (starts_label(tokens_, rest.first)) {
        rest.first = tokens_.find(rest, {":"}) + 1;
        continue;
      }
      const cxx::Span statement = first_statement(tokens_, rest);
      count_statement(statement);
      rest.first = statement.end;
    }
    --depth_;
  }

  void count_statement(cxx::Span statement) {
    const std::size_t at = statement.first;
    if (tokens_[at] == "{") return count_statements(tokens_.inside(at));
    if (tokens_[at].is({";", "using", "typedef", "static_assert", "constexpr", "struct", "class",
                        "union", "enum", "extern", "static", "__shared__"}))
      return;
    text.insert_before(at, counter_for(at));
    if (tokens_[at] == "do") {
      count_controlled({at + 1, statement.end});
    } else if (tokens_[at].is({"if", "for", "while", "switch"})) {
      const bool discards = tokens_[at + 1] == "constexpr";
      const bool before = std::exchange(may_be_discarded_, may_be_discarded_ || discards);
      const std::size_t end =
          count_controlled({tokens_.after(at + (discards ? 2 : 1)), statement.end});
      if (end < statement.end) count_controlled({end + 1, statement.end});
      may_be_discarded_ = before;
    } else {
      count_lambdas(statement);
    }
  }

  // The statement that starts `within` gets braces. Returns its end.
  std::size_t count_controlled(cxx::Span within) {
    const cxx::Span statement = first_statement(tokens_, within);
    if (statement.first == statement.end) return statement.end;
    text.insert_before(statement.first, " {");
    count_statements(statement);
    text.insert_after(statement.end - 1, "}");
    return statement.end;
  }

  void count_lambdas(cxx::Span statement) {
    for (std::size_t at = statement.first; at < statement.end; ++at) {
      if (tokens_[at] != "[" || !tokens_[at - 1].is({"=", "(", ",", "return"})) continue;
      const std::size_t body = tokens_.find({at, statement.end}, {"{", ";", ")", ","});
      if (tokens_[body] != "{") continue;
      count_statements(tokens_.inside(body));
      at = tokens_[body].partner;
    }
  }

  // Empty if the token's line has one already.
  std::string counter_for(std::size_t at) {
    const std::optional<unsigned> file = file_of(at);
    if (!file) return {};
    const std::pair place(*file, tokens_.origin_of(at).line);
    if (std::exchange(last_place_, place) == place) return {};
    v1::BranchTable::Statement& statement = *table.add_statements();
    statement.set_file(place.first);
    statement.set_line(place.second);
    statement.set_may_be_discarded(may_be_discarded_);
    return fmt::format(" ::silpil_cpu::count_line({}); ", table.statements_size() - 1);
  }

  const cxx::Tokens& tokens_ = text.tokens();
  std::pair<unsigned, unsigned> last_place_;
  bool may_be_discarded_ = false;
  unsigned depth_ = 0;
};

}  // namespace

std::string add_line_counters(std::string_view preprocessed, const ClientPathOf& client_path_of,
                              v1::BranchTable& table) {
  return LineCounter(preprocessed, client_path_of, table).run();
}

}  // namespace sil::emulator
