#pragma once

#include <filesystem>
#include <functional>
#include <semaphore>

#include "proto/sil/agent.pb.h"
#include "target-agent/build/build_cache.h"
#include "target-agent/build/glue.h"
#include "target-agent/build/shared_products.h"
#include "target-agent/build/toolchain.h"
#include "target-agent/store/blob_store.h"

namespace sil::build {

// Builds requests, as many at once as there are cores, and keeps the results. Thread-safe.
class Builder {
 public:
  // With `in_place`, sources are read where the client has them rather than from `blobs`.
  Builder(const std::filesystem::path& cache, const store::BlobStore& blobs, bool in_place,
          std::uint64_t cache_bytes = UINT64_MAX);

  v1::BuildResponse build(const v1::BuildRequest& request, const Toolchain& toolchain,
                          GlueForm form, const std::function<bool()>& cancelled);

 private:
  // Without a `key`, it is not cached.
  v1::BuildResponse compile(const v1::BuildRequest& request, const Toolchain& toolchain,
                            GlueForm form, const std::string& key,
                            const std::function<bool()>& cancelled);

  std::filesystem::path scratch_;
  const store::BlobStore& blobs_;
  BuildCache cache_;
  SharedProducts shared_;
  bool in_place_;
  std::counting_semaphore<> free_cores_;
};

}  // namespace sil::build
