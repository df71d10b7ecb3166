#include "host/cli/within_limits.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "host/cli/command.h"
#include "target-agent/os/resource_limits.h"

namespace sil::cli {
namespace {

bool is_output_cut_by(const os::Limit& limit) {
  struct stat file {};
  return (!std::cout.flush() || std::ferror(stdout) != 0) && ::fstat(STDOUT_FILENO, &file) == 0 &&
         S_ISREG(file.st_mode) && static_cast<std::size_t>(file.st_size) >= limit.bytes;
}

}  // namespace

int run_within_limits(Program program, int count, char** arguments) {
  os::adapt_to_limits();
  const int code = run_program(program, count, arguments);
  const auto& limit = os::file_limit();
  if (!limit || !is_output_cut_by(*limit)) return code;
  complain("cannot write all the output under " + limit->text());
  return code == kExitPassed ? kExitMistake : code;
}

}  // namespace sil::cli
