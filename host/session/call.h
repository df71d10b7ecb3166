#pragma once

#include <map>
#include <optional>

#include "host/session/selection.h"
#include "host/suite/document.h"

namespace sil::session {

// A test that comes from no suite: one function, called with arrays that the caller holds.
//
// With no reference, expected values or check, nothing is compared. All checks of memory, races and
// errors still apply, and `pass` then means only that they found nothing. Run it with
// Arrays::returned to get its outputs.
struct Call {
  struct Argument {
    std::string name;
    suite::Role role = suite::Role::value;
    // Its type and its shape. Only a value and an `in` or `inout` array have bytes, and a stream
    // has none of these.
    data::Array array;
  };

  // The test's name in results.
  std::string name = "call";
  // Paths start at the current folder.
  std::vector<std::string> sources;
  bool is_kernel = true;
  std::string function;
  std::vector<std::uint64_t> grid;
  std::vector<std::uint64_t> block;
  // What an entry returns is the last, with Role::result.
  std::vector<Argument> arguments;
  // "file:function", or empty.
  std::string reference;
  // By the names of the outputs.
  std::map<std::string, data::Array> expected;
  // A table of any other keys that a suite's test may have. It may also replace `grid` and `block`.
  suite::Node keys;
  suite::Test::Origin origin = suite::Test::Origin::call;
};

// For Call::keys.
suite::Node text_node(const std::string& key, std::string text);
suite::Node list_node(const std::string& key, const std::vector<std::string>& items);

// Throws InputError for whatever would be a mistake in a suite.
Tests tests_of(std::vector<Call> calls, const Options& options);

}  // namespace sil::session
