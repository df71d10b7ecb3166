#pragma once

#include <filesystem>

// The kinds of source.
namespace sil {

inline bool is_header(const std::filesystem::path& source) {
  const std::filesystem::path extension = source.extension();
  return extension == ".cuh" || extension == ".h" || extension == ".hpp";
}

// A C, C++ or CUDA file that is no header.
inline bool is_compiled(const std::filesystem::path& source) {
  const std::filesystem::path extension = source.extension();
  return extension == ".cu" || extension == ".cpp" || extension == ".cc" || extension == ".cxx" ||
         extension == ".c";
}

// A header that is named as a source may hold kernels.
inline bool is_cuda(const std::filesystem::path& source) {
  return source.extension() == ".cu" || is_header(source);
}

inline bool is_matlab(const std::filesystem::path& source) { return source.extension() == ".m"; }

inline bool is_device_image(const std::filesystem::path& source) {
  const std::filesystem::path extension = source.extension();
  return extension == ".ptx" || extension == ".cubin" || extension == ".fatbin";
}

// "libfoo.so", "libfoo.so.1.2".
inline bool is_shared_library(const std::filesystem::path& source) {
  const std::string name = source.filename();
  return name.substr(0, name.find_last_not_of(".0123456789") + 1).ends_with(".so");
}

inline bool is_library(const std::filesystem::path& source) {
  return source.extension() == ".a" || is_shared_library(source);
}

inline bool is_prebuilt(const std::filesystem::path& source) {
  return is_device_image(source) || is_library(source);
}

}  // namespace sil
