#pragma once

#include <chrono>
#include <filesystem>
#include <initializer_list>

#include "host/suite/document.h"

// Paths, names and times as several keys have them. A mistake is MistakeAt.
namespace sil::suite {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words);

// Such as "1..4096".
bool is_range(const Node& node);

// Absolute and normalised.
std::filesystem::path resolved(const std::filesystem::path& folder,
                               const std::filesystem::path& path);
bool is_file(const std::filesystem::path& path);
// `what` is "file" or "folder".
[[noreturn]] void fail_missing(const Node& node, std::string_view what, std::string_view name);

// `name` without the spaces around it, if it is a C++ function's.
std::string function_in(const Node& node, std::string_view name);

// From `least` to 24 hours.
std::chrono::duration<double> duration_in(const Node& node, std::chrono::microseconds least);

// A qualified name, with template arguments. Nothing else may be pasted into generated code.
bool is_cpp_name(std::string_view name);

}  // namespace sil::suite
