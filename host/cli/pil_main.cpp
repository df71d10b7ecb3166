#include "host/cli/command_line.h"
#include "proto/wire/chunks.h"

int main(int count, char** arguments) {
  sil::wire::keep_memory_of_chunks();
  return sil::cli::run_program(sil::cli::Program::pil, count, arguments);
}
