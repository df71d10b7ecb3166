#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/sil/run.pb.h"
#include "target-agent/emulator/toolchain/edits.h"

namespace sil::emulator {

// What the client calls a file. Empty unless it is one of the user's.
using ClientPathOf = std::function<std::string(const std::string&)>;

// Deeper brackets and statements are left as they are, so that no text can exhaust the stack.
constexpr unsigned kDeepestNesting = 200;

// A preprocessed unit whose device code is to get probes, and the table that describes those. All
// that it is given must outlive it.
class DeviceCode {
 public:
  DeviceCode(std::string_view preprocessed, const ClientPathOf& client_path_of,
             v1::BranchTable& of_build)
      : text(preprocessed, cxx::Signs::joined), table(of_build), client_path_of_(client_path_of) {}

  // The __global__ and __device__ functions in the user's files, each from the start of its
  // parameters up to its closing brace. Those within another are left out.
  std::vector<cxx::Span> functions();

  // Its index in the table. Nothing if the token is not in a file of the user's.
  std::optional<unsigned> file_of(std::size_t at);

  EditedText text;
  v1::BranchTable& table;

 private:
  const ClientPathOf& client_path_of_;
  std::map<std::string, std::optional<unsigned>> files_;
};

}  // namespace sil::emulator
