#include "host/code/compile_commands.h"

#include <fmt/core.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <mutex>
#include <nlohmann/json.hpp>

#include "common/base/file_kinds.h"
#include "common/base/shell_word.h"
#include "common/os/files.h"
#include "host/suite/values.h"

namespace sil::code {
namespace {
namespace fs = std::filesystem;
using suite::is_among;
using Commands = std::vector<CompileCommand>;

constexpr int kDeepestOptionsFile = 8;

// The compilers bring these, and the toolkit's headers would hide those of the CPU target.
bool is_folder_of_compiler(const fs::path& folder) {
  return folder == "/usr/include" || fs::exists(folder / "cuda_runtime.h") ||
         fs::exists(folder / "../cuda_runtime.h");
}

class CommandReader {
 public:
  CommandReader(const fs::path& folder, const std::string& file)
      : folder_(folder), command_{suite::resolved(folder, file)} {}

  CompileCommand read(const std::vector<std::string>& words) && {
    take_all(words, 0);
    return std::move(command_);
  }

 private:
  void take_all(const std::vector<std::string>& words, int depth) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      const auto value_of = [&](std::initializer_list<std::string_view> options) {
        std::optional<std::string> value;
        for (const std::string_view option : options) {
          if (value || !words[at].starts_with(option)) continue;
          const std::string rest = words[at].substr(option.size());
          if (rest.empty() && at + 1 < words.size()) value = words[++at];
          if (rest.starts_with('=') ||
              (!rest.empty() && (option.size() <= 2 || option == "-isystem")))
            value = rest.substr(rest.starts_with('=') ? 1 : 0);
        }
        return value;
      };
      if (const auto file = value_of({"@", "--options-file", "-optf"})) {
        if (depth < kDeepestOptionsFile)
          take_all(shell_words(os::read_file(folder_ / *file)), depth + 1);
      } else if (const auto list = value_of(
                     {"-I", "-isystem", "-iquote", "--include-path", "--system-include"})) {
        add_folders(*list);
      } else if (const auto macro = value_of({"-D", "--define-macro"})) {
        command_.macros.push_back(macro->find('=') == std::string::npos ? *macro + "=1" : *macro);
      } else if (const auto name = value_of({"-U", "--undefine-macro"})) {
        std::erase_if(command_.macros,
                      [&](const auto& each) { return each.starts_with(*name + "="); });
      } else if (const auto header = value_of({"-include", "--pre-include"})) {
        const bool is_here = fs::exists(folder_ / *header);
        command_.flags.push_back("--pre-include=" +
                                 (is_here ? suite::resolved(folder_, *header).string() : *header));
      } else if (const auto standard = value_of({"-std", "--std"})) {
        // Older code builds as C++17, which our own headers can count on.
        if (is_among(*standard, {"c++20", "gnu++20", "c++2a", "gnu++2a"}))
          command_.flags.emplace_back("-std=c++20");
      } else if (const auto for_host = value_of({"-Xcompiler", "--compiler-options"})) {
        if (for_host->find("-fopenmp") != std::string::npos) take_switch("-fopenmp");
      } else {
        for (const char* option :
             {"ftz", "prec-div", "prec-sqrt", "fmad", "maxrregcount", "default-stream"}) {
          const std::string spelled = fmt::format("--{}", option);
          if (const auto value = value_of({spelled, std::string_view(spelled).substr(1)}))
            command_.flags.push_back(fmt::format("{}={}", spelled, *value));
        }
        take_switch(words[at]);
      }
    }
  }

  void take_switch(std::string_view word) {
    if (word == "-fopenmp") command_.flags.emplace_back("-Xcompiler=-fopenmp");
    const std::string_view name = word.substr(std::min(word.find_first_not_of('-'), word.size()));
    if (word.starts_with('-') && is_among(name, {"use_fast_math", "expt-relaxed-constexpr",
                                                 "extended-lambda", "expt-extended-lambda"}))
      command_.flags.push_back(fmt::format("--{}", name));
  }

  void add_folders(const std::string& list) {
    std::vector<std::string> names = {list};
    // nvcc takes several, with commas.
    if (!fs::is_directory(folder_ / list)) boost::split(names, list, boost::is_any_of(","));
    for (const std::string& name : names) {
      const fs::path folder = suite::resolved(folder_, name);
      if (fs::is_directory(folder) && !is_folder_of_compiler(folder))
        command_.include.push_back(folder);
    }
  }

  fs::path folder_;
  CompileCommand command_;
};

Commands commands_in(const std::string& text, const fs::path& file) try {
  Commands commands;
  for (const nlohmann::json& entry :
       nlohmann::json::parse(text).get<std::vector<nlohmann::json>>()) {
    const std::string source = entry.at("file");
    if (!is_compiled(source)) continue;
    const fs::path folder =
        suite::resolved(file.parent_path(), entry.at("directory").get<std::string>());
    commands.push_back(CommandReader(folder, source)
                           .read(entry.contains("arguments")
                                     ? entry["arguments"].get<std::vector<std::string>>()
                                     : shell_words(entry.at("command").get<std::string>())));
  }
  return commands;
} catch (const nlohmann::json::exception& error) {
  throw suite::Mistake(
      fmt::format("{} is no list of compile commands: {}", file.string(), error.what()));
}

}  // namespace

std::shared_ptr<const Commands> read_compile_commands(const fs::path& place) {
  const fs::path file = fs::is_directory(place) ? place / "compile_commands.json" : place;
  if (!suite::is_file(file)) {
    throw suite::Mistake(fmt::format(
        "there is no {}; CMake writes it if CMAKE_EXPORT_COMPILE_COMMANDS is ON", file.string()));
  }
  // Each test of a suite asks for the same, and a project's list may be long.
  static std::mutex mutex;
  static std::pair<fs::path, std::string> last_read;
  static std::shared_ptr<const Commands> last;
  std::pair read(file, os::read_file(file));
  const std::scoped_lock lock(mutex);
  if (read != last_read) last = std::make_shared<const Commands>(commands_in(read.second, file));
  last_read = std::move(read);
  return last;
}

}  // namespace sil::code
