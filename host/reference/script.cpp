#include "host/reference/script.h"

#include <fmt/core.h>

namespace sil::reference {

std::string Script::ask(const std::string& command, const std::string& rest,
                        std::chrono::milliseconds limit) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::chrono::seconds next = 15s;
  const auto meanwhile = [&] {
    if (tell && std::chrono::steady_clock::now() - start >= next) {
      tell(fmt::format("{}: its {} has run for {} s, and may take {} s.", test.name,
                       key_of(purpose), next.count(),
                       std::chrono::ceil<std::chrono::seconds>(limit).count()));
      next += std::min<std::chrono::seconds>(next, 1min);
    }
    return cancelled();
  };
  return interpreter->ask(
      command + '\n' + function.file.filename().string() + '\n' + function.function + '\n' + rest,
      limit, meanwhile);
}

}  // namespace sil::reference
