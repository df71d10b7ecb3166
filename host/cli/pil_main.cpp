#include "host/cli/command_line.h"

int main(int count, char** arguments) {
  return sil::cli::run_program(sil::cli::Program::pil, count, arguments);
}
