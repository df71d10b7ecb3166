#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace sil::emulator::translation {

// What g++ needs for so many bytes of translated C++, but for its files. `headers` is the folder of
// our CUDA headers.
std::vector<std::string> compiler_arguments(std::size_t bytes,
                                            const std::filesystem::path& headers);

// Those among them that depend on this machine's processor.
std::vector<std::string> processor_arguments();

}  // namespace sil::emulator::translation
