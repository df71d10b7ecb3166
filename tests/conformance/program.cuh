// What every program of probes has. It writes a line for each probe:
//
//   group:expression kind ulps absolute results...
//
// Results are bits in hexadecimal. Lines go to the file CONFORMANCE_OUTPUT, else to stdout.
#pragma once

#include <stdio.h>
#include <stdlib.h>

namespace conformance {

// Each program defines it. False if some probes could not run.
bool run_all(FILE* file);

}  // namespace conformance

// The entry for `sil run`. Returns 0 on success.
int write_results() {
  const char* path = getenv("CONFORMANCE_OUTPUT");
  FILE* file = path != nullptr ? fopen(path, "w") : stdout;
  if (file == nullptr) return 1;
  const bool ran = conformance::run_all(file);
  const int error = path != nullptr ? fclose(file) : fflush(file);
  return ran && error == 0 ? 0 : 1;
}

int main() { return write_results(); }
