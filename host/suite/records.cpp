#include "host/suite/records.h"

#include <fmt/core.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <set>

#include "host/suite/values.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {

constexpr std::size_t kLargestRecord = 1 << 24;
constexpr std::size_t kMostArguments = 1024;
constexpr std::size_t kDeepestNesting = 8;

std::size_t round_up(std::size_t bytes, std::size_t step) {
  return (bytes + step - 1) / step * step;
}

class RecordReader {
 public:
  explicit RecordReader(const Node& table) : table_(table) {}

  Records read_all() && {
    for (const Node& node : table_.table()) read(node);
    return std::move(records_);
  }

 private:
  void read(const Node& node) {
    if (records_.contains(node.key)) return;
    if (!is_cpp_name(node.key) || is_built_in_type(node.key))
      node.fail(in_quotes(node.key) + " can't name a struct");
    if (node.kind != Node::Kind::list || node.children.empty()) {
      node.fail(fmt::format(R"({} needs a list of its fields, such as ["float x", "float k[5]"])",
                            in_quotes(node.key)));
    }
    if (!open_.insert(node.key).second) node.fail(in_quotes(node.key) + " holds itself");
    if (open_.size() > kDeepestNesting) node.fail("structs are nested too deeply");
    auto record = std::make_shared<Record>(Record{node.key});
    for (const Node& item : node.children) add_field(item, *record);
    record->bytes = round_up(record->bytes, record->alignment);
    open_.erase(node.key);
    records_[node.key] = record;
  }

  void add_field(const Node& item, Record& record) {
    // A struct may be declared after one that holds it.
    for (const Node& other : table_.table()) {
      if (trimmed(item.string()).starts_with(other.key + " ") ||
          trimmed(item.text).starts_with(other.key + "*"))
        read(other);
    }
    const Declaration parsed = at_line(item.line, [&] { return parse_field(item.text, records_); });
    const Declared& declared = parsed.declared;
    for (const Record::Field& other : record.fields) {
      if (other.name == declared.name) item.fail("two fields are named " + in_quotes(other.name));
    }
    // MATLAB's complex types are plain structs, without the alignment of CUDA's.
    const std::size_t alignment = parsed.is_pointer ? sizeof(void*)
                                  : declared.record ? declared.record->alignment
                                  : declared.declaration.starts_with("creal")
                                      ? size_of(declared.type.scalar)
                                      : declared.type.alignment();
    Record::Field field{declared.name,
                        declared.type,
                        declared.cpp_type,
                        declared.record,
                        {},
                        round_up(record.bytes, alignment),
                        parsed.is_pointer,
                        parsed.emx_type};
    record.has_pointers |= field.is_pointer || (field.record && field.record->has_pointers);
    std::size_t bytes = field.is_pointer ? sizeof(void*) : field.type.bytes();
    for (const std::string& text : parsed.dimensions) {
      const std::int64_t length = at_line(item.line, [&] {
        return Expression(text, Expression::Arithmetic::integer, {}).integer({});
      });
      if (length < 1) item.fail(fmt::format("the field {} needs a size of at least 1", field.name));
      field.shape.push_back(length);
      bytes =
          std::min(bytes * std::min<std::size_t>(length, kLargestRecord + 1), kLargestRecord + 1);
    }
    record.bytes = field.offset + bytes;
    if (record.bytes > kLargestRecord) item.fail("a struct may have at most 16 MiB");
    record.alignment = std::max(record.alignment, alignment);
    record.fields.push_back(std::move(field));
  }

  const Node& table_;
  Records records_;
  std::set<std::string> open_;
};

void add_argument(Argument argument, Test& test) {
  if (test.arguments.size() == kMostArguments) {
    throw MistakeAt(argument.line,
                    fmt::format("more than {} arguments and fields", kMostArguments));
  }
  test.arguments.push_back(std::move(argument));
}

// `whole` stands for the structs that hold these fields.
void add_fields(const Record& record, const Argument& whole, Test& test) {
  for (const Record::Field& field : record.fields) {
    if (field.is_pointer) continue;
    Argument part = whole;
    part.name += "." + field.name;
    part.type = field.type;
    part.cpp_type = field.cpp_type;
    for (const std::uint64_t length : field.shape) {
      part.dimensions.emplace_back(std::to_string(length), Expression::Arithmetic::integer,
                                   std::span<const std::string>());
    }
    part.offsets.clear();
    for (const std::size_t start : whole.offsets) {
      for_each_place(field.shape, strides_of(field.shape, test.is_column_major),
                     [&](std::uint64_t, std::uint64_t place) {
                       part.offsets.push_back(start + field.offset + place * field.type.bytes());
                     });
    }
    if (field.record) {
      add_fields(*field.record, part, test);
    } else {
      add_argument(std::move(part), test);
    }
  }
}

void visit_below(std::span<Argument> arguments, const std::string& path, const Record* record,
                 const Node& node, const Visit& visit,
                 const std::function<bool(const Node&)>& names_fields) {
  if (record == nullptr || node.kind != Node::Kind::table ||
      (names_fields && !names_fields(node))) {
    for (Argument& argument : arguments) {
      if (argument.name == path) visit(argument, node, "");
      if (argument.name.starts_with(path + "."))
        visit(argument, node, argument.name.substr(path.size() + 1));
    }
    return;
  }
  std::vector<std::string> names;
  names.reserve(record->fields.size());
  for (const Record::Field& field : record->fields) names.push_back(field.name);
  for (const Node& entry : node.table()) {
    const std::size_t index = std::find(names.begin(), names.end(), entry.key) - names.begin();
    if (index == names.size()) {
      entry.fail(fmt::format("{} has no field {}{}", record->name, in_quotes(entry.key),
                             suggestion(entry.key, names)));
    }
    if (record->fields[index].is_pointer) {
      entry.fail(fmt::format(R"({0}.{1} is a pointer; declare its array in "args", as {0}.{1}[n])",
                             path, entry.key));
    }
    visit_below(arguments, path + "." + entry.key, record->fields[index].record.get(), entry, visit,
                names_fields);
  }
}

// The struct of `args` that an array such as `img.data` hangs from.
Declared::Holder holder_of(const Declared& array, const Test& test) {
  std::vector<std::string> path;
  boost::split(path, array.name, boost::is_any_of("."));
  const auto whole = std::ranges::find(test.declared, path[0], &Declared::name);
  if (whole == test.declared.end() || !whole->record)
    throw MistakeAt(array.line, fmt::format("{} needs a struct {} before it", array.name, path[0]));
  Declared::Holder holder{path[0]};
  const Record* record = whole->record.get();
  for (std::size_t i = 1; record != nullptr && i < path.size(); ++i) {
    const auto field = std::ranges::find(record->fields, path[i], &Record::Field::name);
    if (field == record->fields.end() || !field->shape.empty() ||
        field->is_pointer != (i + 1 == path.size()))
      break;
    holder.offset += field->offset;
    record = field->record.get();
    if (!field->is_pointer) continue;
    holder.is_emx = !field->emx_type.empty();
    if (field->cpp_type == "void" || field->cpp_type == array.cpp_type) return holder;
    throw MistakeAt(array.line, fmt::format("[types] has {} as a pointer to {}, not to {}",
                                            array.name, field->cpp_type, array.cpp_type));
  }
  throw MistakeAt(array.line, fmt::format("{} is no pointer of {} in [types]", array.name,
                                          whole->record->name));
}

// The paths of its pointers to emxArrays, or of its other pointers.
std::vector<std::string> pointers_in(const Record& record, const std::string& path, bool to_emx) {
  std::vector<std::string> paths;
  for (const Record::Field& field : record.fields) {
    const std::string name = path + "." + field.name;
    if (field.is_pointer && field.emx_type.empty() != to_emx) paths.push_back(name);
    if (field.is_pointer || !field.record) continue;
    for (std::string& inner : pointers_in(*field.record, name, to_emx))
      paths.push_back(std::move(inner));
  }
  return paths;
}

}  // namespace

void check_emx_arrays(const Test& test, const Declared& holder,
                      const std::vector<std::string>& dimensions) {
  if (!holder.record) return;
  const Role role = holder.role == Role::value ? Role::in : holder.role;
  for (const std::string& path : pointers_in(*holder.record, holder.name, true)) {
    const auto refuse = [&](const std::string& cause) {
      throw MistakeAt(holder.line, fmt::format("{} is an emxArray, so {}", path, cause));
    };
    if (holder.role != Role::value && (!is_array(role) || !is_output(role) ||
                                       dimensions.size() != 1 || trimmed(dimensions[0]) != "1"))
      refuse(fmt::format("declare {0} without a role, or as out or inout {0}[1]", holder.name));
    const auto array = std::ranges::find(test.declared, path, &Declared::name);
    if (array == test.declared.end() || array->role != role) {
      refuse(fmt::format(R"("args" needs an {} array {}[n] after {})",
                         role == Role::in    ? "in"
                         : role == Role::out ? "out"
                                             : "inout",
                         path, holder.name));
    }
    if (array->memory != Memory::host || (is_array(holder.role) && holder.memory != Memory::host))
      refuse("only an entry can take it, and in host memory");
  }
}

Records read_records(const Node& table) { return RecordReader(table).read_all(); }

void add_declared(Declared declared, Test& test) {
  if (declared.record && declared.role != Role::value &&
      !pointers_in(*declared.record, declared.name, false).empty()) {
    throw MistakeAt(
        declared.line,
        fmt::format("{} has pointers, so it can only be passed by itself, without a role",
                    declared.record->name));
  }
  if (declared.name.find('.') != std::string::npos) declared.holder = holder_of(declared, test);
  declared.first = test.arguments.size();
  Argument whole{declared.name, declared.role, declared.type, declared.cpp_type,
                 declared.declaration};
  whole.declared = test.declared.size();
  whole.line = declared.line;
  if (declared.record) {
    whole.offsets = {0};
    add_fields(*declared.record, whole, test);
  } else if (declared.role != Role::stream && !declared.is_null) {
    add_argument(std::move(whole), test);
  }
  declared.count = test.arguments.size() - declared.first;
  test.declared.push_back(std::move(declared));
}

void for_each_argument(Test& test, const Declared& declared, const Node& node, const Visit& visit,
                       const std::function<bool(const Node&)>& names_fields) {
  visit_below(std::span(test.arguments).subspan(declared.first, declared.count), declared.name,
              declared.record.get(), node, visit, names_fields);
}

}  // namespace sil::suite
