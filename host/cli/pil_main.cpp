#include "host/cli/within_limits.h"
#include "proto/wire/chunks.h"

int main(int count, char** arguments) {
  sil::wire::keep_memory_of_chunks();
  return sil::cli::run_within_limits(sil::cli::Program::pil, count, arguments);
}
