// The walker's loops. One pass through the body stands for all iterations.
#include <numeric>

#include "host/init/symbolic/probes.h"
#include "host/init/symbolic/walker.h"

namespace sil::init {

void Walker::run_for(std::size_t open, cxx::Span body) {
  const cxx::Span head = code().inside(open);
  const std::size_t first = code().find(head, {";"});
  const std::size_t second = code().find({first + 1, head.end}, {";"});
  const std::size_t outer = variables_.size();
  run_statement({head.first, first});
  run_loop({first + 1, second}, {second + 1, head.end}, body);
  variables_.resize(outer);
}

void Walker::run_loop(cxx::Span condition, cxx::Span step, cxx::Span body) {
  // The first iteration shows how a function is called.
  if (goal_ == Goal::sites) {
    const Branch once = run_branch({}, true, [&] { return run_statements(body); });
    for (const auto& [slot, value] : once.changed) {
      if (value.array) store({{}, Place{slot, {}}}, value);
    }
    return;
  }
  std::map<std::size_t, Change> changes;
  find_changes(step, changes);
  find_changes(body, changes);
  advance(condition, changes);
  const Value goes_on = as_condition(value_in(condition));
  if (goes_on.number == 0) return;
  const Branch once = run_branch(goes_on, true, [&] { return run_statements(body); });
  // What the body assigns outright, such as the index of a maximum, outlives the loop.
  for (const auto& [slot, value] : once.changed) {
    if (changes.contains(slot) && changes.at(slot).step.is_known()) continue;
    Value left = value;
    if (left.number.varies()) left.number = new_variable(largest_value(left.number, once.guards));
    store({{}, Place{slot, {}}}, left);
  }
}

// A macro from a missing header, as in KERNEL_LOOP(i, n) { ... }, is taken for a grid-stride loop.
void Walker::run_loop_macro(std::size_t open, cxx::Span body) {
  const std::vector<cxx::Span> items = code().items_of(code().inside(open));
  run_branch({}, true, [&] {
    if (device_ && items.size() >= 2 && items[0].end == items[0].first + 1) {
      const Polynomial last = value_in(items[1]).number - 1;
      note_coverage(
          guards_from(device_->block[0] * device_->launch.block[0] + device_->thread[0], last),
          true);
      declare(std::string(code()[items[0].first].text), {}, integer_value(new_variable(last)));
    }
    return run_statements(body);
  });
}

Polynomial Walker::trips_of(std::size_t at) {
  const cxx::Span head = code().inside(at + 1);
  const std::size_t first = code().find(head, {";"});
  const std::size_t second = code().find({first + 1, head.end}, {";"});
  if (!code().has(first - 2, {"=", "0"}) || code()[first + 2] != "<" ||
      !code().holds({second, head.end}, {"++"}))
    return {};
  return value_in({first + 3, second}).number;
}

void Walker::find_changes(cxx::Span span, std::map<std::size_t, Change>& changes) {
  steps_left_ -= static_cast<std::int64_t>(span.end > span.first ? span.end - span.first : 0) / 8;
  std::set<std::string_view> shadowed;
  // The inner loops around `at`, each with its end.
  std::vector<std::pair<std::size_t, std::size_t>> inner;
  for (std::size_t at = span.first; at < span.end; ++at) {
    while (!inner.empty() && inner.back().second <= at) inner.pop_back();
    if (code()[at] == "for") inner.emplace_back(at, statement_end(at));
    const cxx::Token& before = code()[at - 1];
    const cxx::Token& next = code()[at + 1];
    const cxx::Token& sign = before.is({"++", "--"}) && next != "[" ? before : next;
    if (!code()[at].is_word() || before.is({".", "->"}) ||
        !sign.is({"=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "^=", "|=", "&=", "++", "--"}))
      continue;
    if (before.is_word() && before != "else") shadowed.insert(code()[at].text);
    const std::optional<std::size_t> slot = slot_of(code()[at].text);
    if (!slot || shadowed.contains(code()[at].text) || (before == "*" && !sign.is({"++", "--"})))
      continue;
    const bool adds_to_itself = sign == "=" && code().has(at + 2, {code()[at].text, "+"});
    const std::size_t first = at + (adds_to_itself ? 4 : 2);
    const cxx::Span amount{first, code().find({first, span.end}, {";", ",", ")"})};
    Change& change = changes[*slot];
    change.only_falls &= sign.is({"-=", "--", "/=", ">>=", "%="});
    Polynomial step = sign == "++" ? 1 : sign == "--" ? -1 : Polynomial();
    if ((adds_to_itself || sign.is({"+=", "-="})) && !code().holds(amount, {"["}) &&
        variables_[*slot].value.type.kind != ValueType::Kind::other) {
      const Value& own = variables_[*slot].value;
      if (own.type.pointers > 0 || own.type.kind == ValueType::Kind::integer)
        step = value_in(amount).number * (sign == "-=" ? -1 : 1);
    } else if (sign == "+=" && variables_[*slot].value.array) {
      step = value_in(amount).number;
    }
    for (const auto& [loop, end] : inner) step = step.is_known() ? step * trips_of(loop) : step;
    if (step.varies()) step = {};
    change.step = change.count++ == 0 ? step : change.step + step;
  }
}

// Gives the variables that a loop changes the values that they have in any iteration.
void Walker::advance(cxx::Span condition, const std::map<std::size_t, Change>& changes) {
  // The counter is the first of them that the condition limits.
  std::optional<std::size_t> counter;
  Polynomial iteration;
  Polynomial distance;
  for (const auto& [slot, change] : changes) {
    const Value start = variables_[slot].value;
    const bool falls = change.step.is_known() && never_exceeds(change.step, 0);
    if (counter || start.type.pointers > 0 || (change.only_falls && !falls)) continue;
    const Polynomial trial = new_variable();
    variables_[slot].value.number = falls ? start.number - trial : trial;
    const Guards guards = value_in(condition).if_true;
    variables_[slot].value = start;
    for (const Guard& guard : guards) {
      if (guard.part != trial || counter) continue;
      counter = slot;
      const Polynomial length = falls ? guard.limit + 1 : guard.limit + 1 - start.number;
      Polynomial now;
      const bool is_counted =
          length.is_uniform() || falls ||
          (!change.step.constant() && exact_quotient(length, change.step).is_known());
      if (change.step.is_known() && is_counted) {
        iteration = new_variable(ceiling(length, falls ? 0 - change.step : change.step) - 1);
        now = start.number + iteration * change.step;
      } else {
        note_coverage(guards_from(start.number, guard.limit), true);
        const std::int64_t unit = change.step.is_known() && guard.limit.is_uniform()
                                      ? std::gcd(start.number.content(), change.step.content())
                                      : 1;
        now = new_variable(ceiling(guard.limit + 1, unit) - 1) * unit;
        distance = now - start.number;
      }
      store({{}, Place{slot, {}}}, integer_value(now));
    }
  }
  for (const auto& [slot, change] : changes) {
    if (slot == counter) continue;
    Value value = variables_[slot].value;
    const Polynomial step = change.step * (value.type.pointers > 0 ? value.type.stride() : 1);
    const Polynomial moved = iteration.is_known() || !counter
                                 ? iteration * step
                                 : distance * exact_quotient(step, changes.at(*counter).step);
    if (moved.is_known()) {
      value.number = value.number + moved;
    } else if (value.type.pointers > 0) {
      if (step.is_known()) value.number = value.number + new_variable() * step;
    } else if (value.type.kind == ValueType::Kind::integer) {
      value.number = new_variable(change.only_falls ? value.number : Polynomial());
    } else {
      value.number = {};
    }
    value.if_true = value.if_false = {};
    store({{}, Place{slot, {}}}, value);
  }
}

}  // namespace sil::init
