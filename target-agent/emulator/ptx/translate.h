#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/ptx/module.h"

// Turns PTX into C++ that calls the worker's hooks.
//
// Each register becomes a variable, each label a label, and each instruction a statement. An
// instruction that is not covered becomes a refusal, so it matters only if a thread reaches it.
namespace sil::emulator::translation {

struct Input {
  // Messages and findings name it where the PTX has no lines of its own.
  std::string file;
  ptx::Module module;
};

struct Options {
  bool has_default_stream_per_thread = false;
  // False for `-fmad=false`.
  bool may_fuse = true;
  // Otherwise plain loads and stores call no hook.
  bool is_checked = true;
  // A debugger is to see each statement at its source line.
  bool has_source_lines = false;
  // Of each thread, by a kernel's linker name.
  std::map<std::string, unsigned> registers;
  // Findings prefer a line in such a file to one in a header that was inlined there. May be empty.
  std::function<bool(const std::string& file)> is_users_file;
  // Only for coverage. It numbers a line whose runs are to be counted, or gives nothing. It is
  // asked once for each basic block that has the line.
  std::function<std::optional<unsigned>(const std::string& file, unsigned line)> add_counter;
};

// The PTX is wrong. what() starts with the file and the line.
struct BadPtx : std::runtime_error {
  using runtime_error::runtime_error;
};

// Links the inputs into one unit of C++17. It defines `silpil_ptx::program`, in which the n-th
// input is module n. Throws BadPtx.
std::string translate(std::vector<Input> inputs, const Options& options);

// As a literal of C++.
std::string literal_of(std::string_view text);

}  // namespace sil::emulator::translation
