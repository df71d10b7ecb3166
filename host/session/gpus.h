#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

// This machine's GPUs, numbered from 0 as CUDA shows them to this process. Throws InputError.
namespace sil::session {

// With its number, this names a GPU in results.
constexpr std::string_view kGpuName = "GPU ";

// `whose` names where the text came from.
unsigned gpu_number(std::string_view text, std::string_view whose);

// The one that CTest has set aside for this test, if any.
std::optional<unsigned> allotted_gpu();

// What makes a child see that GPU alone.
std::map<std::string, std::string> environment_for(unsigned gpu);

}  // namespace sil::session
