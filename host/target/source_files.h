#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace sil::target {

struct Include {
  std::string name;
  bool quoted = false;
  bool operator==(const Include&) const = default;
};

// Every #include of a text, under whatever condition.
std::vector<Include> includes_of(std::string_view text);

// Whether it has an `#include MACRO`.
bool has_computed_include(std::string_view text);

// The files that such a line may mean: what `#define NAME "file"` and `#define NAME <file>` name.
std::vector<Include> files_defined_in(std::string_view text);

// 2 if the text seems to define a function of this name, 1 if it only mentions it, else 0.
int mention_of(std::string_view text, std::string_view function);

// The user's sources and headers, each read once. Thread-safe. Throws std::system_error.
class SourceFiles {
 public:
  using Paths = std::vector<std::filesystem::path>;

  // `roots` and every file that they may include from their own folders or from `folders`, each
  // with its digest. `defines` are "NAME=VALUE", and may name files too.
  std::map<std::filesystem::path, std::string> closure(
      const Paths& roots, const Paths& folders, const std::vector<std::string>& defines = {});

  // The index of the source that most likely defines `function`, itself or in a header.
  std::size_t home_of(const std::string& function, const Paths& sources, const Paths& folders);

 private:
  struct File {
    std::string text;
    std::string digest;
    std::vector<Include> includes;
    bool has_computed_include = false;
  };
  const File& file(const std::filesystem::path& path);

  std::mutex mutex_;
  std::map<std::filesystem::path, File> files_;
};

}  // namespace sil::target
