#include "host/session/program.h"

#include <filesystem>

#include "common/os/files.h"

namespace sil::session {
namespace {

data::Array one_int(std::int32_t value) {
  data::Array array{.scalar = Scalar::i32};
  array.bytes.assign(reinterpret_cast<const char*>(&value), sizeof value);
  return array;
}

}  // namespace

Call call_of(const Program& program, const std::string& folder) {
  const std::string name = std::filesystem::path(program.sources.at(0)).stem();
  // As program/call_main.cpp reads it.
  data::Array line{.scalar = Scalar::u8};
  line.bytes = folder + '\0' + "./" + name + '\0';
  for (const std::string& argument : program.arguments) line.bytes += argument + '\0';
  line.shape = {line.bytes.size()};

  Call call{
      .name = name.empty() ? "program" : name,
      .sources = program.sources,
      .is_kernel = false,
      .function = "silpil_call_main",
      .arguments = {{"bytes", suite::Role::value, one_int(static_cast<int>(line.bytes.size()))},
                    {"command_line", suite::Role::in, line},
                    {"exit_status", suite::Role::result, {.scalar = Scalar::i32}}},
      .expected = {{"exit_status", one_int(0)}}};
  call.origin = suite::Test::Origin::program;
  call.sources.push_back(os::installation_root() / "share/silpil/program/call_main.cpp");
  call.keys.children = {list_node("flags", program.flags),
                        list_node("libraries", program.libraries),
                        text_node("timeout", program.timeout)};
  return call;
}

}  // namespace sil::session
