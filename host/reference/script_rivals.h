#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace sil::reference {

// A recording must outlive the unrelated scripts that come and go beside its reference. This picks
// the ones that an interpreter could take for a module or a function that the used scripts name.
class ScriptRivals {
 public:
  // Of these files, only scripts count. Throws std::system_error.
  explicit ScriptRivals(const std::vector<std::filesystem::path>& used);

  // `pattern` is "FOLDER/*.py" or "FOLDER/*.m". Their paths start at that folder.
  [[nodiscard]] std::set<std::string> matching(const std::filesystem::path& pattern) const;

 private:
  std::set<std::string, std::less<>> words_;
};

}  // namespace sil::reference
