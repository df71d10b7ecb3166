#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "host/result/result.h"

// For the reports that are made of JSON. The library's header is slow to compile.
namespace sil::report {

using Json = nlohmann::ordered_json;

// What to_json() writes.
Json document_of(std::span<const RunResult> runs);

// What is not finite is a string.
Json json_of(double value);

}  // namespace sil::report
