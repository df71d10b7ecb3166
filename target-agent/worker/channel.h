#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "proto/sil/worker.pb.h"

// The socket between an agent and a worker.
namespace sil::worker {

// Its number in the worker.
constexpr int kChannelDescriptor = 3;

using FrameLength = std::uint32_t;
constexpr FrameLength kLongestFrame = 16 << 20;

inline std::string frame(const google::protobuf::MessageLite& message) {
  std::string bytes(sizeof(FrameLength), '\0');
  message.AppendToString(&bytes);
  const FrameLength length = bytes.size() - sizeof length;
  std::memcpy(bytes.data(), &length, sizeof length);
  return bytes;
}

}  // namespace sil::worker
