#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "codegen/lower/arrays.h"
#include "codegen/lower/frame.h"
#include "codegen/lower/indexing.h"

namespace sil::codegen::lower {
using namespace ir;
using Reads = syntax::Liveness::Reads;

namespace {

constexpr std::size_t kDeepestCall = 32;

unsigned reads_of(const Reads& live, const std::string& name) {
  const auto found = live.find(name);
  return found == live.end() ? 0 : found->second;
}

bool has_return(const syntax::Body& body) {
  bool found = false;
  syntax::for_each_statement(body, [&](const syntax::Statement& each) {
    found |= each.kind == syntax::Statement::Kind::return_now;
  });
  return found;
}

}  // namespace

Workspace Frame::call(Lowering& shared, const Program::Definition& callee, const Values& arguments,
                      Symbols held) {
  Builder& b = shared.b;
  const syntax::Function& function = callee.function;
  auto& open = shared.open_calls;
  if (std::count(open.begin(), open.end(), &callee) > 0)
    b.refuse_construct("recursion, of " + function.name, "Write it as a loop.");
  if (open.size() == kDeepestCall) b.refuse(fmt::format("calls are over {} deep", kDeepestCall));
  if (arguments.size() > function.inputs.size()) {
    b.refuse(fmt::format("{} takes {} inputs, not {}", function.name, function.inputs.size(),
                         arguments.size()));
  }
  b.count_work();
  open.push_back(&callee);
  const Location caller = b.at;
  Frame frame(shared, callee);
  frame.workspace_.held = std::move(held);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (function.inputs[i] != "~") frame.workspace_.bind(b, function.inputs[i], arguments[i], 2);
  }
  if (has_return(function.body)) {
    const Workspace start = frame.workspace_;
    const unsigned mark = b.mark();
    frame.exit_ = b.symbol({.kind = SymbolData::Kind::label, .name = function.name + "_end"});
    Block body = b.nested([&] {
      frame.run(function.body);
      frame.workspace_.keep_only(callee.liveness.at_return());
      if (frame.is_reached_) frame.returns_.push_back({b.gap(), frame.workspace_});
    });
    frame.workspace_ =
        meet(b, start, mark, frame.returns_,
             {.kind = Statement::Kind::scope, .target = frame.exit_, .body = std::move(body)});
  } else {
    frame.run(function.body);
  }
  open.pop_back();
  b.at = caller;
  return frame.workspace_;
}

void Frame::run(const syntax::Body& body) {
  for (const syntax::Statement& statement : body) {
    if (!is_reached_) return;
    b_.at = statement.at;
    b_.count_work();
    run(statement);
    workspace_.keep_only(liveness().after(statement));
  }
}

void Frame::run(const syntax::Statement& statement) {
  using enum syntax::Statement::Kind;
  switch (statement.kind) {
    case assignment: return for_each_class(syntax::read_by(statement), [&] { assign(statement); });
    case choice: return choose(statement);
    case for_loop: return for_each_class(syntax::read_by(statement), [&] { repeat(statement); });
    case while_loop: return repeat(statement);
    case break_loop:
    case next_iteration: {
      if (loops_.empty()) b_.refuse("`break` and `continue` belong in a loop");
      const syntax::Statement& loop = loops_.back()->source;
      return statement.kind == break_loop
                 ? end_iteration(liveness().after(loop), Statement::Kind::leave)
                 : end_iteration(liveness().at_head(loop), Statement::Kind::next);
    }
    case return_now:
      workspace_.keep_only(liveness().at_return());
      returns_.push_back({b_.gap(), workspace_});
      b_.add({Statement::Kind::leave, exit_});
      is_reached_ = false;
  }
}

void Frame::assign(const syntax::Statement& statement) {
  b_.at = statement.at;
  masks_.clear();
  const auto& targets = statement.targets;
  const Reads& live = liveness().after(statement);
  if (statement.value.text == "coder.ceval") {
    call_c(statement);
    return workspace_.keep_only(live);
  }
  if (statement.value.text == "coder.cinclude") return include_header(statement.value);
  const bool deletes =
      statement.value.kind == Expression::Kind::matrix && statement.value.parts.empty();
  if (deletes && targets.size() == 1 && targets[0].kind == Expression::Kind::apply)
    b_.refuse_construct("deleting elements", "Copy those that stay into another array.");
  const Values results = results_of(statement.value, targets.size(), nullptr);
  b_.at = statement.at;
  // With several targets, an earlier one may be written while the later results wait.
  Reads needed = live;
  const auto waiting = [](std::size_t i) { return fmt::format("result {}", i); };
  for (std::size_t i = 1; i < targets.size(); ++i) {
    workspace_.variables[waiting(i)] = {{results[i]}};
    needed[waiting(i)] = 1;
    for (const std::string& name : syntax::read_by(targets[i])) needed.try_emplace(name, 1);
  }
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Value value = i == 0 ? results[0] : workspace_.read(b_, waiting(i));
    if (targets[i].kind == Expression::Kind::apply) {
      try {
        assign_part(targets[i], value, needed);
      } catch (const Restart&) {
        // The earlier targets can't be assigned a second time.
        if (i == 0) throw;
        b_.refuse("the class of this subscript varies", "Assign it to a variable first.");
      }
    } else if (targets[i].kind == Expression::Kind::name) {
      workspace_.bind(b_, targets[i].text, value, reads_of(live, targets[i].text));
    }
  }
  workspace_.keep_only(live);
}

void Frame::assign_part(const Expression& target, const Value& value, const Reads& live) {
  const std::string& name = target.text;
  if (workspace_.find(name) == nullptr) {
    b_.refuse_construct("growing the array " + name,
                        "Make it at its full size first, with zeros().");
  }
  const Value whole = plain(b_, workspace_.read(b_, name));
  const Values subscripts = subscripts_of(target, whole->shape);
  Type type = whole->type;
  type.is_complex |= numeric(b_, value)->type.is_complex && is_float(type.of);
  Reads needed = live;
  needed[name] = 1;
  workspace_.keep_only(needed);
  const Symbol storage = workspace_.make_writable(b_, name, type);
  write_part(b_, name, storage, whole->shape, subscripts, value);
  workspace_.variables[name] = {.alternatives = {stored(b_, storage, whole->shape)}, .owns = true};
}

void Frame::choose(const syntax::Statement& statement) {
  masks_.clear();
  const auto take = [&](const syntax::Body& body) {
    run(body);
    workspace_.keep_only(liveness().after(statement));
  };
  fork(
      holds(statement.value, nullptr, true), [&] { take(statement.body); },
      [&] { take(statement.otherwise); });
}

void Frame::fork(const Expr& condition, const Action& yes, const Action& no,
                 const std::function<void(std::vector<Path>&)>& revise) {
  if (number_of(condition)) return is(condition, 0) ? no() : yes();
  const Workspace start = workspace_;
  const unsigned mark = b_.mark();
  const Location line = b_.at;
  std::vector<Path> paths;
  bool last_to_go_on = false;
  const auto follow = [&](const Action& action, bool outcome) {
    return b_.nested([&] {
      b_.learn(condition, outcome);
      workspace_ = start;
      is_reached_ = true;
      action();
      if (is_reached_) {
        paths.push_back({b_.gap(), workspace_});
        last_to_go_on = outcome;
      }
      b_.at = line;
    });
  };
  Statement branch{.kind = Statement::Kind::branch,
                   .operands = {condition},
                   .body = follow(yes, true),
                   .otherwise = follow(no, false)};
  const bool is_guard = paths.size() == 1;
  if (revise) revise(paths);
  workspace_ = meet(b_, start, mark, paths, std::move(branch));
  if (is_guard) b_.learn(condition, last_to_go_on);
  is_reached_ = !paths.empty();
}

void Frame::for_each_class(const syntax::Names& names, const Action& action) {
  for (const std::string& name : names) {
    const Variable* variable = workspace_.find(name);
    if (variable != nullptr && variable->alternatives.size() > 1)
      return split(name, [&] { for_each_class(names, action); });
  }
  try {
    action();
  } catch (const Restart& restart) {
    restarted_[restart.call] = restart.names;
    syntax::Names more = names;
    more.insert(restart.names.begin(), restart.names.end());
    for_each_class(more, action);
    restarted_.erase(restart.call);
    for (const std::string& name : restart.names) workspace_.variables.erase(name);
  }
}

void Frame::split(const std::string& name, const Action& action) {
  const Variable whole = *workspace_.find(name);
  const Expr is_last = equal(whole.tag, index(whole.alternatives.size() - 1));
  const Variable last{.alternatives = {whole.alternatives.back()}, .owns = whole.owns};
  Variable others = whole;
  others.alternatives.pop_back();
  if (others.alternatives.size() == 1 && !others.may_be_unset) others.tag = nullptr;
  const auto with = [&](const Variable& narrowed) {
    workspace_.variables[name] = narrowed;
    ++open_splits_;
    action();
    --open_splits_;
  };
  // If it was only read, it is as it was.
  const auto restore = [&](std::vector<Path>& paths) {
    const auto has = [&](std::size_t path, const Variable& narrowed) {
      const Variable* left = paths[path].workspace.find(name);
      return left != nullptr && is_same(*left, narrowed);
    };
    if (paths.size() != 2 || !has(0, last) || !has(1, others)) return;
    for (Path& path : paths) path.workspace.variables[name] = whole;
  };
  fork(
      is_last, [&] { with(last); }, [&] { with(others); }, restore);
}

}  // namespace sil::codegen::lower
