#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <string>

#include "proto/sil/worker.pb.h"

// The socket between an agent and a worker.
namespace sil::worker {

// Its number in the worker.
constexpr int kChannelDescriptor = 3;

// Set for a worker that a debugger starts. That ends it too, so it needs no thread to watch the
// agent, and gdb trips over a process that exits while it is still resuming a second thread.
constexpr const char* kDebuggedVariable = "SIL_WORKER_IS_DEBUGGED";

// A worker that gets one of these from itself reports a crash. So one that they end was ended from
// outside, as at a shutdown.
constexpr bool asks_to_end(int signal) {
  return signal == SIGTERM || signal == SIGHUP || signal == SIGINT;
}

using FrameLength = std::uint32_t;
constexpr FrameLength kLongestFrame = 16 << 20;

// A worker's stdout and stderr are a file of fixed size, which no flood can grow. It takes what was
// written after each run, so that nothing is put down to the wrong one; the agent takes what a dead
// worker left.
constexpr off_t kPrintedCapacity = 1 << 20;

// Unless `takes_all`, only the start of it is kept.
inline std::string take_printed(int file, bool takes_all = false) {
  const off_t kept = takes_all ? kPrintedCapacity : 16384;
  const off_t written = ::lseek(file, 0, SEEK_CUR);
  if (written <= 0) return {};
  // Under a debugger it is the user's own output, which has no such seal and must not be rewound.
  if (const int seals = ::fcntl(file, F_GET_SEALS); seals < 0 || (seals & F_SEAL_GROW) == 0)
    return {};
  std::string text(std::min(written, kept), '\0');
  text.resize(std::max<ssize_t>(0, ::pread(file, text.data(), text.size(), 0)));
  ::lseek(file, 0, SEEK_SET);
  return text;
}

inline std::string frame(const google::protobuf::MessageLite& message) {
  std::string bytes(sizeof(FrameLength), '\0');
  message.AppendToString(&bytes);
  const FrameLength length = bytes.size() - sizeof length;
  std::memcpy(bytes.data(), &length, sizeof length);
  return bytes;
}

}  // namespace sil::worker
