#include "host/plan/case.h"

#include "host/vectors/random.h"

namespace sil::plan {

vectors::Source Case::source_of(std::size_t argument) const {
  vectors::Source source = *arguments[argument].source;
  source.key = vectors::mix(key, source.key);
  return source;
}

}  // namespace sil::plan
