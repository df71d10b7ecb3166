#include "target-agent/emulator/schedule/forks.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <deque>

#include "common/os/descriptor.h"

namespace sil::emulator {
namespace {

// It sends its answer's length, and then the answer. Its exit status tells nothing, since the
// user's code may have a handler that reaps it.
class Fork {
 public:
  explicit Fork(const std::function<std::optional<std::string>()>& answer) {
    auto [from, to] = os::make_pipe();
    const pid_t parent = ::getpid();
    id_ = ::fork();
    if (id_ < 0) os::throw_errno("cannot start a process");
    if (id_ == 0) serve(parent, to.get(), answer);
    pipe_ = std::move(from);
  }
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;
  ~Fork() {
    if (::waitpid(id_, nullptr, WNOHANG) != 0) return;
    ::kill(id_, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
  }

  [[nodiscard]] int descriptor() const { return pipe_.get(); }

  bool receive(std::string& answer) const {
    std::size_t bytes = 0;
    if (!os::read_exactly(pipe_.get(), &bytes, sizeof bytes)) return false;
    answer.resize(bytes);
    return os::read_exactly(pipe_.get(), answer.data(), bytes);
  }

 private:
  [[noreturn]] static void serve(pid_t parent, int pipe,
                                 const std::function<std::optional<std::string>()>& answer) try {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(1);
    if (const std::optional<std::string> text = answer()) {
      const std::size_t bytes = text->size();
      os::write_all(pipe, std::string(reinterpret_cast<const char*>(&bytes), sizeof bytes) + *text);
    }
    ::_exit(0);
  } catch (...) {
    ::_exit(1);
  }

  pid_t id_;
  os::Descriptor pipe_;
};

}  // namespace

std::optional<std::vector<std::string>> ask_forks(
    unsigned count, const std::function<std::optional<std::string>(unsigned)>& answer) {
  std::deque<Fork> forks;
  std::vector<pollfd> awaited;
  awaited.reserve(count);
  for (unsigned number = 0; number < count; ++number)
    awaited.push_back({forks.emplace_back([&] { return answer(number); }).descriptor(), POLLIN, 0});
  std::vector<std::string> answers(count);
  while (std::ranges::any_of(awaited, [](const pollfd& each) { return each.fd >= 0; })) {
    if (TEMP_FAILURE_RETRY(::poll(awaited.data(), count, -1)) < 0)
      os::throw_errno("cannot wait for a process");
    for (unsigned number = 0; number < count; ++number) {
      if (awaited[number].revents == 0) continue;
      if (!forks[number].receive(answers[number])) return std::nullopt;
      awaited[number].fd = -1;
    }
  }
  return answers;
}

}  // namespace sil::emulator
