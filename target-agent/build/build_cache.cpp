#include "target-agent/build/build_cache.h"

namespace sil::build {

std::string BuildName::text() const { return v1::BuildRequest::Kind_Name(kind) + "-" + digest; }

BuildName BuildName::parse(const std::string& text) {
  const std::size_t dash = text.find('-');
  BuildName name{v1::BuildRequest::KERNELS, text.substr(dash + 1)};
  if (!v1::BuildRequest::Kind_Parse(text.substr(0, dash), &name.kind)) {
    throw std::invalid_argument("not the name of a build: " + text);
  }
  return name;
}

std::optional<v1::BuildResponse> BuildCache::find(const std::string& key) const {
  const std::optional<os::Memo::Entry> entry = memo_.find(key);
  v1::BuildResponse built;
  if (!entry || !built.ParseFromString(entry->result) ||
      !blobs_.has(BuildName::parse(built.build()).digest)) {
    return std::nullopt;
  }
  return built;
}

void BuildCache::keep(const std::string& key, const v1::BuildResponse& built,
                      os::Dependencies read) const {
  memo_.keep(key, {built.SerializeAsString(), std::move(read)});
}

}  // namespace sil::build
