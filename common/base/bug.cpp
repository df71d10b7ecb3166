#include "common/base/bug.h"

#include <boost/core/demangle.hpp>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <typeinfo>
#include <variant>

namespace sil {
namespace {

constexpr std::string_view kBugMark = "This is a bug in silpil, not in your code or your suite.";

template <class... Types>
bool is_any_of(const std::exception& error) {
  return (... || (dynamic_cast<const Types*>(&error) != nullptr));
}

std::string with_type(const std::exception& error) {
  if (is_any_of<BrokenInvariant>(error)) return error.what();
  return "unexpected " + boost::core::demangle(typeid(error).name()) + ": " + error.what();
}

std::string cause_of_termination() {
  try {
    if (std::current_exception()) throw;
    return "std::terminate was called";
  } catch (const std::exception& error) {
    return with_type(error);
  } catch (...) {
    return "an exception of an unknown type was not caught";
  }
}

}  // namespace

void fail_assertion(const char* invariant, std::source_location where) {
  const std::filesystem::path file = where.file_name();
  throw BrokenInvariant((file.parent_path().filename() / file.filename()).string() + ":" +
                        std::to_string(where.line()) + ": it does not hold that " + invariant);
}

bool is_bug(const std::exception& error) {
  return is_any_of<std::logic_error, std::bad_optional_access, std::bad_variant_access,
                   std::bad_function_call, std::bad_weak_ptr, std::bad_cast, std::bad_typeid>(
      error);
}

std::string message_of(const std::exception& error) {
  return is_bug(error) ? bug_report(with_type(error)) : error.what();
}

std::string bug_report(std::string_view what) {
  return std::string("internal error in ") + program_invocation_short_name + " " SIL_RELEASE ": " +
         std::string(what) + "\n" + std::string(kBugMark) +
         "\nPlease report it in the issue tracker of silpil's repository. Include this message, "
         "and the output of the same command with --verbose.";
}

bool tells_of_bug(std::string_view text) { return text.find(kBugMark) != std::string_view::npos; }

void report_uncaught_exceptions() {
  std::set_terminate([] {
    std::fprintf(stderr, "%s\n", bug_report(cause_of_termination()).c_str());
    std::_Exit(kExitBug);
  });
}

}  // namespace sil
