#include "common/os/memo.h"

#include "common/base/digest.h"
#include "common/os/files.h"

// A file has the digest of all that follows it, each path and its state, an empty path, and the
// result. All but the last end with a NUL.
namespace sil::os {
namespace {
namespace fs = std::filesystem;

std::string_view take_field(std::string_view& rest) {
  const std::string_view field = rest.substr(0, rest.find('\0'));
  rest.remove_prefix(std::min(field.size() + 1, rest.size()));
  return field;
}

}  // namespace

std::optional<Memo::Entry> Memo::find(const std::string& key) const try {
  const std::string bytes = read_file(folder_ / key);
  std::string_view rest = bytes;
  if (const std::string_view digest = take_field(rest); digest != digest_of(rest)) return {};
  Entry entry;
  for (std::string path; !(path = take_field(rest)).empty();)
    entry.dependencies.add(path, take_field(rest));
  if (!entry.dependencies.is_current()) return {};
  entry.result = rest;
  // The cache drops what was used longest ago.
  std::error_code read_only;
  fs::last_write_time(folder_ / key, fs::file_time_type::clock::now(), read_only);
  return entry;
} catch (const std::system_error&) {
  return {};
}

void Memo::keep(const std::string& key, const Entry& entry) const {
  std::string body;
  for (const auto& [path, state] : entry.dependencies.states())
    body.append(path).append(1, '\0').append(state).append(1, '\0');
  body.append(1, '\0').append(entry.result);
  write_file(folder_ / key, digest_of(body) + '\0' + body);
}

}  // namespace sil::os
