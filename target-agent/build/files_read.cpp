#include "target-agent/build/files_read.h"

#include "common/os/files.h"
#include "common/os/make_rule.h"
#include "common/os/observation.h"
#include "common/os/system.h"

namespace sil::build {
namespace {
namespace fs = std::filesystem;
using Entry = os::FileLog::Entry;
using Kind = os::FileEvent::Kind;

constexpr std::int64_t kHour = 3'600'000'000'000;

os::Dependencies all_of(const os::Observation& observation) {
  os::Dependencies all = observation.installed();
  all.add(observation.users());
  return all;
}

}  // namespace

FilesRead::FilesRead(fs::path folder)
    : folder_(std::move(folder)),
      started_nanoseconds_(os::as_read_now(folder_).version.nanoseconds) {}

// A precompiled header also lists a file in the folder of the build that made it.
bool FilesRead::is_scratch(const std::string& file) const {
  return os::is_within(file, folder_.parent_path());
}

std::vector<Entry> FilesRead::entries_in(const fs::path& rule) const {
  std::vector<Entry> entries;
  for (const std::string& name : os::prerequisites_of(os::read_file(rule))) {
    Entry entry = os::as_read_now(fs::absolute(name));
    // nvcc lists the names in #line as files, and misspells odd ones, which the log has right.
    if (entry.kind == Kind::missing) continue;
    // A file from the future was not edited: a board without a battery wakes up in the past.
    const std::int64_t age = entry.version.nanoseconds - started_nanoseconds_;
    if (age >= 0 && age < kHour) entry.version = {};
    entries.push_back(std::move(entry));
  }
  return entries;
}

os::Dependencies FilesRead::listed_in(const fs::path& rule) const {
  std::vector<Entry> entries = entries_in(rule);
  std::erase_if(entries, [&](const Entry& entry) { return is_scratch(entry.path); });
  os::Observation observation({}, os::Observation::Programs::build_tools);
  observation.add(entries);
  return all_of(observation);
}

FilesRead::Account FilesRead::account(const SourceTree& tree,
                                      const std::function<std::string(std::string)>& real_name) {
  std::vector<Entry> entries = log_.take();
  Account account{.is_whole = !entries.empty()};
  // gcc asks for a precompiled form of every header.
  std::erase_if(entries, [](const Entry& entry) {
    return entry.path.ends_with(".gch") || entry.kind == Kind::listed || entry.kind == Kind::found;
  });
  // The log knows which version was opened. A list may have the file by another name.
  std::set<std::uint64_t> opened;
  for (const Entry& entry : entries) opened.insert(entry.version.inode);
  for (const fs::path& rule : os::entries_of(folder_)) {
    if (rule.extension() != ".d") continue;
    for (Entry& listed : entries_in(rule)) {
      if (!opened.contains(os::as_read_now(listed.path).version.inode))
        entries.push_back(std::move(listed));
    }
  }

  std::vector<Entry> of_machine;
  for (Entry& entry : entries) {
    entry.path = real_name(entry.path);
    if (const auto client_path = tree.client_path_of_copy(entry.path)) {
      account.for_client.add(*client_path, os::Dependencies::kAbsent);
    } else if (!is_scratch(entry.path)) {
      of_machine.push_back(std::move(entry));
    }
  }
  os::Observation observation(tree.homes(), os::Observation::Programs::build_tools);
  observation.add(of_machine);
  account.for_cache = all_of(observation);
  if (tree.is_copy()) return account;
  account.for_client = observation.users();
  account.for_client.add(tree.as_requested());
  account.for_cache.add(account.for_client);
  return account;
}

}  // namespace sil::build
