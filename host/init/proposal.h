#pragma once

#include <string>
#include <vector>

#include "host/init/request.h"

namespace sil::init {

// The files that make a first suite. Nothing has been written yet.
struct Proposal {
  // For the files' names.
  std::string stem;
  std::string suite;
  // Empty if every test has found its reference.
  std::string skeleton;
  std::vector<std::string> tests;
  // "f: x is a pointer to pointers".
  std::vector<std::string> left_out;

  [[nodiscard]] std::string skeleton_name() const { return stem + "_reference.cpp"; }
};

// Throws InputError.
Proposal propose(const Request& request);

}  // namespace sil::init
