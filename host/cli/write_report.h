#pragma once

#include <functional>
#include <string>

#include "common/os/file_in_pieces.h"

namespace sil::cli {

// A report is written at the start too, as incomplete. So a path that can't be written is found at
// once, and an earlier run's report is never taken for that of a run that was killed. A pipe or a
// device gets only the final one.
bool takes_early_report(const std::string& path);

// To a path that claim_outputs() has let pass. A link stays a link, and a stream is added to. If it
// can't be written, the earlier report is emptied, unless it `keeps_earlier`. Throws
// std::system_error.
void write_report(const std::string& path, const std::function<void(const os::Sink&)>& write,
                  bool keeps_earlier = false);
void write_report(const std::string& path, const std::string& text);

}  // namespace sil::cli
