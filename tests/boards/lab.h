#pragma once

#include <list>
#include <optional>

#include "tests/boards/link.h"
#include "tests/boards/sshd.h"
#include "tests/project/project.h"

namespace sil::testing {

using Variables = std::map<std::string, std::string>;

#define SIL_NEEDS_SSHD() SIL_NEEDS(std::filesystem::exists(Sshd::kProgram), "openssh-server")

// A project with boards around it. Each board has board/ as its home folder.
class Lab : public Project {
 protected:
  Lab();

  // Starts `sil-agent ARGUMENTS` after `prefix`, and returns the address that it listens on.
  std::string start_agent(const Words& arguments, const Variables& variables = {},
                          const Words& prefix = {});
  void start_sshd();
  // `keys` are lines of TOML.
  void add_board(const std::string& name, const std::string& keys);

  // The board `name`, behind link_. `way` is "ssh" or "tcp" for its CPU target, or "gpu".
  void set_up_board(const std::string& way, const Variables& variables = {},
                    const std::string& name = "lab");

  [[nodiscard]] Ran pil(Words arguments = {}) const;
  [[nodiscard]] os::Finished call(const std::string& program, const Words& arguments) const;

  // Copies the programs and what they need to this folder of the project.
  void copy_installation(const std::string& folder) const;

  // run_kernel.py. Nothing if no Python has grpcio.
  [[nodiscard]] std::optional<os::Command> python_client(const Words& arguments) const;

  // It is not waited for. Its output is in `name`.log.
  [[nodiscard]] std::unique_ptr<os::Process> start(const std::string& program,
                                                   const Words& arguments,
                                                   const std::string& name = "results") const;
  // `pil run` that is not waited for. Its output is in `name`.log, and its results in `name`.json.
  [[nodiscard]] std::unique_ptr<os::Process> start_pil(Words arguments = {},
                                                       const std::string& name = "results") const;
  // Fails the test if it takes longer than `limit`.
  Ran finish(os::Process& started, std::chrono::seconds limit = std::chrono::seconds(120),
             const std::string& name = "results") const;

  // The processes of the boards whose programs start with `name`.
  [[nodiscard]] std::vector<int> on_board(const std::string& name) const;

  // A suite of k.cu's `scale`, with these lines under [tests].
  void write_scale_suite(const std::string& tests = "scale = { kernel = 'scale' }") const;

  // A suite of three correct tests: `before`, `held` and `after`. Each call adds the first letter
  // of its test to the file `calls`, and `held` does not return while the file `gate` exists.
  void write_gated_suite() const;
  [[nodiscard]] std::string calls() const;
  // Starts pil, and waits until `held` is running.
  [[nodiscard]] std::unique_ptr<os::Process> start_held(const Words& arguments = {}) const;

  std::list<os::Process> agents_;
  std::optional<Sshd> sshd_;
  std::optional<Link> link_;
  int board_port_ = 0;

 private:
  std::string boards_;
};

// Runs once through ssh, and once against a standing agent.
class OnEachWay : public Lab, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;
};

#define SIL_ON_WAYS(Fixture, ...)                                       \
  INSTANTIATE_TEST_SUITE_P(On, Fixture, ::testing::Values(__VA_ARGS__), \
                           [](const auto& way) { return way.param; })

// A line of boards.toml.
std::string environment_key(const Variables& variables);

// In KiB, from /proc: "VmHWM".
std::size_t memory_of(int process, const std::string& field);

}  // namespace sil::testing
