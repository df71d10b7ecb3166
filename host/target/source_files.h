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

// The user's sources and headers, each read once. Thread-safe. Throws std::system_error.
class SourceFiles {
 public:
  using Paths = std::vector<std::filesystem::path>;

  // `roots` and every file that they may include from their own folders or from `folders`, each
  // with its digest. `defines` are "NAME=VALUE", and may name files too.
  std::map<std::filesystem::path, std::string> closure(
      const Paths& roots, const Paths& folders, const std::vector<std::string>& defines = {});

  // The index of the source that most likely defines `name`, itself or in a header.
  std::size_t home_of(const std::string& name, bool is_variable, const Paths& sources,
                      const Paths& folders);

  // The user's files that `source` itself includes, in order.
  Paths headers_of(const std::filesystem::path& source, const Paths& folders);

  const std::string& text_of(const std::filesystem::path& path) { return file(path).text; }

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
