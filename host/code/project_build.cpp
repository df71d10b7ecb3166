#include "host/code/project_build.h"

#include <algorithm>
#include <cctype>

#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "host/code/compile_commands.h"
#include "host/code/compiler_flags.h"
#include "host/code/linking.h"
#include "host/suite/values.h"

namespace sil::code {
namespace {
namespace fs = std::filesystem;

// What is there already stays, and so do the suite's own settings.
void add_new_settings(const std::vector<std::string>& more, std::vector<std::string>& known) {
  const auto name_of = [](const std::string& setting) {
    const std::size_t first = std::min(setting.find_first_not_of('-'), setting.size());
    const bool may_repeat = setting.starts_with("--pre-include") || setting.starts_with("-X");
    return setting.substr(first, may_repeat ? std::string::npos : setting.find('=') - first);
  };
  for (const std::string& each : more) {
    if (std::ranges::count(known, name_of(each), name_of) == 0) known.push_back(each);
  }
}

class BuildFollower {
 public:
  BuildFollower(const std::vector<CompileCommand>& commands, suite::Test& test)
      : commands_(commands), test_(test) {}

  void run() {
    std::vector<fs::path> own = test_.sources;
    std::erase_if(own, [](const fs::path& each) { return !is_compiled(each) && !is_header(each); });
    if (own.empty()) return;
    home_ = own[0];
    const bool is_program = test_.origin == suite::Test::Origin::program;
    for (const fs::path& source : own) {
      if (const CompileCommand* command = command_for(source, source == home_)) adopt(*command);
    }
    for (const fs::path& source : own) read(source, is_program);
    needs_.reach(test_.function + " " + test_.init + " " + test_.terminate);
    while (const CompileCommand* next = next_to_link()) {
      test_.sources.push_back(next->file);
      adopt(*next);
      read(next->file, false);
    }
    for (const std::string& word : needs_.reached()) {
      const std::string_view library = library_with(word);
      if (!library.empty() && std::ranges::count(test_.libraries, library) == 0)
        test_.libraries.emplace_back(library);
    }
  }

 private:
  // A header, or a file that is not built, goes by the nearest that is.
  [[nodiscard]] const CompileCommand* command_for(const fs::path& source, bool may_borrow) const {
    const auto closeness = [&](const CompileCommand& each) {
      return std::tuple(is_same_file(each.file, source), each.file.stem() == source.stem(),
                        is_cuda(each.file) == is_cuda(source), shared_parts_of(each.file, source));
    };
    const auto best = std::ranges::max_element(commands_, {}, closeness);
    return best != commands_.end() && (may_borrow || is_same_file(best->file, source)) ? &*best
                                                                                       : nullptr;
  }

  static bool is_same_file(const fs::path& a, const fs::path& b) {
    std::error_code missing;
    return a.filename() == b.filename() && fs::equivalent(a, b, missing);
  }

  void adopt(const CompileCommand& command) {
    for (const fs::path& folder : command.include) {
      if (std::ranges::count(test_.include, folder) == 0) test_.include.push_back(folder);
    }
    // The last on a command line counts.
    add_new_settings({command.macros.rbegin(), command.macros.rend()}, test_.macros);
    add_new_settings(command.flags, test_.flags);
  }

  void read(const fs::path& source, bool is_root) {
    const CompilerFlags flags = sort_flags(test_.flags);
    Build build{.include_folders = test_.include, .defines = test_.macros, .flags = test_.flags};
    build.include_folders.insert(build.include_folders.end(), flags.folders.begin(),
                                 flags.folders.end());
    needs_.add_source(source::preprocess(unit_of(build, source)).text, source.string(), is_root);
  }

  // Several programs of a project may define one name, so the nearest file is taken.
  const CompileCommand* next_to_link() {
    for (const LinkedName& wanted : needs_.missing()) {
      if (!sought_.insert(wanted).second) continue;
      const CompileCommand* best = nullptr;
      for (const CompileCommand& each : commands_) {
        if (best != nullptr &&
            shared_parts_of(each.file, home_) <= shared_parts_of(best->file, home_))
          continue;
        if (defines(each.file, wanted)) best = &each;
      }
      const auto is_best = [&](const fs::path& source) { return is_same_file(source, best->file); };
      if (best != nullptr && std::ranges::none_of(test_.sources, is_best)) return best;
    }
    return nullptr;
  }

  bool defines(const fs::path& file, const LinkedName& wanted) {
    const auto [known, is_new] = files_.try_emplace(file);
    auto& [text, names] = known->second;
    // A generated source may not have been made yet.
    if (is_new && suite::is_file(file)) text = os::read_file(file);
    if (text.find(wanted.name) == std::string::npos) return false;
    if (!names) names = defined_in(text);
    return names->contains(wanted);
  }

  const std::vector<CompileCommand>& commands_;
  suite::Test& test_;
  fs::path home_;
  LinkNeeds needs_;
  std::set<LinkedName> sought_;
  std::map<fs::path, std::pair<std::string, std::optional<std::set<LinkedName>>>> files_;
};

}  // namespace

std::ptrdiff_t shared_parts_of(const fs::path& a, const fs::path& b) {
  return std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
}

void follow_compile_commands(const fs::path& place, suite::Test& test) {
  const auto commands = read_compile_commands(place);
  BuildFollower(*commands, test).run();
}

std::string_view library_with(std::string_view function) {
  for (const std::string_view library :
       {"cublasLt", "cublas", "cufft", "cusolver", "cusparse", "curand", "cudnn"}) {
    if (function.starts_with(library) && function.size() > library.size() &&
        std::isupper(static_cast<unsigned char>(function[library.size()])) != 0 &&
        !function.starts_with("curandState") && !function.ends_with("_t") &&
        !function.ends_with("Complex"))
      return library;
  }
  return {};
}

}  // namespace sil::code
