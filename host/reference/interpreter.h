#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "host/suite/test.h"
#include "target-agent/os/descriptor.h"
#include "target-agent/os/files.h"
#include "target-agent/os/process.h"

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

  // The functions in that folder get new ones from now on, which read their files again.
  static void forget_those_of(const std::filesystem::path& folder);

  Interpreter(suite::HostFunction::Language language, std::filesystem::path folder)
      : language_(language), folder_(std::move(folder)) {}

  // To be held from a request to the last one that relies on what it left behind.
  std::mutex& turn() { return turn_; }

  [[nodiscard]] bool is_running() const { return running_ != nullptr; }

  // Throws Failure, and target::TargetLost once `cancelled` says so.
  std::string ask(std::string_view request, std::chrono::milliseconds limit,
                  const std::function<bool()>& cancelled);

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
};

}  // namespace sil::reference
