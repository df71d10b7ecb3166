#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "common/os/files.h"

// What the library and `sil run --call FOLDER` hand each other, as two files of CBOR in that
// folder. Users link the library, so this must need nothing that their programs may have another
// version of, such as Protobuf. Both sides are of the same release.
namespace silpil::exchange {

constexpr const char* kRequestFile = "request";
// It is written only if the call has passed.
constexpr const char* kOutputsFile = "outputs";

// Flat.
struct Array {
  // As C++ spells it: "float", "cuComplex".
  std::string type;
  std::uint64_t size = 0;
  std::string bytes;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Array, type, size, bytes)

enum class Role { value, in, out, inout, scratch, result, stream };

struct Argument {
  std::string name;
  Role role = Role::value;
  Array array;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Argument, name, role, array)

// The fields are those of session::Call.
struct Request {
  std::vector<std::string> sources;
  bool is_kernel = true;
  std::string function;
  std::vector<std::uint64_t> grid;
  std::vector<std::uint64_t> block;
  std::vector<Argument> arguments;
  std::string reference;
  std::map<std::string, Array> expected;
  // What the user gave to Function::set(), whose values are TOML.
  std::map<std::string, std::string> keys;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, sources, is_kernel, function, grid, block, arguments,
                                   reference, expected, keys)

// The bytes of each output, by its name.
using Outputs = std::map<std::string, std::string>;

template <class Message>
void write(const std::filesystem::path& file, const Message& message) {
  std::string bytes;
  nlohmann::json::to_cbor(message, bytes);
  sil::os::write_file(file, bytes);
}

template <class Message>
Message read(const std::filesystem::path& file) {
  return nlohmann::json::from_cbor(sil::os::read_file(file)).get<Message>();
}

}  // namespace silpil::exchange
