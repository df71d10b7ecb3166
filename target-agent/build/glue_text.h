#pragma once

#include <string>

#include "proto/sil/agent.pb.h"
#include "target-agent/build/glue.h"

// Pieces of generated C++. A text that would not stay on its line is std::invalid_argument.
namespace sil::build {

std::string one_line(std::string text);

// Lets signatures recognise the number types that CUDA defines as structs.
std::string naming_of_cuda_numbers();

// Tells the MEX runtime which class each number type has.
std::string definition_of_mex_classes();

// Exports what C++ calls `name` as the request's function `index`.
std::string export_of(const v1::Function& function, const std::string& name, int index,
                      GlueForm form);

// Gives the struct its id, once in each unit.
std::string naming_of(const v1::Record& record);

// Fails to compile unless the source lays the struct out alike.
std::string checks_of(const v1::Record& record);

// For code that comes without one.
std::string definition_of(const v1::Record& record);

// Declares `sil_import_INDEX` as the function in a library, whose name tables are `names`.
std::string import_of(const v1::Function& function, int index, std::string_view names);

}  // namespace sil::build
