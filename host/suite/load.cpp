#include "host/suite/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <set>

#include "host/suite/read.h"
#include "host/support/input_error.h"

namespace sil::suite {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestFile = 4 << 20;

std::vector<fs::path> suites_at(const fs::path& path) {
  if (!fs::exists(path)) throw InputError(path.string() + ": there is no such file or folder");
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied);
  for (; entry != fs::recursive_directory_iterator(); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_named_as_suite(entry->path()) && !entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) {
    throw InputError(path.string() + ": this folder holds no sil.toml or *.sil.toml");
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string contents_of(const fs::path& file, const std::string& name) {
  if (!fs::is_regular_file(file)) throw InputError(name + ": this is not a regular file");
  if (fs::file_size(file) > kLargestFile) {
    throw InputError(fmt::format("{}: a suite may have at most {} MiB", name, kLargestFile >> 20));
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw InputError(fmt::format("{}: {}", name, std::strerror(errno)));
  return {std::istreambuf_iterator<char>(stream), {}};
}

}  // namespace

bool is_named_as_suite(const fs::path& file) {
  const std::string name = file.filename();
  return name == "sil.toml" || name.ends_with(".sil.toml");
}

std::vector<Test> load(const std::vector<fs::path>& paths, const CodeRules& rules,
                       const Additions& additions) {
  std::vector<Test> tests;
  std::set<fs::path> seen;
  try {
    for (const fs::path& path : paths) {
      for (const fs::path& file : suites_at(path)) {
        // A suite that is linked into two folders tests the files of each.
        const fs::path folder = fs::canonical(fs::absolute(file).parent_path());
        if (!seen.insert(folder / file.filename()).second) continue;
        const std::string name = file.lexically_normal();
        for (Test& test : read_suite(contents_of(file, name), name, folder, rules, additions)) {
          tests.push_back(std::move(test));
        }
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("{}: {}", error.path1().string(), error.code().message()));
  }
  return tests;
}

}  // namespace sil::suite
