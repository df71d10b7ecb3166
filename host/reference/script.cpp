#include "host/reference/script.h"

#include <sstream>

namespace sil::reference {

std::vector<std::filesystem::path> Script::files_used() {
  std::vector<std::filesystem::path> files;
  std::istringstream lines(ask("files"));
  for (std::string line; std::getline(lines, line);) files.emplace_back(line);
  return files;
}

std::vector<std::filesystem::path> files_used_by(Script script) try {
  const std::scoped_lock turn(script.interpreter->turn());
  if (!script.interpreter->is_running()) return {};
  return script.files_used();
} catch (const Interpreter::Failure&) {
  return {};
}

}  // namespace sil::reference
