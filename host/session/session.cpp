#include "host/session/session.h"

#include "host/board/boards_file.h"
#include "host/session/gpus.h"
#include "host/session/run.h"
#include "host/target/errors.h"
#include "host/target/machine.h"

namespace sil::session {
namespace {

// One to use, and one for when a fault has spent that.
constexpr unsigned kIdleWorkers = 2;

Listener& or_nobody(Listener* listener) {
  static Listener nobody;
  return listener != nullptr ? *listener : nobody;
}

std::optional<board::Board> board_of(const Target& target) {
  if (!target.board) return std::nullopt;
  board::Board board = board::find_board(*target.board);
  // A mistake in a pool shows now, before any target has started.
  board::members_of(board);
  return board;
}

std::set<unsigned> gpus_of(const Target& target) {
  std::set<unsigned> gpus = target.gpus;
  if (target.uses_all_gpus) {
    const auto agent = target::AgentClient::start_private(name_of(target.device));
    const unsigned count = target::machine_of(*agent, 0).visible_gpus;
    for (unsigned gpu = 0; gpu < count; ++gpu) gpus.insert(gpu);
  }
  // So does a number that CUDA_VISIBLE_DEVICES lacks.
  for (const unsigned gpu : gpus) environment_for(gpu);
  return gpus;
}

}  // namespace

Session::Session(Target target) : target_(std::move(target)), board_(board_of(target_)) {}

std::deque<Site>& Session::sites() {
  if (!sites_.empty()) return sites_;
  if (board_) {
    for (board::Board& member : board::members_of(*board_))
      sites_.emplace_back(target_, std::move(member), std::nullopt);
    return sites_;
  }
  for (const unsigned gpu : gpus_of(target_)) sites_.emplace_back(target_, std::nullopt, gpu);
  if (sites_.empty()) sites_.emplace_back(target_, std::nullopt, std::nullopt);
  return sites_;
}

Outcome Session::run(const Tests& tests, const Options& options, Listener* listener,
                     const std::stop_token& stop) {
  Run run(*this, tests, options, or_nobody(listener));
  const std::stop_callback stopping(stop, [&] { run.stop(); });
  return run.execute();
}

void Session::lend_agents(const std::function<void(const examine::Agents&)>& work,
                          Listener* listener, const std::stop_token& stop) {
  const examine::Agents agents =
      sites().front().connect(or_nobody(listener), [&] { return stop.stop_requested(); });
  const std::stop_callback stopping(stop, [&] {
    agents.target.cancel_all();
    agents.references.cancel_all();
  });
  work(agents);
}

void Session::warm_up() try {
  lend_agents(
      [](const examine::Agents& agents) { target::machine_of(agents.target, kIdleWorkers, true); });
} catch (const target::TargetLost&) {
  disconnect();
}

}  // namespace sil::session
