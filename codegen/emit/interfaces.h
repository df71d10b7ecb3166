#pragma once

#include "codegen/ir/entry.h"

// The ways into a generated function. Those that are definitions follow its source.
namespace sil::codegen::emit {

// The functions that silpil's worker calls: for each step, and after each run. The second calls the
// user's `terminate`, if that is not empty.
inline constexpr const char* kHarnessFunction = "silpil_generated_entry";
inline constexpr const char* kHarnessTerminate = "silpil_generated_terminate";
std::string harness_definitions(const ir::Entry& entry, const std::string& terminate);

// `name` starts the name of each C function.
std::string c_header(const ir::Entry& entry, const std::string& name);
std::string c_definitions(const ir::Entry& entry, const std::string& name);
std::string mex_gateway(const ir::Entry& entry, const std::string& name);

// `libraries` are "cublas" and the like.
std::string cmake_lists(const std::string& name, const std::vector<std::string>& libraries,
                        bool has_mex);

}  // namespace sil::codegen::emit
