#pragma once

#include "host/init/generated_shape.h"
#include "host/init/inventory.h"

// What the callers that a generator writes beside an entry tell of its arguments: the example
// main(), and the interface to MATLAB.
namespace sil::init {

struct CalledWith {
  // The one that the example fills an input with.
  GeneratedShape shape;
  // Of an emxArray that the example makes for an output. Else 0.
  std::size_t rank = 0;
  // How many elements the caller's array has room for. Else 0.
  std::int64_t capacity = 0;
};

// For each of the entry's parameters. Empty if `caller` has no such call.
std::vector<CalledWith> arguments_in(const Inventory& caller, const std::string& entry);

// The same for an emxArray that is a field of a struct.
CalledWith field_in(const Inventory& caller, const std::string& field);

// The shapes that the interface may check or give for the argument of this name in MATLAB. There
// are several where its functions are overloaded.
std::vector<GeneratedShape> marshalled_shapes(const Inventory& interface, const std::string& entry,
                                              const std::string& name);

// Whether the example fills its arrays row by row.
bool fills_by_rows(const Inventory& example);

}  // namespace sil::init
