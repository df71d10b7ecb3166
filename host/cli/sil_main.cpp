// `pil` is a link to this program, which goes by the name that it is called by.
#include <filesystem>

#include "common/base/bug.h"
#include "common/os/resource_limits.h"
#include "host/cli/command.h"
#include "host/cli/command_line.h"
#include "proto/wire/chunks.h"

int main(int count, char** arguments) {
  using sil::cli::Program;
  const bool is_pil =
      count > 0 && std::filesystem::path(arguments[0]).filename().string().starts_with("pil");
  if (is_pil) sil::wire::keep_memory_of_chunks();
  sil::report_uncaught_exceptions();
  sil::os::adapt_to_limits();
  return sil::cli::unless_output_is_lost(
      sil::cli::run_program(is_pil ? Program::pil : Program::sil, count, arguments));
}
