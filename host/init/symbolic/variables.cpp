// The walker's variables, and its record of accesses to memory.
#include <algorithm>

#include "host/init/symbolic/probes.h"
#include "host/init/symbolic/walker.h"

namespace sil::init {
namespace {

constexpr unsigned kDeepestWalk = 200;
// A smaller constant is a radius or a number of channels, and is not worth varying.
constexpr std::int64_t kLeastSize = 5;
constexpr std::size_t kMostAccesses = 400;
constexpr std::size_t kDeepestField = 4;

}  // namespace

Polynomial ValueType::stride() const {
  Polynomial product = pointers > 1 ? 8 : bytes;
  for (const Polynomial& extent : extents) product = product * extent;
  return product;
}

Value integer_value(const Polynomial& number) {
  return {.number = number, .type = {.name = "int", .kind = ValueType::Kind::integer}};
}

Value null_value() { return {.type = {.pointers = 1}, .name = "nullptr"}; }

Value as_condition(const Value& value) {
  if (value.array || value.name == "nullptr") return integer_value(value.array ? 1 : 0);
  return value.type.pointers > 0 || value.divisor != 1 ? integer_value({}) : value;
}

Walker::Effort::Effort(Walker& walker) : walker_(walker) {
  if (--walker.steps_left_ < 0 || walker.depth_ >= kDeepestWalk) throw Exhausted();
  ++walker.depth_;
}

Value Walker::new_array(const std::string& name, ValueType type, const Polynomial& allocated) {
  trace_.arrays.push_back({name, allocated});
  type.pointers = 1;
  return {.number = 0, .type = std::move(type), .array = trace_.arrays.size() - 1};
}

void Walker::track(std::int64_t number) {
  tracked_[number] = new_symbol("");
  trace_.values[tracked_[number].symbol_name()] = number;
}

std::optional<std::size_t> Walker::slot_of(std::string_view name) const {
  for (std::size_t slot = variables_.size(); slot-- > frame_.first_variable;) {
    if (variables_[slot].name == name) return slot;
  }
  return std::nullopt;
}

Value* Walker::find(const Place& place) {
  if (place.slot >= variables_.size() || place.fields.size() > kDeepestField) return nullptr;
  Value* value = &variables_[place.slot].value;
  for (const std::string& field : place.fields) value = &value->fields[field];
  return value;
}

Value Walker::load(const Operand& operand) {
  if (!operand.address) return operand.value;
  const Value& pointer = *operand.address;
  record(Access::Kind::read, pointer, pointer.type.stride());
  Value value = operand.value;
  if (goal_ == Goal::sites || value.type.pointers > 0) return value;
  if (pointer.array) value.origin = trace_.arrays[*pointer.array].name;
  if (value.type.kind == ValueType::Kind::integer && value.type.bytes == 1)
    value.number = new_variable(255);
  return converted(value, value.type);
}

void Walker::store(const Operand& operand, const Value& value) {
  if (operand.address)
    record(Access::Kind::write, *operand.address, operand.address->type.stride());
  if (!operand.place || find(*operand.place) == nullptr) return;
  const Place& place = *operand.place;
  journal_.emplace_back(place.slot, variables_[place.slot].value);
  Value stored = named(converted(value, find(place)->type),
                       place.fields.empty() ? variables_[place.slot].name : place.fields.back());
  // A struct that is stored into its own fields would double each time.
  if (!place.fields.empty()) {
    for (auto& [name, field] : stored.fields) field.fields.clear();
  }
  *find(place) = std::move(stored);
}

void Walker::declare(const std::string& name, const ValueType& type, Value value) {
  value = named(converted(std::move(value), type), name);
  variables_.push_back({name, std::move(value)});
}

Value Walker::converted(Value value, const ValueType& type) {
  // A list that is kept could be put into another, without end.
  if (!value.items.empty()) return constructed(type, std::move(value.items));
  if (type.name.empty() || value.is_type) return value;
  if (type.name == "dim3" && type.pointers == 0 && value.fields.empty() &&
      value.type.name != "dim3" && value.number.is_known())
    return constructed(type, {value});
  if (type.kind == ValueType::Kind::integer && type.pointers == 0 && !value.array) {
    value.number = quotient(value.number, value.divisor);
    value.divisor = 1;
    if (!value.number.is_known() && !value.origin.empty())
      value.number = new_variable(open_limit(value.origin) - 1);
  }
  value.type = type;
  return value;
}

// A value that gets a name keeps its identity from here on, even if it is not known.
Value Walker::named(Value value, const std::string& name) {
  const bool is_number = value.type.pointers == 0 && value.fields.empty() && !value.is_type;
  if (!is_number || value.type.kind == ValueType::Kind::real) return value;
  value.number = tidied(value.number);
  if (goal_ == Goal::accesses) {
    if (!value.number.is_known() && value.type.kind == ValueType::Kind::integer)
      value.number = new_variable();
  } else if (!value.number.is_known() || value.number.constant() >= kLeastSize) {
    const Polynomial given = std::exchange(value.number, new_symbol(name));
    if (given.is_known()) trace_.values[value.number.symbol_name()] = given;
  } else if (const auto known = trace_.names.find(value.number.symbol_name());
             known != trace_.names.end() && known->second.empty()) {
    known->second = name;
  }
  return value;
}

Polynomial Walker::new_symbol(const std::string& name) {
  const std::string key = "$" + std::to_string(++serial_);
  trace_.names[key] = name;
  return symbol(key);
}

Polynomial Walker::new_variable(const Polynomial& limit) {
  ++serial_;
  return variable(serial_, limit.is_known() ? limit : open_limit(std::to_string(serial_)) - 1);
}

// The value is `first` if its condition holds.
Value Walker::merged(const Alternative& first, const Alternative& second) {
  const Effort effort(*this);
  const Polynomial& a = first.value.number;
  const Polynomial& b = second.value.number;
  if (first.value.array != second.value.array)
    return first.value.array ? first.value : second.value;
  Value value = first.value;
  value.if_true = value.if_false = {};
  for (const auto& [name, field] : second.value.fields) {
    value.fields[name] = !value.fields.contains(name)
                             ? field
                             : merged({value.fields[name], first.guards, first.condition},
                                      {field, second.guards, {}});
  }
  if (a == b) return value;
  if (goal_ == Goal::sites) {
    // A test of something else, such as argc, would only bring that into the suite.
    std::set<std::string> own = a.symbols();
    own.merge(b.symbols());
    const bool is_own = first.condition.is_known() &&
                        (std::ranges::includes(own, first.condition.symbols()) ||
                         (own.empty() && first.condition.text().find('%') != std::string::npos));
    const bool has_default = b.constant() > 0 || trace_.values.contains(b.symbol_name());
    value.number = is_own                         ? tidied(choice(first.condition, a, b))
                   : has_default || !a.is_known() ? b
                                                  : a;
    // A default that an option may replace must not decide the branches after it.
    if (!is_own && b.constant() > 0 && !a.constant() && value.type.pointers == 0) {
      value.number = new_symbol("");
      trace_.values[value.number.symbol_name()] = b;
    }
  } else if (first.condition.is_uniform() && a.is_uniform() && b.is_uniform()) {
    value.number = tidied(choice(first.condition, a, b));
  } else {
    const Polynomial one = largest_value(a, first.guards);
    const Polynomial other = largest_value(b, second.guards);
    const auto is_vague = [](const Polynomial& limit) {
      return !limit.is_known() || has_open_limit(limit);
    };
    value.number = new_variable(is_vague(one) && other.constant()            ? one
                                : is_vague(other) && one.constant()          ? other
                                : is_vague(one) || never_exceeds(one, other) ? other
                                                                             : one);
  }
  return value;
}

void Walker::record(Access::Kind kind, const Value& pointer, const Polynomial& bytes) {
  if (!pointer.array || goal_ != Goal::accesses) return;
  if (trace_.arrays[*pointer.array].accesses.size() >= kMostAccesses) return;
  steps_left_ -= static_cast<std::int64_t>(10 + 10 * guards_.size());
  Access access{kind, largest_value(pointer.number + bytes, guards_), {}, !device_};
  access.type = pointer.type.name;
  access.starts_at_zero = std::ranges::all_of(
      pointer.number.terms(), [](const Term& term) { return Polynomial::of(term).varies(); });
  const auto steps = steps_of(pointer.number);
  for (const auto& [name, step] : steps) access.strides.push_back(step.stride);
  if (device_ && !trace_.block_width && steps.contains(device_->block[0].text()) &&
      steps.contains(device_->thread[0].text())) {
    trace_.block_width = exact_quotient(steps.at(device_->block[0].text()).stride,
                                        steps.at(device_->thread[0].text()).stride)
                             .constant();
  }
  for (const Polynomial& condition : conditions_) {
    const Factor test = condition.atom();
    if (test && test->name == "==" && !test->operands[0].symbol_name().empty() &&
        test->operands[1].constant())
      access.end = substituted(access.end, {{test->operands[0].symbol_name(), test->operands[1]}});
  }
  TracedArray& array = trace_.arrays[*pointer.array];
  array.needs_input |= kind != Access::Kind::write && !array.is_written;
  array.is_written |= kind == Access::Kind::write;
  array.accesses.push_back(std::move(access));
}

void Walker::note_coverage(const Guards& guards, bool is_looped) {
  if (!device_) return;
  for (const Guard& guard : guards) {
    const auto steps = steps_of(guard.part);
    const bool has_grid_stride = std::ranges::any_of(steps, [&](const auto& each) {
      const Factor atom = each.second.variable.atom();
      return !atom || (atom->kind == Atom::Kind::variable && has_open_limit(atom->operands[0]));
    });
    const auto is_used = [&](const Polynomial& index) { return steps.contains(index.text()); };
    const Polynomial limit = largest_value(guard.limit, guards);
    if (!limit.is_known() || limit == 0 || std::ranges::count_if(device_->block, is_used) != 1)
      continue;
    const auto axis = static_cast<std::size_t>(std::ranges::find_if(device_->block, is_used) -
                                               device_->block.begin());
    trace_.coverage.push_back({axis,
                               ceiling(limit + 1, steps.at(device_->block[axis].text()).stride),
                               is_looped || has_grid_stride});
  }
}

}  // namespace sil::init
