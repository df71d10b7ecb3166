#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace sil::wire {

constexpr int kLargestMessage = 16 << 20;

// Milliseconds of silence before a ping. With the timeout below, a dead peer shows within 12 s.
// Whatever arrives puts off the next ping, so a slow link that is busy is not asked.
constexpr int kPingInterval = 2000;

// gRPC channel arguments for both sides. With its defaults, pings are refused, a proxy variable
// diverts even loopback, and a second server silently shares a port.
constexpr std::array<std::pair<const char*, int>, 7> kChannelSettings = {{
    {"grpc.keepalive_timeout_ms", 10000},
    {"grpc.keepalive_permit_without_calls", 1},
    {"grpc.http2.max_pings_without_data", 0},
    {"grpc.http2.min_ping_interval_without_data_ms", 1000},
    {"grpc.http2.max_ping_strikes", 0},
    {"grpc.enable_http_proxy", 0},
    {"grpc.so_reuseport", 0},
}};

// The line that `sil-agent --stdio` writes before gRPC takes over.
constexpr std::string_view kAgentGreeting = "silpil: serving";

}  // namespace sil::wire
