#include "common/os/file_in_pieces.h"

#include <fcntl.h>

#include <atomic>
#include <string>

#include "common/os/descriptor.h"

namespace sil::os {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kBufferBytes = std::size_t{64} << 10;

void write_in_place(const fs::path& path, const std::function<void(const Sink&)>& produce,
                    const std::string& action) {
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.get() < 0) throw_errno(action);
  std::string buffer;
  produce([&](std::string_view piece) {
    if (buffer.size() + piece.size() <= kBufferBytes) {
      buffer += piece;
      return;
    }
    if (!write_all(file.get(), buffer) || !write_all(file.get(), piece)) throw_errno(action);
    buffer.clear();
  });
  if (!write_all(file.get(), buffer) || ::close(file.release()) != 0) throw_errno(action);
}

}  // namespace

void write_file_in_pieces(const fs::path& path, const std::function<void(const Sink&)>& produce) {
  const std::string action = "cannot write " + path.string();
  std::error_code ignored;
  if (const auto status = fs::symlink_status(path, ignored);
      fs::exists(status) && !fs::is_regular_file(status)) {
    return write_in_place(path, produce, action);
  }
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), ignored);
  static std::atomic<unsigned> drafts;
  fs::path draft = path;
  draft += "." + std::to_string(::getpid()) + "-" + std::to_string(drafts++) + ".part";
  try {
    write_in_place(draft, produce, action);
    if (::rename(draft.c_str(), path.c_str()) != 0) throw_errno(action);
  } catch (...) {
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace sil::os
