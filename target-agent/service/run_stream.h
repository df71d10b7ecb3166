#pragma once

#include <functional>
#include <optional>
#include <stdexcept>

#include "common/os/shared_arena.h"
#include "proto/sil/agent.pb.h"
#include "target-agent/service/turn.h"
#include "target-agent/supervise/case_runner.h"

namespace sil::service {

// A request is past a stated limit.
struct TooLarge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The agent's side of one Run call, after `open`. A request that breaks the protocol is
// std::invalid_argument, and one past the limits TooLarge.
class RunStream {
 public:
  // Each returns false once the client has gone or finished.
  using Read = std::function<bool(v1::RunRequest&)>;
  using Write = std::function<bool(const v1::RunResponse&)>;

  struct Surroundings {
    Read read;
    Write write;
    // Its result is held while cases run.
    std::function<Turn()> take_turn;
    // Asked after each batch.
    std::function<std::optional<v1::Conditions>()> conditions;
    // With a meter: does the work of a batch, and returns the conditions that it met.
    std::function<std::vector<v1::Conditions>(const std::function<void()>&)> conditions_during;
    // For arrays that travel in the stream.
    std::uint64_t case_bytes = 0;
    // Fills the bytes, which must be as many as the blob's.
    std::function<void(const std::string& digest, std::span<std::byte>)> read_blob;
  };

  RunStream(supervise::CaseRunner& session, Surroundings around)
      : session_(session), around_(std::move(around)) {}

  // Without a memory path in `load`, arrays travel in the stream.
  void serve(v1::Load load);

  // The most memory that such arrays took at once. The worker holds on to it.
  [[nodiscard]] std::size_t staged_bytes() const { return staged_bytes_; }

 private:
  using Block = os::SharedArena::Block;
  using Arrays = std::vector<std::span<std::byte>>;

  void check(const v1::Case& request) const;
  Block& allocate(std::vector<Block>& owner, std::size_t bytes);
  // Gives each input and output a place. Returns the inputs that are to come, and each run's
  // outputs.
  Arrays place_inputs(v1::Batch& batch);
  std::vector<Arrays> place_outputs(v1::Batch& batch);
  void receive(const Arrays& inputs) const;
  v1::RunResponse run(const v1::Batch& batch, Turn turn);
  void run_cases(const v1::Batch& batch, v1::Results& results);
  v1::RunResponse run_paced(v1::Batch& batch);
  void send_outputs(const v1::Batch& batch, const v1::Results& results,
                    const std::vector<Arrays>& outputs) const;

  supervise::CaseRunner& session_;
  Surroundings around_;
  v1::Loaded loaded_;
  bool is_kernel_ = false;
  bool has_meter_ = false;
  std::optional<os::SharedArena> arena_;
  // The batch's IN arrays, which the next may use again, and its other arrays.
  std::vector<Block> read_only_;
  std::vector<Block> written_;
  std::size_t staged_bytes_ = 0;
};

}  // namespace sil::service
