#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace sil::code {

// What one entry of a compile_commands.json means for any target. Its paths are absolute.
struct CompileCommand {
  std::filesystem::path file;
  // Without the system's and the toolkit's own.
  std::vector<std::filesystem::path> include;
  // "NAME=VALUE".
  std::vector<std::string> macros;
  // As nvcc spells them, each as one word. Only those that change what code means are kept.
  std::vector<std::string> flags;
};

// `place` is the file or its folder. Throws suite::Mistake and std::system_error.
std::shared_ptr<const std::vector<CompileCommand>> read_compile_commands(
    const std::filesystem::path& place);

}  // namespace sil::code
