#include "host/session/call.h"

#include <fmt/format.h>

#include "common/numbers/number_types.h"
#include "host/code/kind.h"
#include "host/suite/read.h"
#include "host/support/input_error.h"

namespace sil::session {
namespace {
using suite::Node;
using suite::Role;

Node compound_node(Node::Kind kind, const std::string& key) {
  return {.kind = kind, .key = key, .line = 1};
}

std::vector<std::string> texts_of(const std::vector<std::uint64_t>& numbers) {
  std::vector<std::string> texts;
  texts.reserve(numbers.size());
  for (const std::uint64_t number : numbers) texts.push_back(std::to_string(number));
  return texts;
}

void check_bytes(const std::string& name, const data::Array& array) {
  if (array.bytes.size() == count_of(array.shape) * array.element_bytes()) return;
  throw InputError(fmt::format("{} has {} bytes, which its type and its shape {} don't explain",
                               name, array.bytes.size(), shape_text(array.shape)));
}

Node array_node(const std::string& name, data::Array array) {
  check_bytes(name, array);
  Node node = text_node(name, "the given array");
  node.array = std::make_shared<const data::Array>(std::move(array));
  return node;
}

// Every bit of it is kept, since integers don't pass through double.
Node number_node(const std::string& name, Scalar scalar, const std::byte* bytes) {
  const auto as = [&](Scalar wide, auto number) {
    convert(scalar, bytes, wide, &number, 1);
    return number;
  };
  Node node{.kind = Node::Kind::integer, .key = name, .line = 1};
  if (is_floating(scalar)) {
    node.kind = Node::Kind::real;
    node.value = as(Scalar::f64, 0.0);
  } else if (scalar == Scalar::u64 && as(Scalar::u64, std::uint64_t{0}) > INT64_MAX) {
    node.value = as(Scalar::u64, std::uint64_t{0});
  } else {
    node.value = as(Scalar::i64, std::int64_t{0});
  }
  return node;
}

Node value_node(const std::string& name, const data::Array& value) {
  check_bytes(name, value);
  if (!value.shape.empty()) throw InputError(name + " is a value, and so can have no shape");
  if (!value.is_complex) return number_node(name, value.scalar, value.data());
  Node parts = compound_node(Node::Kind::list, name);
  parts.children = {number_node(name, value.scalar, value.data()),
                    number_node(name, value.scalar, value.data() + size_of(value.scalar))};
  return parts;
}

std::string declaration_of(const Call::Argument& argument) {
  static const std::map<Role, std::string> kWords = {
      {Role::in, "in "}, {Role::out, "out "}, {Role::inout, "inout "}, {Role::scratch, "scratch "}};
  if (argument.role == Role::stream) return "cudaStream_t " + argument.name;
  const data::Array& array = argument.array;
  const std::string_view type = !array.is_complex             ? name_of(array.scalar)
                                : array.scalar == Scalar::f64 ? "cuDoubleComplex"
                                                              : "cuComplex";
  if (!suite::is_array(argument.role)) return fmt::format("{} {}", type, argument.name);
  return fmt::format("{}{} {}[{}]", kWords.at(argument.role), type, argument.name,
                     fmt::join(array.shape, "]["));
}

// The call as the table of a suite's test, so that one reader checks both.
Node table_of(Call call) {
  Node test = std::move(call.keys);
  test.key = call.name;
  test.line = 1;
  const auto set = [&](Node node) {
    if (node.is_compound() && node.children.empty()) return;
    std::erase_if(test.children, [&](const Node& given) { return given.key == node.key; });
    test.children.push_back(std::move(node));
  };
  set(list_node("source", call.sources));
  set(text_node(call.is_kernel ? "kernel" : "entry", call.function));
  if (test.find("grid") == nullptr) set(list_node("grid", texts_of(call.grid)));
  if (test.find("block") == nullptr) set(list_node("block", texts_of(call.block)));
  if (!call.reference.empty()) set(text_node("reference", call.reference));

  std::vector<std::string> declarations;
  Node params = compound_node(Node::Kind::table, "params");
  Node inputs = compound_node(Node::Kind::table, "inputs");
  Node expected = compound_node(Node::Kind::table, "expected");
  for (Call::Argument& argument : call.arguments) {
    if (argument.role == Role::result) {
      set(text_node("returns", declaration_of(argument)));
      continue;
    }
    declarations.push_back(declaration_of(argument));
    if (argument.role == Role::value)
      params.children.push_back(value_node(argument.name, argument.array));
    if (suite::is_input(argument.role))
      inputs.children.push_back(array_node(argument.name, std::move(argument.array)));
  }
  for (auto& [name, array] : call.expected)
    expected.children.push_back(array_node(name, std::move(array)));
  set(list_node("args", declarations));
  for (Node* table : {&params, &inputs, &expected}) set(std::move(*table));
  return test;
}

}  // namespace

Node text_node(const std::string& key, std::string text) {
  return {.kind = Node::Kind::string, .key = key, .line = 1, .text = std::move(text)};
}

Node list_node(const std::string& key, const std::vector<std::string>& items) {
  Node list = compound_node(Node::Kind::list, key);
  for (const std::string& item : items) list.children.push_back(text_node(key, item));
  return list;
}

Tests tests_of(std::vector<Call> calls, const Options& options) {
  const suite::Additions additions = additions_of(options);
  std::vector<suite::Test> tests;
  tests.reserve(calls.size());
  for (Call& call : calls) {
    const suite::Test::Origin origin = call.origin;
    tests.push_back(suite::read_call(table_of(std::move(call)), origin,
                                     std::filesystem::current_path(), code::rules(), additions));
  }
  return plan_tests(std::move(tests), options);
}

}  // namespace sil::session
