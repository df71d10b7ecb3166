#pragma once

#include <map>
#include <memory>
#include <optional>

#include "common/os/observation.h"
#include "host/reference/interpreter.h"
#include "host/target/run.h"

namespace sil::reference {

// Gathers, while one test runs, the user's files that its verdict depends on: what its builds read,
// and what its code and its helpers open. --resume, --watch and recordings all go by that record.
// The test must outlive it.
class Tracker {
 public:
  explicit Tracker(const suite::Test& test);

  void add(const os::Dependencies& files) { files_.add(files); }

  // Has the worker log what the code opens. The agent must be a private one.
  void follow(target::Open& open) const { open.file_log = log_.path(); }

  // The one to run this helper in. Tests share it, and one may use what another has loaded, so all
  // that it has opened counts.
  std::shared_ptr<Interpreter> interpreter_for(suite::Purpose purpose);

  // Nothing if an interpreter could not be observed.
  [[nodiscard]] std::optional<os::Dependencies> so_far();

 private:
  const suite::Test& test_;
  os::Dependencies files_;
  os::FileLog log_;
  os::Observation in_workers_;
  std::map<suite::Purpose, std::shared_ptr<Interpreter>> interpreters_;
};

}  // namespace sil::reference
