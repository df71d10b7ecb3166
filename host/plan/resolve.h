#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "host/plan/case.h"
#include "host/plan/space.h"

namespace sil::plan {

// Makes the cases of one test. Those that have a parameter's value, an argument or a source in
// common share one copy of it.
class CaseMaker {
 public:
  // `space` must outlive it, but not its cases.
  CaseMaker(const Space& space, std::uint64_t seed);

  // The case at `coordinates`, without its id. It does not consult `where`. Throws InputError.
  Case resolve(Coordinates coordinates);

  // What orders the case among others, which is found without keeping anything.
  struct Size {
    std::uint64_t total_bytes = 0;
    // Of the longest array that `inputs` does not name.
    std::uint64_t default_elements = 0;
    // Of the longest array that a variation could change, and how many of its axes are too short to
    // show a pattern.
    std::uint64_t variable_elements = 0;
    unsigned short_axes = 0;
  };
  // These throw what resolve() would.
  [[nodiscard]] Size size_at(const Coordinates& coordinates) const;
  // Whether each of its variations changes an array.
  [[nodiscard]] bool is_varied_at(const Coordinates& coordinates) const;

 private:
  // By a hash, or by what selects the item.
  template <class T>
  using Known = std::unordered_map<std::uint64_t, std::shared_ptr<const T>>;

  std::shared_ptr<const NamedSetting> setting_at(const Point& point, std::size_t parameter);
  std::shared_ptr<const Argument> shared(Argument argument);

  const Space& space_;
  std::uint64_t seed_;
  // One for each parameter.
  std::vector<Known<NamedSetting>> settings_;
  Known<vectors::Source> sources_;
  Known<Argument> arguments_;
};

}  // namespace sil::plan
