#include "host/target/source_files.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "host/target/prototype.h"
#include "proto/data/digest.h"
#include "proto/data/file_kinds.h"
#include "target-agent/os/files.h"
#include "target-agent/os/linker_names.h"

namespace sil::target {
namespace {
namespace fs = std::filesystem;

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// Takes `word`, after any blanks, from the start of `text`.
bool take(std::string_view& text, std::string_view word) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

// What follows `#word` on each line that has it.
std::vector<std::string_view> directives_in(std::string_view text, std::string_view word) {
  std::vector<std::string_view> found;
  take(text, "\xEF\xBB\xBF");
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (take(line, "#") && take(line, word)) found.push_back(line);
  }
  return found;
}

std::optional<Include> file_named_by(std::string_view rest) {
  const bool quoted = take(rest, "\"");
  if (!quoted && !take(rest, "<")) return std::nullopt;
  const std::size_t end = rest.find(quoted ? '"' : '>');
  if (end == std::string_view::npos) return std::nullopt;
  return Include{std::string(rest.substr(0, end)), quoted};
}

std::optional<fs::path> resolve(const Include& include, const fs::path& includer,
                                SourceFiles::Paths folders) {
  if (include.quoted) folders.insert(folders.begin(), includer.parent_path());
  for (const fs::path& folder : folders) {
    fs::path candidate = (folder / include.name).lexically_normal();
    if (std::error_code unreadable; fs::is_regular_file(candidate, unreadable)) return candidate;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Include> includes_of(std::string_view text) {
  std::vector<Include> found;
  for (const std::string_view rest : directives_in(text, "include")) {
    if (auto include = file_named_by(rest)) found.push_back(*std::move(include));
  }
  return found;
}

bool has_computed_include(std::string_view text) {
  return directives_in(text, "include").size() > includes_of(text).size();
}

std::vector<Include> files_defined_in(std::string_view text) {
  std::vector<Include> found;
  for (std::string_view rest : directives_in(text, "define")) {
    take(rest, "");
    while (!rest.empty() && is_name_character(rest.front())) rest.remove_prefix(1);
    if (auto include = file_named_by(rest)) found.push_back(*std::move(include));
  }
  return found;
}

const SourceFiles::File& SourceFiles::file(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  File read{.text = os::read_file(path)};
  read.digest = digest_of(read.text);
  if (!is_prebuilt(path)) {
    read.includes = includes_of(read.text);
    read.has_computed_include = has_computed_include(read.text);
  }
  return files_[path] = std::move(read);
}

std::map<fs::path, std::string> SourceFiles::closure(const Paths& roots, const Paths& folders,
                                                     const std::vector<std::string>& defines) {
  std::map<fs::path, std::string> found;
  Paths unread = roots;
  const auto follow = [&](const std::vector<Include>& includes, const fs::path& includer) {
    for (const Include& include : includes) {
      const std::optional<fs::path> path = resolve(include, includer, folders);
      if (path && !found.contains(*path)) unread.push_back(*path);
    }
  };
  Paths computing;
  while (!unread.empty()) {
    const fs::path path = unread.back();
    unread.pop_back();
    if (found.emplace(path, file(path).digest).second) {
      follow(file(path).includes, path);
      if (file(path).has_computed_include) computing.push_back(path);
    }
    if (!unread.empty()) continue;
    for (const fs::path& includer : computing) {
      for (const auto& known : found) follow(files_defined_in(file(known.first).text), includer);
      for (const std::string& define : defines) {
        if (auto named = file_named_by(define.substr(define.find('=') + 1)))
          follow({*named}, includer);
      }
    }
  }
  return found;
}

std::size_t SourceFiles::home_of(const std::string& name, bool is_variable, const Paths& sources,
                                 const Paths& folders) {
  if (sources.size() == 1) return 0;
  const auto mention = is_variable ? mention_of_variable : mention_of;
  // A library that has it beats a source that only declares or calls it.
  std::vector<int> scores;
  for (const fs::path& source : sources) {
    const std::string& text = file(source).text;
    if (is_prebuilt(source)) {
      scores.push_back(os::cpp_functions_in(text, name).empty() && !os::has_c_name(text, name) ? 0
                                                                                               : 5);
      continue;
    }
    int score = 4 * mention(text, name);
    for (const auto& entry : closure({source}, folders)) {
      score = std::max(score, 4 * mention(file(entry.first).text, name) - 2);
    }
    scores.push_back(score);
  }
  return std::max_element(scores.begin(), scores.end()) - scores.begin();
}

SourceFiles::Paths SourceFiles::headers_of(const fs::path& source, const Paths& folders) {
  Paths headers;
  for (const Include& include : file(source).includes) {
    if (auto path = resolve(include, source, folders)) headers.push_back(*std::move(path));
  }
  return headers;
}

}  // namespace sil::target
