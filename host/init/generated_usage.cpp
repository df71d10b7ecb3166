#include "host/init/generated_usage.h"

#include <algorithm>
#include <charconv>
#include <set>

namespace sil::init {
namespace {

// As a pointer, and not only for one of its elements or fields.
bool passes_pointer(const cxx::Tokens& body, cxx::Span argument, const std::string& name) {
  for (std::size_t at = argument.first; at < argument.end; ++at) {
    if (body[at] != name || body[at - 1].is({".", "->"})) continue;
    if (body[at - 1] == "&" || (body[at - 1] != "*" && !body[at + 1].is({"[", "->", "."})))
      return true;
  }
  return false;
}

// The call's parenthesis opens at `open`.
bool takes_device_pointer(const cxx::Tokens& body, std::size_t open, std::size_t position) {
  const std::string_view callee = body[open - 1].text;
  if (callee.starts_with("cudaMemcpy")) {
    const char* from_host = position == 0 ? "cudaMemcpyHostToDevice" : "cudaMemcpyDeviceToHost";
    return position < 2 && body.holds(body.inside(open), {from_host, "cudaMemcpyDeviceToDevice"});
  }
  const bool ends_launch = callee == ">>>" || body.has(open - 2, {">>", ">"});
  return ends_launch || callee.starts_with("cudaMemset") || callee.starts_with("callThrust") ||
         callee.starts_with("cufftExec") || callee == "transposeImpl";
}

class PointerTracer {
 public:
  explicit PointerTracer(std::span<const Inventory> sources) : sources_(sources) {}

  bool reaches_device(const Function& function, const std::string& name) {
    if (!seen_.emplace(&function, name).second) return false;
    const cxx::Tokens& body = function.body;
    for (std::size_t open = 0; open < body.code.size(); ++open) {
      if (body[open] != "(") continue;
      const std::vector<cxx::Span> arguments = body.items_of(body.inside(open));
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (passes_pointer(body, arguments[i], name) &&
            (takes_device_pointer(body, open, i) || passes_it_on(body[open - 1].text, i)))
          return true;
      }
    }
    return false;
  }

 private:
  bool passes_it_on(std::string_view callee, std::size_t position) {
    for (const Inventory& source : sources_) {
      for (const Function& function : source.functions) {
        if (function.bare_name() == callee && position < function.parameters.size() &&
            reaches_device(function, function.parameters[position].name))
          return true;
      }
    }
    return false;
  }

  std::span<const Inventory> sources_;
  std::set<std::pair<const Function*, std::string>> seen_;
};

std::optional<AssignedLength> length_in(const cxx::Tokens& body, cxx::Span value) {
  const std::size_t count = value.end - value.first;
  const std::string_view first = body[value.first].text;
  const std::string_view digits = body[count == 1 ? value.first : value.end - 2].text;
  AssignedLength length;
  if (std::from_chars(digits.begin(), digits.end(), length.number).ec != std::errc())
    return std::nullopt;
  if (count == 4 && first.ends_with("_size")) {
    length.array = first.substr(0, first.size() - 5);
  } else if (count == 6 && body[value.first + 2] == "size") {
    length.array = first;
  } else if (count != 1 || length.number == 0) {
    return std::nullopt;
  }
  return length;
}

bool any_function(std::span<const Inventory> sources, const auto& is_wanted) {
  return std::ranges::any_of(sources, [&](const Inventory& source) {
    return std::ranges::any_of(source.functions, is_wanted);
  });
}

}  // namespace

bool is_device_pointer(const Function& function, const std::string& name,
                       std::span<const Inventory> sources) {
  return PointerTracer(sources).reaches_device(function, name);
}

std::optional<AssignedLength> length_assigned_to(const Function& function,
                                                 const std::string& output, std::size_t axis) {
  const cxx::Tokens& body = function.body;
  const std::string index = std::to_string(axis);
  const std::string sizes = output + "_size";
  std::vector<std::optional<AssignedLength>> lengths;
  for (std::size_t at = 0; at < body.code.size(); ++at) {
    if (body.has(at, {"[", index, "]", "="}) &&
        (body[at - 1] == sizes || body.has(at - 3, {output, "->", "size"}))) {
      lengths.push_back(length_in(body, {at + 4, body.search({";"}, at)}));
    } else if (body.has(at, {output, ".", "set_size", "("})) {
      const std::vector<cxx::Span> given = body.items_of(body.inside(at + 3));
      // A MEX folder passes two pointers first.
      const std::size_t position = axis + (body[at + 4] == "&" ? 2 : 0);
      if (position < given.size()) lengths.push_back(length_in(body, given[position]));
    }
  }
  const bool agree = std::ranges::adjacent_find(lengths, std::not_equal_to<>()) == lengths.end();
  return agree && !lengths.empty() ? lengths[0] : std::nullopt;
}

bool appends_atomically(std::span<const Inventory> sources) {
  return any_function(sources, [](const Function& function) {
    const cxx::Tokens& body = function.body;
    for (std::size_t at = 0; function.is_kernel && at < body.code.size(); ++at) {
      if (body[at] == "=" && body[at + 1].text.ends_with("atomicAdd")) return true;
    }
    return false;
  });
}

std::vector<std::string> libraries_called_in(std::span<const Inventory> sources) {
  std::vector<std::string> called;
  for (const std::string library : {"cublas", "cufft", "cusolver"}) {
    const auto calls_it = [&](const Function& function) {
      return std::ranges::any_of(function.body.code, [&](const cxx::Token& token) {
        return token.text.starts_with(library);
      });
    };
    if (any_function(sources, calls_it)) called.push_back(library);
  }
  return called;
}

}  // namespace sil::init
