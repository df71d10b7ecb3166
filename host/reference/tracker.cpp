#include "host/reference/tracker.h"

namespace sil::reference {

Tracker::Tracker(const suite::Test& test)
    : test_(test), in_workers_({test.folder}, os::Observation::Programs::compiled) {}

std::shared_ptr<Interpreter> Tracker::interpreter_for(suite::Purpose purpose) {
  std::shared_ptr<Interpreter>& interpreter = interpreters_[purpose];
  if (!interpreter) {
    interpreter =
        Interpreter::for_function(test_.helpers.at(purpose), purpose == suite::Purpose::plant);
  }
  return interpreter;
}

std::optional<os::Dependencies> Tracker::so_far() {
  in_workers_.add(log_.take());
  os::Dependencies all = files_;
  all.add(in_workers_.users());
  // Workers start their relative paths at our own folder, so a run from another finds other files.
  const std::filesystem::path here = std::filesystem::current_path();
  const auto may_be_relative = [&](const auto& entry) { return os::is_within(entry.first, here); };
  if (std::ranges::any_of(in_workers_.users().states(), may_be_relative))
    all.add("/proc/self/cwd/.", std::string(os::Dependencies::kLink) + here.string());
  for (const auto& [purpose, interpreter] : interpreters_) {
    const std::optional<os::Dependencies> opened = interpreter->files_opened();
    if (!opened) return std::nullopt;
    all.add(*opened);
  }
  return all;
}

}  // namespace sil::reference
