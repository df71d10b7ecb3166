#include "host/runner/tracker.h"

namespace sil::runner {

Tracker::Tracker(const suite::Test& test) : test_(test), in_workers_({test.folder}) {}

std::shared_ptr<reference::Interpreter> Tracker::interpreter_for(suite::Purpose purpose) {
  std::shared_ptr<reference::Interpreter>& interpreter = interpreters_[purpose];
  if (!interpreter) {
    interpreter = reference::Interpreter::for_function(test_.helpers.at(purpose),
                                                       purpose == suite::Purpose::plant);
  }
  return interpreter;
}

std::optional<os::Dependencies> Tracker::so_far() {
  in_workers_.add(log_.take());
  os::Dependencies all = files_;
  all.add(in_workers_.users());
  for (const auto& [purpose, interpreter] : interpreters_) {
    const std::optional<os::Dependencies> opened = interpreter->files_opened();
    if (!opened) return std::nullopt;
    all.add(*opened);
  }
  return all;
}

}  // namespace sil::runner
