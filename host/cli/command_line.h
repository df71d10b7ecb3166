#pragma once

namespace sil::cli {

enum class Program { sil, pil };

// Returns the exit code.
int run_program(Program program, int count, char** arguments);

}  // namespace sil::cli
