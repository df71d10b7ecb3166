#pragma once

#include <array>
#include <utility>

namespace sil::wire {

constexpr int kLargestMessage = 16 << 20;

// gRPC channel arguments for both sides of a network. With its defaults, a frozen peer is never
// noticed, a proxy variable diverts even loopback, and a second server silently shares a port.
constexpr std::array<std::pair<const char*, int>, 8> kChannelSettings = {{
    {"grpc.keepalive_time_ms", 3000},
    {"grpc.keepalive_timeout_ms", 10000},
    {"grpc.keepalive_permit_without_calls", 1},
    {"grpc.http2.max_pings_without_data", 0},
    {"grpc.http2.min_ping_interval_without_data_ms", 1000},
    {"grpc.http2.max_ping_strikes", 0},
    {"grpc.enable_http_proxy", 0},
    {"grpc.so_reuseport", 0},
}};

}  // namespace sil::wire
