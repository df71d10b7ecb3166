#pragma once

#include <deque>
#include <stop_token>

#include "host/session/outcome.h"
#include "host/session/selection.h"
#include "host/session/site.h"

namespace sil::session {

// Runs tests on one target or pool, and returns their results.
//
// Running a test takes more than a scheduler: a target must be chosen, its agents started or
// deployed, a baseline read, earlier results taken over, and all of it stopped on request. A
// session does that for every front end, so that the command line, the GoogleTest library and
// mutation testing get the same verdicts. It prints nothing, reads no terminal and handles no
// signal. Agents are slow to start, so it keeps them from one run to the next, and replaces those
// that were lost.
//
//   Session session({.device = Device::cpu});
//   const Options options{.seed = 7};
//   const Outcome outcome = session.run(tests_at({"kernels/saxpy"}, options), options);
//
// selection.h plans the tests of suites, and call.h one whose code and arrays are given in memory.
// Use a Run in place of run() to resume earlier results, or to read results while it goes on.
//
// Caveats:
// - run() does not throw for a lost target, or for a bug of ours. A result with no failed test may
//   thus be no success: look at `complete` and `problem` too.
// - It does one thing at a time. Sessions are independent, and may work at the same time.
// - It finds sil-agent beside the program that it is part of.
// - The process must ignore SIGPIPE, or the end of an interpreter may end it too.
class Session {
 public:
  // Starts nothing yet. Throws InputError for a board or a pool that boards.toml lacks.
  explicit Session(Target target);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // `stop` ends it early, without the tests that have not finished. Throws InputError for a
  // baseline that can't be used.
  Outcome run(const Tests& tests, const Options& options, Listener* listener = nullptr,
              const std::stop_token& stop = {});

  // For work that is no run, such as recording. A pool lends the agents of its first member.
  // `stop` ends their calls. Throws target::TargetLost and InputError.
  void lend_agents(const std::function<void(const examine::Agents&)>& work,
                   Listener* listener = nullptr, const std::stop_token& stop = {});

  // Has workers and the compiler of drafts made ready, so that the next run starts sooner. What
  // goes wrong is left for that run to report.
  void warm_up();

  // Ends the agents now. A later run starts new ones.
  void disconnect() { sites_.clear(); }

  // Empty for this machine.
  [[nodiscard]] std::string board_name() const { return board_ ? board_->name : ""; }
  // The names of its boards, if it is a pool.
  [[nodiscard]] std::vector<std::string> pool() const {
    return board_ ? board_->pool : std::vector<std::string>();
  }

 private:
  friend class Run;

  // Those that share each run. Throws InputError and target::TargetLost.
  std::deque<Site>& sites();

  const Target target_;
  const std::optional<board::Board> board_;
  std::deque<Site> sites_;
};

}  // namespace sil::session
