#include "host/session/site.h"

#include <fmt/core.h>

#include "host/board/connect.h"
#include "host/session/gpus.h"

namespace sil::session {

std::string Site::name() const {
  return board_ ? board_->name : gpu_ ? fmt::format("{}{}", kGpuName, *gpu_) : "";
}

examine::Agents Site::connect(Listener& listener, std::function<bool()> is_cancelled) {
  const auto forget = [](std::function<bool()>* asked) { *asked = nullptr; };
  const std::unique_ptr<std::function<bool()>, decltype(forget)> asking(&is_cancelled_, forget);
  is_cancelled_ = std::move(is_cancelled);
  const auto answers = [](const std::unique_ptr<target::AgentClient>& agent) {
    if (agent) agent->resume();
    return agent && agent->answers();
  };
  if (!answers(local_) || (board_ && !answers(remote_))) start_agents(listener);
  target::AgentClient& agent = board_ ? *remote_ : *local_;
  agent.on_waiting([&listener](unsigned ahead) { listener.waiting(ahead); });
  return {agent, *local_};
}

void Site::start_agents(Listener& listener) {
  remote_.reset();
  local_.reset();
  const Device device = board_ ? Device::cpu : target_.device;
  const std::optional<unsigned> gpu = gpu_ || device == Device::cpu ? gpu_ : allotted_gpu();
  local_ = target::AgentClient::start_private(
      name_of(device), target_.lends_input,
      gpu ? environment_for(*gpu) : std::map<std::string, std::string>());
  if (!board_) return;
  remote_ = board::connect(*board_, *local_,
                           {[&](const std::string& text) { listener.noted(text); },
                            [this] { return is_cancelled_ ? is_cancelled_() : is_abandoned_; }});
}

}  // namespace sil::session
