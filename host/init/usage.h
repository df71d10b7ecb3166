#pragma once

#include "host/init/inventory.h"

namespace sil::init {

// What a function's body plainly does with an array.
struct Usage {
  bool is_read = false;
  bool is_written = false;
  // It goes elsewhere, where anything may be done with it.
  bool escapes = false;
  bool is_accumulated = false;
  // It is copied to or from the device, or used by the function itself.
  bool is_on_host = false;
  // The one index that it is ever given, or nothing.
  std::string only_index;
};

Usage usage_of(const std::string& array, const Function& function);

}  // namespace sil::init
