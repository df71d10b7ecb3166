#pragma once

#include <exception>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

// Assertions, and how silpil's own bugs are told apart from users' mistakes and machines' faults.
//
// An assertion states what our code guarantees, so no input may be able to break one. They are
// checked in every build, because a broken invariant could otherwise end as a false pass.
namespace sil {

// What any of our programs exits with after a bug.
constexpr int kExitBug = 4;

struct BrokenInvariant : std::logic_error {
  using std::logic_error::logic_error;
};

// Throws BrokenInvariant. `invariant` says what should have held: "every gap is closed".
[[noreturn]] void fail_assertion(const char* invariant,
                                 std::source_location where = std::source_location::current());

constexpr void assert_that(bool holds, const char* invariant,
                           std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]]
    fail_assertion(invariant, where);
}

// True of a broken invariant, and of what the standard library throws when it is misused, such as
// std::out_of_range and std::bad_optional_access.
bool is_bug(const std::exception& error);

// What to tell the user wherever any exception is caught: its own text, or a bug_report().
std::string message_of(const std::exception& error);

// Says that `what` is our fault, in which program it happened, and how to report it.
std::string bug_report(std::string_view what);

// Whether a bug_report() is part of this text. A worker's or an agent's reaches the host as text.
bool tells_of_bug(std::string_view text);

// From now on, an exception that nothing catches prints a report and ends us with kExitBug.
void report_uncaught_exceptions();

}  // namespace sil
