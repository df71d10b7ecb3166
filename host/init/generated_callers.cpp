#include "host/init/generated_callers.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

namespace sil::init {
namespace {

// 0 unless it starts with digits.
std::int64_t leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::max(number, 0);
}

// The example's helpers have names like argInit_12xd5xUnbounded_real_T, which may be cut short.
GeneratedShape shape_of_filler(std::string_view name) {
  constexpr std::string_view kFiller = "argInit_";
  const std::size_t start = name.find(kFiller);
  if (start == std::string_view::npos) return {};
  name.remove_prefix(start + kFiller.size());
  name = name.substr(0, name.find('_'));
  GeneratedShape shape;
  while (!name.empty()) {
    const std::string_view part = name.substr(0, name.find('x'));
    name.remove_prefix(std::min(part.size() + 1, name.size()));
    const bool is_bounded = part.starts_with('d');
    const std::int64_t length = leading_number(part.substr(is_bounded ? 1 : 0));
    if (length == 0 && !part.starts_with('U')) return {};
    shape.push_back({length, is_bounded || length == 0});
  }
  return shape;
}

// From what stands before the call at `call`.
CalledWith argument_at(const cxx::Tokens& body, cxx::Span argument, std::size_t call) {
  const std::string_view variable =
      body[argument.first + (body[argument.first].is({"&", "*"}) ? 1 : 0)].text;
  CalledWith known{shape_of_filler(variable)};
  for (std::size_t at = 0; at < call; ++at) {
    const bool is_filled = body.has(at + 1, {"(", variable}) || body.has(at - 2, {variable, "="});
    if (GeneratedShape shape = shape_of_filler(body[at].text); is_filled && !shape.empty())
      known.shape = std::move(shape);
    if (body[at].text.starts_with("emxInitArray") && body.has(at + 1, {"(", "&", variable, ","}))
      known.rank = leading_number(body[at + 5].text);
    // "T y_data[9];" or "T (*y_data)[9];".
    const std::size_t open = at + (body[at + 1] == ")" ? 2 : 1);
    if (body[at] == variable && body[open] == "[" && body[open + 3] == ";" && known.capacity == 0)
      known.capacity = leading_number(body[open + 1].text);
  }
  return known;
}

// The lists of a function's `int32_T dims[2] = {3, -1}`, with the flags of its `boolean_T bv[2]`.
std::vector<GeneratedShape> shapes_declared_in(const cxx::Tokens& body, cxx::Span span) {
  std::vector<GeneratedShape> shapes;
  std::vector<bool> varies;
  for (std::size_t at = span.first; at < span.end; ++at) {
    if (!body[at].is({"int32_T", "boolean_T"}) || !body[at + 1].is_word()) continue;
    std::size_t open = at + (body[at + 2] == "[" ? 5 : 2);
    if (body[open] == "=") ++open;
    if (body[open] != "{" && body[at + 2] != "=") continue;
    const std::vector<cxx::Span> items = body[open] == "{" ? body.items_of(body.inside(open))
                                                           : std::vector{cxx::Span{open, open + 1}};
    GeneratedShape shape;
    for (const cxx::Span item : items) {
      const cxx::Token& first = body[item.first];
      if (first.is({"true", "false"})) {
        varies.push_back(first == "true");
      } else if (const std::int64_t length = leading_number(first.text);
                 length > 0 || first == "-") {
        shape.push_back({length, length == 0});
      }
    }
    if (!shape.empty() && shape.size() == items.size()) shapes.push_back(std::move(shape));
  }
  for (GeneratedShape& shape : shapes) {
    for (std::size_t axis = 0; axis < std::min(shape.size(), varies.size()); ++axis)
      shape[axis].varies |= varies[axis];
  }
  return shapes;
}

bool is_marshaller(const cxx::Token& token) {
  return token.text.find("emlrt_marshall") != std::string_view::npos;
}

// Their bodies. An inventory lacks those that return a pointer to an array: `T (*f(...))[6] {`.
std::multimap<std::string_view, cxx::Span> marshallers_in(const cxx::Tokens& tokens) {
  std::multimap<std::string_view, cxx::Span> bodies;
  for (std::size_t at = 0; at < tokens.code.size(); ++at) {
    if (!is_marshaller(tokens[at]) || tokens[at + 1] != "(") continue;
    std::size_t open = tokens.after(at + 1);
    if (tokens.has(open, {")", "["})) open = tokens.after(open + 1);
    if (tokens[open] == "{") bodies.emplace(tokens[at].text, tokens.inside(open));
  }
  return bodies;
}

}  // namespace

std::vector<CalledWith> arguments_in(const Inventory& caller, const std::string& entry) {
  std::vector<CalledWith> arguments;
  for (const Function& function : caller.functions) {
    const cxx::Tokens& body = function.body;
    const std::size_t call = body.search({entry, "("});
    if (call == body.code.size()) continue;
    for (const cxx::Span argument : body.items_of(body.inside(call + 1)))
      arguments.push_back(argument_at(body, argument, call));
    break;
  }
  return arguments;
}

CalledWith field_in(const Inventory& caller, const std::string& field) {
  CalledWith known;
  for (const Function& function : caller.functions) {
    const cxx::Tokens& body = function.body;
    for (std::size_t at = 0; at < body.code.size(); ++at) {
      if (body[at] != field || !body[at - 1].is({".", "->"})) continue;
      if (body[at + 1] == "=" && known.shape.empty())
        known.shape = shape_of_filler(body[at + 2].text);
      // "emxInit_real_T(&s->field, 2)".
      if (body[at - 5].text.starts_with("emxInit")) known.rank = leading_number(body[at + 2].text);
    }
  }
  return known;
}

std::vector<GeneratedShape> marshalled_shapes(const Inventory& interface, const std::string& entry,
                                              const std::string& name) {
  const std::string quoted = '"' + name + '"';
  const std::string data = name + "_data";
  std::vector<std::string_view> reached;
  for (const Function& function : interface.functions) {
    const cxx::Tokens& body = function.body;
    for (std::size_t at = 0; function.bare_name() == entry + "_api" && at < body.code.size();
         ++at) {
      if (!is_marshaller(body[at]) || body[at + 1] != "(") continue;
      const cxx::Span given = body.inside(at + 1);
      for (std::size_t word = given.first; word < given.end; ++word) {
        if (body[word].is({quoted, name, data})) reached.push_back(body[at].text);
      }
    }
  }
  if (reached.empty()) return {};
  const cxx::Tokens tokens = cxx::tokenize(*interface.text);
  const std::multimap<std::string_view, cxx::Span> marshallers = marshallers_in(tokens);
  std::vector<GeneratedShape> shapes;
  std::set<std::string_view> seen;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (!seen.insert(reached[next]).second) continue;
    for (auto [each, end] = marshallers.equal_range(reached[next]); each != end; ++each) {
      const cxx::Span body = each->second;
      for (GeneratedShape& shape : shapes_declared_in(tokens, body))
        shapes.push_back(std::move(shape));
      for (std::size_t at = body.first; at < body.end; ++at) {
        if (is_marshaller(tokens[at])) reached.push_back(tokens[at].text);
      }
    }
  }
  return shapes;
}

// Its outermost loop counts idx0, which has a stride only then.
bool fills_by_rows(const Inventory& example) {
  return std::ranges::any_of(example.functions, [](const Function& function) {
    return !shape_of_filler(function.name).empty() &&
           (function.has({"*", "idx0"}) || function.has({"idx0", "<<"}));
  });
}

}  // namespace sil::init
