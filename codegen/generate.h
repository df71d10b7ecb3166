#pragma once

#include <filesystem>
#include <map>

#include "codegen/support/argument.h"
#include "codegen/support/refusal.h"

// From a MATLAB function to CUDA. This is all that the rest of silpil uses.
namespace sil::codegen {

struct Request {
  enum class Use { test, library, library_and_mex };

  // Absolute. The first .m file's first function is the entry. Any .cu file is included in the
  // generated source by its bare name, for coder.ceval.
  std::vector<std::filesystem::path> sources;
  // If it is given, it must name the entry or its file.
  std::string entry;
  // Inputs and outputs, each in the function's order.
  std::vector<Argument> arguments;
  Use use = Use::test;
  // Of a library and its functions, if not the entry's.
  std::string name;
  // Of a test: a function of the .cu files that is called after each run.
  std::string terminate;
};

struct Generated {
  struct Loop {
    Location at;
    // "for k: in order, on the host, since ...".
    std::string outcome;
  };

  // By name. A library has the runtime's headers among them; a test finds those in
  // runtime_folder().
  std::map<std::string, std::string> files;
  // The one to compile.
  std::string source;
  // The function to call, and for a test the one that follows each run.
  std::string function;
  std::string terminate;
  // "cublas", "cufft", "cusolver". Without a GPU the first is not needed.
  std::vector<std::string> libraries;
  std::vector<Loop> loops;
  std::vector<std::filesystem::path> files_read;
};

std::filesystem::path runtime_folder();

// Throws Refusal, and std::system_error if the installation lacks the runtime.
Generated generate(const Request& request);

}  // namespace sil::codegen
