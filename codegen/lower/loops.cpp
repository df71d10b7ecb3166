#include "codegen/lower/arrays.h"
#include "codegen/lower/frame.h"

namespace sil::codegen::lower {
using namespace ir;
using Reads = syntax::Liveness::Reads;

namespace {

// What costs more is computed before a loop, not in each iteration.
constexpr unsigned kWorthHoisting = 2;

}  // namespace

void Frame::repeat(const syntax::Statement& statement) {
  b_.at = statement.at;
  const Reads& live = liveness().at_head(statement);
  syntax::Names carried = syntax::assigned_in(statement.body);
  Value range;
  if (statement.kind == syntax::Statement::Kind::for_loop) {
    masks_.clear();
    range = plain(b_, evaluate(statement.value, nullptr));
    if (!range->first && !range->is_scalar()) {
      b_.refuse_construct("`for` over what is not a range",
                          "Count from 1 to its size, and index it.");
    }
    carried.insert(statement.targets[0].text);
    workspace_.variables.erase(statement.targets[0].text);
  }
  std::erase_if(carried, [&](const std::string& name) { return !live.contains(name); });
  workspace_.keep_only(live);
  prepare_for(statement, carried);

  // The homes must suit every iteration, so the loop is tried until none has to widen.
  const Workspace start = workspace_;
  Homes homes(b_, b_.mark());
  for (const std::string& name : carried) homes.widen(name, start);
  for (bool fits = false; !fits;) {
    workspace_ = start;
    Loop loop{statement, carried, homes};
    Block attempt = b_.nested([&] { fits = try_loop(loop, range); });
    if (fits) b_.append(std::move(attempt));
  }
  workspace_ = start;
  is_reached_ = true;
  b_.forget_memory();
  homes.read_into(workspace_);
  workspace_.keep_only(liveness().after(statement));
}

void Frame::prepare_for(const syntax::Statement& loop, const syntax::Names& carried) {
  syntax::Names read = syntax::read_in(loop.body);
  if (loop.kind == syntax::Statement::Kind::while_loop) read.merge(syntax::read_by(loop));
  for (auto& [name, variable] : workspace_.variables) {
    const Value value = variable.alternatives[0];
    if (variable.tag || value->kind != Array::Kind::numbers || value->is_scalar()) continue;
    if (carried.contains(name)) {
      workspace_.make_writable(b_, name, value->type);
    } else if (read.contains(name) && value->cost > kWorthHoisting) {
      variable = {.alternatives = {in_memory(b_, value, name)}};
    }
  }
}

bool Frame::try_loop(Loop& loop, const Value& range) {
  const syntax::Statement& source = loop.source;
  const Reads& live = liveness().at_head(source);
  loop.homes.declare(&workspace_);
  loop.homes.send(workspace_, live);
  Statement made{.kind = Statement::Kind::loop, .at = source.at};
  if (range) {
    made.text = source.targets[0].text;
    made.operands = {range->count()};
    loop.label = b_.counter(made.text + "0", range->count());
  } else {
    loop.label = b_.symbol({.kind = SymbolData::Kind::label, .name = "loop"});
  }
  made.target = loop.label;
  loops_.push_back(&loop);
  b_.forget_memory();
  made.body = b_.nested([&] {
    is_reached_ = true;
    loop.homes.read_into(workspace_);
    if (range) {
      b_.learn(less(index(0), range->count()), true);
      workspace_.bind(b_, made.text, scalar(b_, range->at(refer(loop.label))), 2);
    } else {
      masks_.clear();
      b_.branch(negation(holds(source.value, nullptr, true)), [&] {
        b_.add({Statement::Kind::leave, loop.label});
      });
    }
    run(source.body);
    b_.at = source.at;
    if (is_reached_) end_iteration(live, std::nullopt);
  });
  loops_.pop_back();
  b_.add(std::move(made));
  return !loop.has_widened;
}

void Frame::end_iteration(const Reads& live, std::optional<Statement::Kind> jump) {
  Loop& loop = *loops_.back();
  workspace_.keep_only(live);
  for (const std::string& name : loop.carried) {
    if (live.contains(name)) loop.has_widened |= loop.homes.widen(name, workspace_);
  }
  if (!loop.has_widened) loop.homes.send(workspace_, live);
  if (jump) b_.add({*jump, loop.label});
  is_reached_ = false;
}

}  // namespace sil::codegen::lower
