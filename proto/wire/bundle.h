#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "proto/sil/worker.pb.h"

namespace sil::wire {

// No ELF file starts like this.
constexpr std::string_view kBundleMark = "silpil bundle\n";

inline std::string stored(const v1::Bundle& bundle) {
  return std::string(kBundleMark) + bundle.SerializeAsString();
}

// Nothing if the build is of another kind.
inline std::optional<v1::Bundle> bundle_in(std::string_view build) {
  if (!build.starts_with(kBundleMark)) return std::nullopt;
  build.remove_prefix(kBundleMark.size());
  v1::Bundle bundle;
  if (!bundle.ParseFromArray(build.data(), static_cast<int>(build.size()))) return std::nullopt;
  return bundle;
}

}  // namespace sil::wire
