#pragma once

#include <string>

#include "proto/sil/worker.pb.h"
#include "target-agent/include/silpil/module.h"
#include "target-agent/worker/backend.h"

namespace sil::worker {

v1::Signature signature_of(const sil_module::Signature& signature, v1::Variant variant);

// Has gcov write its counters, if the latest SharedObject was built for coverage.
void dump_coverage();

// A build that is a shared object, with the functions that a Load selects. Each is a fresh copy, so
// its statics start anew. It is never unloaded: the user's code may have left threads behind.
class SharedObject {
 public:
  // Throws FaultError (BUILD_ERROR) with the loader's words.
  explicit SharedObject(const v1::Load& request);

  [[nodiscard]] v1::Loaded signatures() const;

  // Throws FaultError if there is no such variant.
  [[nodiscard]] const sil_module::Function& function(
      v1::Variant variant = v1::VARIANT_AS_WRITTEN) const;

  // These do nothing if none was selected.
  void call_init() const;
  void call_terminate() const;

  // Null if it is not exported. Builds export the names that start with "sil_".
  [[nodiscard]] void* symbol(const std::string& name) const;

 private:
  void* handle_;
  const sil_module::Function* variants_;
  const sil_module::Function* init_ = nullptr;
  const sil_module::Function* terminate_ = nullptr;
};

}  // namespace sil::worker
