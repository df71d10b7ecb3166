#include "host/cli/library_call.h"

#include <fmt/core.h>

#include "host/library/exchange.h"
#include "host/suite/declaration.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace {
namespace exchange = silpil::exchange;

suite::Role role_from(exchange::Role role) {
  switch (role) {
    case exchange::Role::value: return suite::Role::value;
    case exchange::Role::in: return suite::Role::in;
    case exchange::Role::out: return suite::Role::out;
    case exchange::Role::inout: return suite::Role::inout;
    case exchange::Role::scratch: return suite::Role::scratch;
    case exchange::Role::result: return suite::Role::result;
    case exchange::Role::stream: return suite::Role::stream;
  }
  throw InputError("--call: an argument has an unknown role");
}

data::Array array_from(exchange::Array sent, bool has_shape) {
  const ElementType type = suite::parse_declaration(sent.type + " x", {}).declared.type;
  return {type.scalar, type.lanes == 2, has_shape ? Shape{sent.size} : Shape(),
          std::move(sent.bytes)};
}

suite::Node keys_from(const std::map<std::string, std::string>& keys) {
  std::string text;
  for (const auto& [key, value] : keys) text += fmt::format("{} = {}\n", key, value);
  try {
    return suite::parse_document(text);
  } catch (const suite::MistakeAt& mistake) {
    throw InputError(fmt::format("what was given to set() is {}\n{}", mistake.what(), text));
  }
}

}  // namespace

session::Call read_call(const std::filesystem::path& folder) try {
  auto request = exchange::read<exchange::Request>(folder / exchange::kRequestFile);
  session::Call call{.sources = request.sources,
                     .is_kernel = request.is_kernel,
                     .function = request.function,
                     .grid = request.grid,
                     .block = request.block,
                     .reference = request.reference,
                     .keys = keys_from(request.keys)};
  for (exchange::Argument& sent : request.arguments) {
    const suite::Role role = role_from(sent.role);
    call.arguments.push_back({sent.name, role,
                              role == suite::Role::stream
                                  ? data::Array()
                                  : array_from(std::move(sent.array), suite::is_array(role))});
  }
  for (auto& [name, sent] : request.expected)
    call.expected[name] = array_from(std::move(sent), true);
  return call;
} catch (const nlohmann::json::exception& error) {
  throw InputError(fmt::format("--call: the library is of another release: {}", error.what()));
}

void answer_call(const std::filesystem::path& folder,
                 std::map<std::string, session::Outputs> of_tests) {
  if (of_tests.empty()) return;
  exchange::Outputs outputs;
  for (auto& [name, array] : of_tests.begin()->second) outputs[name] = std::move(array.bytes);
  exchange::write(folder / exchange::kOutputsFile, outputs);
}

}  // namespace sil::cli
