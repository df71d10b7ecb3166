#pragma once

#include "common/cxx/overloads.h"
#include "host/suite/document.h"
#include "host/suite/test.h"

namespace sil::suite {

// With the values of its names worked out. Throws Mistake for an underlying type that is unknown.
std::shared_ptr<const Enum> enum_of(const cxx::Enumeration& written);

// `node` is a string, such as "LINEAR" or "Filter::LINEAR". Throws MistakeAt.
Value enumerator_in(const Node& node, const Enum& type);

// Of a C++ literal such as 0.5f, 16u, true or nullptr, or of plain arithmetic on them.
std::optional<Number> value_of_literal(std::string_view text);

}  // namespace sil::suite
