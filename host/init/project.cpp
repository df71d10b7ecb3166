#include "host/init/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <set>

#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "common/os/system.h"
#include "host/code/kind.h"
#include "host/code/project_build.h"
#include "host/init/references.h"
#include "host/support/input_error.h"

namespace sil::init {
namespace {
namespace fs = std::filesystem;
using Files = std::vector<fs::path>;

constexpr std::uintmax_t kLargestSource = 16 << 20;
constexpr std::size_t kMostEntries = 200'000;

bool is_foreign_folder(const fs::path& folder) {
  std::string name = boost::to_lower_copy(folder.filename().string());
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  return cxx::Token{name}.is({"thirdparty", "3rdparty", "external", "externals", "extern", "vendor",
                              "deps", "submodules", "nodemodules", "sitepackages"});
}

bool is_build_folder(const fs::path& folder) {
  const std::string name = folder.filename();
  std::error_code ignored;
  return name.starts_with('.') || name == "build" || name.starts_with("build-") ||
         name == "CMakeFiles" || fs::exists(folder / "CMakeCache.txt", ignored);
}

// In order. Other people's code may hold headers, but nothing to test.
Files files_below(const fs::path& root, bool enters_foreign) {
  Files files;
  std::error_code error;
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                         error);
  for (std::size_t seen = 0; !error && entry != end(entry) && seen < kMostEntries;
       entry.increment(error), ++seen) {
    std::error_code ignored;
    if (entry->is_regular_file(ignored)) {
      files.push_back(entry->path());
    } else if (is_build_folder(entry->path()) ||
               (!enters_foreign && is_foreign_folder(entry->path()))) {
      entry.disable_recursion_pending();
    }
  }
  std::ranges::sort(files);
  return files;
}

// The top of its repository. Without one, the highest of a few folders that look like a project's.
fs::path root_of(const fs::path& start) {
  fs::path root = start;
  int levels = 0;
  for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
    const auto has = [&](const char* name) {
      std::error_code ignored;
      return fs::exists(folder / name, ignored);
    };
    if (has(".git")) return folder;
    if (++levels <= 6 &&
        std::ranges::any_of(
            std::array{"CMakeLists.txt", "Makefile", "README.md", "LICENSE", "setup.py"}, has))
      root = folder;
  }
  return root;
}

// A project's file of the same name must not take the place of such a header.
bool is_system_header(const std::string& name) {
  std::error_code ignored;
  return name.find('.') == std::string::npos || name.starts_with("..") ||
         fs::exists("/usr/include/" + name, ignored) || name.starts_with("thrust/") ||
         name.starts_with("cub/") || name.starts_with("cuda_runtime") ||
         name.starts_with("cuda_fp") ||
         cxx::Token{name}.is({"cuda.h", "cuda_bf16.h", "float.h", "stddef.h", "stdarg.h", "omp.h",
                              "mma.h", "vector_types.h", "cooperative_groups.h"});
}

source::Preprocessed attempt(const fs::path& source, const Files& folders,
                             const suite::Additions& additions) {
  if (fs::file_size(source) > kLargestSource)
    throw InputError(
        fmt::format("{}: a source may have at most {} MiB", source.string(), kLargestSource >> 20));
  if (os::read_file(source).find('\0') != std::string::npos)
    throw InputError(source.string() +
                     ": this is not text in UTF-8 or ASCII, so no compiler can read it");
  source::Unit unit{source, folders};
  for (const auto& [name, value] : additions.defines)
    unit.arguments.push_back(fmt::format("-D{}={}", name, value));
  return source::preprocess(unit);
}

void require_clean(const fs::path& source, const source::Preprocessed& code) {
  if (code.complaint.empty()) return;
  throw InputError(fmt::format("{} can't be preprocessed; -I and -D may help:\n{}", source.string(),
                               code.complaint));
}

void add_settings_of_build(const fs::path& source, suite::Additions& additions) try {
  suite::Test test{.sources = {source}};
  code::rules().follow_build(additions.compile_commands, test);
  additions.include.insert(additions.include.end(), test.include.begin(), test.include.end());
  for (const std::string& macro : test.macros) {
    const std::size_t sign = macro.find('=');
    additions.defines.try_emplace(macro.substr(0, sign), macro.substr(sign + 1));
  }
} catch (const suite::Mistake& mistake) {
  throw InputError(mistake.what());
}

class ProjectReader {
 public:
  explicit ProjectReader(const suite::Additions& additions) : additions_(additions) {}

  Project run(const Files& paths) && {
    for (const fs::path& given : paths) {
      if (!fs::exists(given))
        throw InputError(given.string() + ": there is no such file or folder");
      const fs::path path = fs::absolute(given).lexically_normal();
      if (fs::is_directory(path)) {
        read_folder(given, path.has_filename() ? path : path.parent_path());
      } else if (fs::is_regular_file(path) && (is_compiled(path) || is_header(path))) {
        index_headers(root_of(path.parent_path()));
        read(path, true);
      } else {
        throw InputError(given.string() + ": this is no .cu, .cpp or .c file, and no header");
      }
    }
    read_neighbours();
    return std::move(project_);
  }

 private:
  // A file beside a source may hold its reference, or include it and launch its kernels.
  void read_neighbours() {
    std::map<fs::path, std::vector<std::string>> names;
    for (const ProjectSource& source : project_.sources)
      names[source.file.parent_path()].push_back(source.file.filename().string() + '"');
    for (const auto& [folder, endings] : names) {
      for (const fs::path& file : os::entries_of(folder)) {
        if (!is_compiled(file) || read_.contains(file)) continue;
        const std::string text = file.extension() == ".cu" ? text_of(file) : "";
        const auto is_named = [&](const std::string& ending) {
          return text.find(ending) != std::string::npos;
        };
        if (is_named_as_reference(file.stem()) || std::ranges::any_of(endings, is_named))
          try_to_read(file, false);
      }
    }
  }

  // Empty if it can't be read.
  static std::string text_of(const fs::path& file) {
    try {
      return fs::file_size(file) > kLargestSource ? "" : os::read_file(file);
    } catch (const std::system_error&) {
      return "";
    }
  }

  void read_folder(const fs::path& given, const fs::path& folder) {
    index_headers(root_of(folder));
    Files files = files_below(folder, false);
    std::erase_if(files,
                  [](const fs::path& file) { return !is_compiled(file) && !is_header(file); });
    if (files.empty())
      throw InputError(given.string() +
                       ": this folder holds no .cu, .cpp or .c file, and no header");
    // A header is read by itself only if no source has brought its kernels in.
    std::ranges::stable_partition(files, is_compiled);
    for (const fs::path& file : files) {
      if (file.extension() == ".cu" || (!included_.contains(file) && may_use_gpu(file)))
        try_to_read(file, true);
    }
  }

  static bool may_use_gpu(const fs::path& file) {
    const std::string text = text_of(file);
    const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
    return has("__global__") || has("<<<") || (!is_header(file) && (has("cublas") || has("cufft")));
  }

  void index_headers(const fs::path& root) {
    if (!roots_.insert(root).second) return;
    for (const fs::path& file : files_below(root, true)) headers_.emplace(file.filename(), file);
  }

  // The folder from which `name` is found, of those nearest to the source. Empty if there is none.
  [[nodiscard]] fs::path folder_with(const std::string& name, const fs::path& source) const {
    fs::path best;
    std::ptrdiff_t most_shared = -1;
    const auto [first, last] = headers_.equal_range(fs::path(name).filename());
    for (auto each = first; each != last && !is_system_header(name); ++each) {
      const std::string& file = each->second.native();
      const std::ptrdiff_t shared = code::shared_parts_of(source, each->second);
      if (!file.ends_with("/" + name) || shared <= most_shared) continue;
      best = file.substr(0, file.size() - name.size() - 1);
      most_shared = shared;
    }
    return best;
  }

  void read(const fs::path& file, bool is_wanted) {
    if (!read_.insert(file).second) return;
    ProjectSource source{file, {}, {}, is_wanted};
    // Without it, a kernel that tests its architecture would seem empty.
    suite::Additions additions = additions_;
    if (is_cuda(file)) additions.defines.try_emplace("__CUDA_ARCH__", "800");
    if (!additions.compile_commands.empty()) add_settings_of_build(file, additions);
    source::Preprocessed code;
    // The headers of a folder that is added may ask for more.
    for (int round = 0, added = 1; round < 8 && added > 0; ++round) {
      Files folders = additions.include;
      folders.insert(folders.end(), source.include.begin(), source.include.end());
      code = attempt(file, folders, additions);
      added = 0;
      for (const std::string& name : code.foreign_headers) {
        const fs::path folder = folder_with(name, file);
        if (folder.empty() || std::ranges::count(source.include, folder) > 0) continue;
        source.include.push_back(folder);
        ++added;
      }
    }
    require_clean(file, code);
    source.inventory = inventory_of(code.text);
    for (const Function& function : source.inventory.functions)
      included_.insert(fs::path(function.file).lexically_normal());
    project_.sources.push_back(std::move(source));
  }

  void try_to_read(const fs::path& file, bool is_wanted) {
    try {
      if (fs::is_regular_file(file)) read(file, is_wanted);
    } catch (const InputError& error) {
      // One line, with the preprocessor's first error.
      std::string text = error.what();
      const std::size_t end = text.find('\n');
      const std::size_t cause = std::min(text.find("error: ", end), text.size());
      if (end != std::string::npos)
        text = text.substr(0, end) + " " + text.substr(cause, text.find('\n', cause) - cause);
      if (is_wanted) project_.left_out.push_back(text);
    } catch (const std::system_error& error) {
      if (is_wanted) project_.left_out.push_back(file.string() + ": " + error.what());
    }
  }

  const suite::Additions& additions_;
  Project project_;
  std::set<fs::path> roots_;
  // Every file of those, by its name.
  std::multimap<fs::path, fs::path> headers_;
  std::set<fs::path> read_;
  std::set<fs::path> included_;
};

}  // namespace

Project project_at(const Files& paths, const suite::Additions& additions) {
  return ProjectReader(additions).run(paths);
}

fs::path compile_commands_near(const fs::path& path) {
  const fs::path root = root_of(fs::absolute(path / "").lexically_normal().parent_path());
  for (const fs::path& folder : {root, root / "build"}) {
    std::error_code ignored;
    if (fs::is_regular_file(folder / "compile_commands.json", ignored)) return folder;
  }
  return {};
}

source::Preprocessed preprocessed(const fs::path& source, const Files& folders,
                                  const suite::Additions& additions) {
  source::Preprocessed code = attempt(source, folders, additions);
  require_clean(source, code);
  return code;
}

}  // namespace sil::init
