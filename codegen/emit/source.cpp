#include "codegen/emit/source.h"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/emit/expressions.h"
#include "common/base/bug.h"

namespace sil::codegen::emit {
using namespace ir;
using enum Statement::Kind;
using Order = Statement::Order;

namespace {

// What the functions of one source share.
struct Unit {
  std::string entry;
  Text::Marks marks;
  std::string kernels;
  Names kernel_names;
  std::vector<std::string> errors = {""};
  std::set<std::string> headers = {"ml_kernel.cuh"};

  std::size_t number_of(const Statement& failing) {
    const std::string text = place_of(failing.at) + ": " + failing.text;
    const auto known = std::find(errors.begin(), errors.end(), text);
    if (known != errors.end()) return known - errors.begin();
    errors.push_back(text);
    return errors.size() - 1;
  }
};

bool has_checks(const Statement& whole) {
  return any_statement(
      whole, [](const Statement& each) { return each.kind == check || each.kind == soft_check; });
}

bool has_while(const Statement& whole) {
  return any_statement(
      whole, [](const Statement& each) { return each.kind == loop && each.operands.empty(); });
}

bool is_tiled(const Statement& whole) {
  return whole.order == Order::along_x && !any_statement(whole, [&](const Statement& each) {
           const Statement::Kind kind = each.kind;
           return &each != &whole && (kind == loop || kind == reduce || kind == routine ||
                                      kind == allocate || kind == next);
         });
}

std::string operation_of(const Statement& reduction) {
  return fmt::format("ml::{}<{}>", reduction.text, cpp_name(reduction.target->type));
}

// Writes one function: the host's, or a kernel.
class Writer {
 public:
  Writer(Unit& unit, bool on_host) : unit_(unit), spell_(on_host), out_(unit.marks) {}

  std::string host_function(const Entry& entry) {
    std::vector<std::string> parameters = {"ml::Call& call"};
    for (std::size_t i = 0; i < entry.input_sizes; ++i)
      parameters.push_back("Index " + name(entry.sizes[i]));
    for (const Entry::Parameter& each : entry.parameters) {
      if (!each.symbol) continue;
      const std::string type = cpp_name(each.symbol->type);
      parameters.push_back((each.argument.is_value ? type + " " : "const " + type + "* ") +
                           name(each.symbol));
    }
    out_.at = entry.at;
    out_.open(fmt::format("void compute({})", fmt::join(parameters, ", ")));
    for (const Entry::Parameter& each : entry.parameters) {
      if (each.symbol && !each.argument.is_value)
        out_.line(
            fmt::format("{0} = call.input({0}, {1});", name(each.symbol), listed(each.shape)));
    }
    write(entry.body);
    out_.close();
    return out_.str();
  }

  // `work` is a launch or a reduction.
  std::string kernel(const Statement& work, const std::string& function, const Symbols& given) {
    std::vector<std::string> parameters;
    if (work.kind == reduce) parameters.push_back("ml::Reduction<" + operation_of(work) + "> job");
    const Symbols written = written_in(work);
    const Symbols shared = declared_in(work);
    for (const Symbol& each : given) {
      const std::string type = cpp_name(each->type);
      const bool is_read = !written.contains(each) && !shared.contains(each);
      parameters.push_back(
          each->kind == SymbolData::Kind::array
              ? fmt::format("{}{}* __restrict__ {}", is_read ? "const " : "", type, name(each))
              : type + " " + name(each));
    }
    stops_at_once_ = has_while(work);
    if (needs_faults(work)) parameters.emplace_back("int* fault_word");
    out_.at = work.at;
    out_.open(fmt::format("__global__ void {}({})", function, fmt::join(parameters, ", ")));
    if (needs_faults(work)) out_.line("ml::Faults faults(fault_word);");
    if (stops_at_once_) out_.line("if (faults.has_earlier()) return;");
    if (work.kind == reduce) {
      write_terms(work, "ml::reduce(job, ");
    } else {
      write(work.body);
    }
    out_.close();
    return out_.str();
  }

 private:
  static bool needs_faults(const Statement& work) { return has_checks(work) || has_while(work); }

  const std::string& name(const Symbol& symbol) { return spell_.names.of(symbol); }

  std::string listed(const Exprs& values) {
    std::vector<std::string> texts;
    for (const Expr& value : values) texts.push_back(spell_(value));
    return fmt::format("{}", fmt::join(texts, ", "));
  }

  void write(const Block& block) {
    for (const Statement& statement : block) {
      out_.at = statement.at;
      write(statement);
    }
  }

  void write(const Statement& statement) {
    const Symbol& target = statement.target;
    const Exprs& operands = statement.operands;
    const std::string type = target ? cpp_name(target->type) : "";
    const auto line = [&](const std::string& code) { out_.line(code + ";"); };
    switch (statement.kind) {
      case let:
        return line(fmt::format("const {} {} = {}", type, name(target), spell_(operands[0])));
      case declare:
        if (operands.empty()) return write_array(statement);
        return line(fmt::format("{} {} = {}", type, name(target), spell_(operands[0])));
      case assign: return line(name(target) + " = " + spell_(operands[0]));
      case allocate: return write_array(statement);
      case output:
        return line(fmt::format("{0}* const {1} = call.output<{0}>({2})", type, name(target),
                                listed(operands)));
      case move:
        if (spell_.on_host())
          return line(fmt::format("{} = std::move({})", name(target), name(operands[0]->symbol)));
        return line(
            fmt::format("ml::copy_here({}, {})", name(target), listed({operands[0], operands[1]})));
      case store: return line(spell_(operands[0]) + " = " + spell_(operands[1]));
      case check:
      case soft_check: return write_check(statement);
      case branch: return write_branch(statement);
      case loop: return write_loop(statement);
      case scope: return write_scope(statement);
      case leave: return line(loops_.contains(target) ? "break" : "goto " + name(target));
      case next: return line("continue");
      case reduce: return write_reduction(statement);
      case routine: return write_routine(statement);
      case launch: return write_launch(statement);
      case release: return line(name(target) + ".release()");
      case gap: fail_assertion("every gap is closed before code is written");
    }
  }

  void write_array(const Statement& statement) {
    const Exprs& operands = statement.operands;
    const std::string type = cpp_name(statement.target->type);
    const std::string& array = name(statement.target);
    if (spell_.on_host()) {
      spell_.owned.insert(statement.target);
      out_.line(fmt::format("ml::Array<{}> {}{};", type, array,
                            operands.empty() ? "" : "(call.session, " + listed(operands) + ")"));
    } else if (operands.size() == 1) {
      out_.line(fmt::format("{} {}[{}];", type, array, spell_(operands[0])));
    } else {
      out_.line(fmt::format("{}* const {} = ml::own_part({});", type, array,
                            listed({operands[1], operands[0]})));
    }
  }

  void write_check(const Statement& statement) {
    const char* action = spell_.on_host()                            ? "call.fail"
                         : statement.kind == check || stops_at_once_ ? "return faults.note"
                                                                     : "faults.note";
    out_.line(fmt::format("if ({}) {}({});", spell_.negated(statement.operands[0]), action,
                          unit_.number_of(statement)));
  }

  void write_branch(const Statement& statement) {
    const Expr& condition = statement.operands[0];
    const bool is_reversed = statement.body.empty();
    out_.open("if (" + (is_reversed ? spell_.negated(condition) : spell_(condition)) + ")");
    write(statement.body);
    if (!is_reversed && !statement.otherwise.empty()) out_.reopen("else");
    write(statement.otherwise);
    out_.close();
  }

  void write_loop(const Statement& statement) {
    loops_.insert(statement.target);
    if (statement.operands.empty()) {
      out_.open("while (true)");
    } else if (is_tiled(statement)) {
      out_.open(fmt::format("ml::each_along_x({}, [&](Index {})", spell_(statement.operands[0]),
                            name(statement.target)));
    } else if (statement.order >= Order::along_x) {
      const char axis = statement.order == Order::along_x   ? 'x'
                        : statement.order == Order::along_y ? 'y'
                                                            : 'z';
      out_.open(fmt::format("for (const Index {} : ml::along_{}({}))", name(statement.target), axis,
                            spell_(statement.operands[0])));
    } else {
      out_.open(fmt::format("for (Index {0} = 0; {0} < {1}; ++{0})", name(statement.target),
                            spell_(statement.operands[0])));
    }
    write(statement.body);
    out_.at = statement.at;
    out_.close(is_tiled(statement) ? ");" : "");
  }

  void write_scope(const Statement& statement) {
    const bool is_left = any_statement(statement, [&](const Statement& each) {
      return each.kind == leave && each.target == statement.target;
    });
    if (!is_left) return write(statement.body);
    out_.open("");
    write(statement.body);
    out_.close();
    out_.line(name(statement.target) + ":;");
  }

  void write_terms(const Statement& reduction, const std::string& head) {
    const Exprs& operands = reduction.operands;
    out_.open(fmt::format("{}[&](Index {}, Index {}, Index {}, {}& term)", head,
                          spell_(operands[1]), spell_(operands[2]), spell_(operands[3]),
                          cpp_name(reduction.target->type)));
    write(reduction.body);
    out_.at = reduction.at;
    out_.line("term = " + spell_(operands[0]) + ";");
    out_.close(");");
  }

  void write_reduction(const Statement& reduction) {
    unit_.headers.insert("ml_reduce.cuh");
    const Exprs& operands = reduction.operands;
    const std::string job = fmt::format(
        "{}, {}, {}",
        listed(
            {operands[1]->symbol->count, operands[2]->symbol->count, operands[3]->symbol->count}),
        spell_.pointer(reduction.target), operands.size() > 4 ? spell_(operands[4]) : "nullptr");
    if (!spell_.on_host()) {
      write_terms(reduction, fmt::format("ml::reduce_here<{}>({}, ", operation_of(reduction), job));
      if (stops_at_once_ && has_checks(reduction)) out_.line("if (faults.has_own()) return;");
      return;
    }
    Symbols given = free_in({.kind = branch, .operands = {operands[0]}, .body = reduction.body});
    for (std::size_t i = 1; i <= 3; ++i) given.erase(operands[i]->symbol);
    const std::string function = add_kernel(reduction, given);
    out_.line(fmt::format("ml::launch_reduction(call, {}, {}{});", function, job,
                          arguments_for(reduction, given)));
  }

  void write_routine(const Statement& statement) {
    const std::string result = statement.target ? name(statement.target) + " = " : "";
    if (!statement.text.starts_with("::")) {
      unit_.headers.insert("ml_" + statement.text + ".cuh");
      return out_.line(fmt::format("{}ml::{}{}{});", result, statement.text,
                                   spell_.on_host() ? "(call, " : "_here(",
                                   spell_.arguments(statement.operands)));
    }
    unit_.headers.insert("ml_foreign.cuh");
    std::vector<std::string> arguments;
    for (const Expr& operand : statement.operands) {
      const std::string text = spell_.argument(operand);
      arguments.push_back(operand->type.is_complex ? "ml::for_c(" + text + ")" : text);
    }
    const std::string code =
        fmt::format("{}{}({});", result, statement.text, fmt::join(arguments, ", "));
    if (!spell_.on_host()) return out_.line(code);
    out_.open("");
    out_.line("ml::ForeignCall foreign(call);");
    out_.line(code);
    out_.line("foreign.finish();");
    out_.close();
  }

  std::string add_kernel(const Statement& work, const Symbols& given) {
    std::string function =
        unit_.kernel_names.fresh(fmt::format("{}_line{}", unit_.entry, work.at.line));
    unit_.kernels += Writer(unit_, false).kernel(work, function, given) + '\n';
    return function;
  }

  std::string arguments_for(const Statement& work, const Symbols& given) {
    std::string text;
    for (const Symbol& each : given) text += ", " + spell_(refer(each));
    return needs_faults(work) ? text + ", call.faults()" : text;
  }

  void write_launch(const Statement& work) {
    const Symbols given = free_in({.kind = branch, .body = work.body});
    const std::string function = add_kernel(work, given);
    const bool has_tiles = any_statement(work, is_tiled);
    Exprs counts = work.operands;
    while (!has_tiles && work.otherwise.empty() && counts.size() > 1 && is(counts.back(), 1))
      counts.pop_back();
    std::string grid = listed(counts) + (has_tiles ? ", ml::kTile" : "");
    if (work.otherwise.empty())
      return out_.line(fmt::format("ml::launch({}, ml::Grid({}){});", function, grid,
                                   arguments_for(work, given)));

    std::vector<std::string> bytes;
    for (const Statement& shares : work.otherwise)
      bytes.push_back(fmt::format("sizeof({}) * {}", cpp_name(shares.target->type),
                                  spell_(shares.operands[0])));
    out_.open("");
    out_.line(fmt::format("const ml::Grid grid = ml::Grid({}{}, double({}));", grid,
                          has_tiles ? "" : ", 1", fmt::join(bytes, " + ")));
    for (const Statement& shares : work.otherwise) {
      spell_.owned.insert(shares.target);
      out_.line(fmt::format("ml::Array<{}> {}(call.session, grid.size() * {});",
                            cpp_name(shares.target->type), name(shares.target),
                            spell_(shares.operands[0])));
    }
    out_.line(fmt::format("ml::launch({}, grid{});", function, arguments_for(work, given)));
    out_.close();
  }

  Unit& unit_;
  Speller spell_;
  Text out_;
  Symbols loops_;
  // With a NaN from a failed check, a `while` might never end.
  bool stops_at_once_ = false;
};

}  // namespace

Source source_of(const Entry& entry, Text::Marks marks) {
  Unit unit{entry.name, marks};
  const std::string host = Writer(unit, true).host_function(entry);
  std::string errors;
  for (const std::string& error : unit.errors) errors += "    " + string_literal(error) + ",\n";
  return {fmt::format("namespace {{\nusing ml::Index;\n\nconst char* const kErrors[] = "
                      "{{\n{}}};\n\n{}{}\n}}  // namespace\n",
                      errors, unit.kernels, host),
          unit.headers};
}

}  // namespace sil::codegen::emit
