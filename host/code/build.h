#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "host/suite/test.h"

namespace sil::code {

using Paths = std::vector<std::filesystem::path>;

// A function or a variable that a build makes available to a worker.
struct Export {
  enum class Use { called, init, terminate, variable };
  // The values are those of the protocol's Function.Call.
  enum class Call { by_address, by_name, as_member };

  // As C++ spells it: "ns::reduce<float, 256>".
  std::string name;
  Use use = Use::called;
  // The index of the source that defines it.
  unsigned source = 0;
  // The parameters and the result that the suite expects. They choose among overloads in C++, and
  // a C function is called with them.
  std::vector<suite::Declared> signature;
  // The type of a variable that holds structs.
  std::shared_ptr<const suite::Record> record;
  // A C function whose types are its own is called as it is declared here, after these headers.
  std::string prototype;
  Paths headers;
  Call call = Call::by_address;
  // Of a member function: so many of `signature` go to the constructor.
  unsigned constructor_parameters = 0;
};

// What a target is asked to build, whichever target that is. All paths are absolute.
struct Build {
  // The values are those of the protocol's BuildRequest.Kind.
  enum class Product { kernels, entries, references };
  // The tools that need a build of their own.
  enum class Tool { none, coverage, debugger };

  Product product = Product::kernels;
  // The digests of the sources and of the files that they were made from, but not of headers.
  std::map<std::filesystem::path, std::string> files;
  Paths sources;
  // The sources that silpil wrote. Their text differs between checkouts, since it holds paths.
  Paths generated;
  Paths include_folders;
  // "NAME=VALUE".
  std::vector<std::string> defines;
  // As nvcc spells them, without -I.
  std::vector<std::string> flags;
  // "cublas". The CPU target does without those of the second list.
  std::vector<std::string> libraries;
  std::vector<std::string> gpu_libraries;
  // The function that is called comes first.
  std::vector<Export> exports;
  Tool tool = Tool::none;
  // The CPU target may leave out its detectors.
  bool is_unchecked = false;
  // Compiled from source even where the CPU target runs PTX. See examine::Twin.
  bool is_twin = false;
  // A quicker compiler may stand in, unless the build is cached.
  bool accepts_draft = false;
};

}  // namespace sil::code
