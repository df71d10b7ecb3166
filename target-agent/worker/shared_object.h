#pragma once

#include <string>

#include "proto/sil/worker.pb.h"
#include "target-agent/include/silpil/module.h"
#include "target-agent/worker/backend.h"

namespace sil::worker {

v1::Signature signature_of(const sil_module::Signature& signature, v1::Variant variant);

// Of a variable that was exported with this signature.
v1::Symbol symbol_of(const sil_module::Signature& signature);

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

  // The address on the device of the n-th selected variable, which `operand` names. Throws
  // FaultError.
  [[nodiscard]] void* locate(std::size_t variable, const Operand& operand) const;

  // Null if it is not exported. Builds export the names that start with "sil_".
  [[nodiscard]] void* symbol(const std::string& name) const;

 private:
  bool has_libraries_ = false;
  void* handle_;
  std::vector<const sil_module::Function*> variables_;
  const sil_module::Function* variants_;
  const sil_module::Function* init_ = nullptr;
  const sil_module::Function* terminate_ = nullptr;
};

}  // namespace sil::worker
