#include "host/cli/write_report.h"

#include <fcntl.h>

#include "common/os/descriptor.h"
#include "host/cli/outputs.h"

namespace sil::cli {

bool takes_early_report(const std::string& path) { return file_behind(path).has_value(); }

void write_report(const std::string& path, const std::function<void(const os::Sink&)>& write,
                  bool keeps_earlier) {
  const std::optional<std::filesystem::path> file = file_behind(path);
  if (!file) {
    // Our standard output may be a log that holds other things.
    const os::Descriptor stream(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (stream.get() < 0) os::throw_errno("cannot write " + path);
    return write([&](std::string_view piece) {
      if (!os::write_all(stream.get(), piece)) os::throw_errno("cannot write " + path);
    });
  }
  try {
    os::write_file_in_pieces(*file, write);
  } catch (const std::system_error&) {
    std::error_code ignored;
    if (!keeps_earlier) std::filesystem::resize_file(*file, 0, ignored);
    throw;
  }
}

void write_report(const std::string& path, const std::string& text) {
  write_report(path, [&](const os::Sink& sink) { sink(text); });
}

}  // namespace sil::cli
