#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include <atomic>
#include "common/os/descriptor.h"
#include "common/os/files.h"
#include "common/os/observation.h"
#include "common/os/process.h"
#include "host/suite/test.h"

namespace sil::reference {

// A long-lived Python or Octave that runs a script of servers/, which describes what they say to
// each other. One that has crashed or hung is started again for the next request.
class Interpreter {
 public:
  // What went wrong with a request, as the rest of a sentence about the user's function.
  struct Failure : std::runtime_error {
    Failure(FindingKind of_kind, const std::string& message, bool raised = false)
        : std::runtime_error(message), kind(of_kind), was_raised(raised) {}

    FindingKind kind;
    // The function raised an error, and the interpreter is well.
    bool was_raised;
  };

  // The one that all of this process share for the functions in that folder. Plants have another,
  // since they hold theirs while they wait for the target.
  static std::shared_ptr<Interpreter> for_function(const suite::HostFunction& function,
                                                   bool is_plant);

  // Those that have opened a file which has since changed are not shared any more.
  static void forget_outdated();

  Interpreter(suite::HostFunction::Language language, std::filesystem::path folder);

  // To be held from a request to the last one that relies on what it left behind.
  std::mutex& turn() { return turn_; }

  [[nodiscard]] bool is_running() const { return running_ != nullptr; }

  // Throws Failure, and target::TargetLost once `cancelled` says so.
  std::string ask(std::string_view request, std::chrono::milliseconds limit,
                  const std::function<bool()>& cancelled);

  // The user's files that it has opened or looked for, for whichever test. Nothing if it has run,
  // but could not be observed. These two need no turn.
  std::optional<os::Dependencies> files_opened();
  // After the command "reset", which has it open them again.
  void forget_files();

 private:
  struct Running;

  void start();
  // Nothing if it has ended.
  std::optional<std::string> exchange(std::string_view request, std::chrono::milliseconds limit,
                                      const std::function<bool()>& cancelled);
  std::string take_printed();

  suite::HostFunction::Language language_;
  std::filesystem::path folder_;
  std::mutex turn_;
  std::shared_ptr<Running> running_;
  std::atomic<bool> has_answered_ = false;

  std::mutex observing_;  // Guards what follows.
  os::FileLog log_;
  os::Observation observation_;
  bool is_observed_ = false;
};

}  // namespace sil::reference
