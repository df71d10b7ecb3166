#include "host/cli/within_limits.h"

int main(int count, char** arguments) {
  return sil::cli::run_within_limits(sil::cli::Program::sil, count, arguments);
}
