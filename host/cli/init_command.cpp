#include "host/cli/init_command.h"

#include <fmt/format.h>

#include "common/base/shell_word.h"
#include "common/os/files.h"
#include "host/cli/command.h"
#include "host/init/proposal.h"
#include "host/report/text.h"
#include "host/session/selection.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace fs = std::filesystem;
using report::printable;

int init_command(const RunOptions& options, const std::string& folder) {
  const init::Proposal proposal = init::propose(
      {{options.paths.begin(), options.paths.end()}, folder, session::additions_of(options)});
  for (const std::string& reason : proposal.left_out) complain("Left out " + reason + ".");
  if (proposal.tests.empty()) {
    throw InputError(proposal.left_out.empty()
                         ? "found no kernel, and no function that starts work on the GPU"
                         : "there is nothing else to test");
  }
  const auto in_folder = [&](const std::string& name) {
    return (fs::path(folder) / name).lexically_normal();
  };
  const auto is_taken = [](const fs::path& file) { return fs::exists(fs::symlink_status(file)); };
  const fs::path suite =
      in_folder(is_taken(in_folder("sil.toml")) ? proposal.stem + ".sil.toml" : "sil.toml");
  const fs::path skeleton = in_folder(proposal.skeleton_name());
  const bool has_skeleton = !proposal.skeleton.empty();
  if (is_taken(suite) || (has_skeleton && is_taken(skeleton))) {
    throw InputError(fmt::format("{} exists, so nothing was written; --out names another folder",
                                 (is_taken(suite) ? suite : skeleton).string()));
  }
  if (has_skeleton) os::write_file(skeleton, proposal.skeleton);
  os::write_file(suite, proposal.suite);

  fmt::print("Wrote {}: {}\nNext:\n  Check the lines that are marked as guesses.\n",
             printable(suite.string()), fmt::join(proposal.tests, ", "));
  if (has_skeleton)
    fmt::print("  Fill in {}. Until then no test passes.\n", printable(skeleton.string()));
  fmt::print("  sil run {}\n", printable(shell_word(suite.string())));
  return kExitPassed;
}

}  // namespace sil::cli
