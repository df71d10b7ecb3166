#include "host/code/compiler_flags.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "common/os/installed_files.h"

namespace sil::code {
namespace {
namespace fs = std::filesystem;

struct Option {
  std::string_view name;
  std::string_view long_name;
};

constexpr Option kOptions[] = {{"-I", "--include-path"},
                               {"-isystem", "--system-include"},
                               {"-include", "--pre-include"},
                               {"-D", "--define-macro"},
                               {"-U", "--undefine-macro"}};

struct Use {
  std::string_view name;
  std::vector<std::string> values;
  std::size_t words = 1;
};

// The name is empty for any other flag.
Use use_at(const std::vector<std::string>& flags, std::size_t at) {
  for (const Option& option : kOptions) {
    for (const std::string_view spelling : {option.name, option.long_name}) {
      if (!flags[at].starts_with(spelling)) continue;
      Use use{option.name};
      std::string list = flags[at].substr(spelling.size());
      if (list.starts_with('=')) list.erase(0, 1);
      if (flags[at] == spelling && at + 1 < flags.size()) list = flags[at + use.words++];
      boost::split(use.values, list, boost::is_any_of(","));
      std::erase(use.values, "");
      return use;
    }
  }
  return {};
}

}  // namespace

CompilerFlags sort_flags(const std::vector<std::string>& flags) {
  CompilerFlags sorted;
  for (std::size_t at = 0; at < flags.size();) {
    const Use use = use_at(flags, at);
    for (const std::string& value : use.values) {
      if (use.name == "-I") {
        sorted.folders.emplace_back(value);
      } else if (use.name == "-isystem") {
        if (!os::InstalledFiles({}).has(value)) sorted.system_folders.emplace_back(value);
      } else {
        sorted.for_preprocessor.insert(sorted.for_preprocessor.end(),
                                       {std::string(use.name), value});
      }
    }
    for (const std::size_t end = at + use.words; at < end; ++at) {
      if (use.name != "-I") sorted.without_folders.push_back(flags[at]);
    }
  }
  return sorted;
}

source::Unit unit_of(const Build& build, const fs::path& source, std::vector<std::string> macros) {
  const CompilerFlags flags = sort_flags(build.flags);
  source::Unit unit{source, build.include_folders, std::move(macros)};
  unit.folders.insert(unit.folders.end(), flags.system_folders.begin(), flags.system_folders.end());
  unit.arguments.insert(unit.arguments.end(), flags.for_preprocessor.begin(),
                        flags.for_preprocessor.end());
  for (const std::string& define : build.defines) unit.arguments.push_back("-D" + define);
  return unit;
}

}  // namespace sil::code
