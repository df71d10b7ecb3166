#pragma once

#include <filesystem>

#include "proto/sil/agent.pb.h"
#include "target-agent/build/glue.h"
#include "target-agent/build/toolchain.h"

// How the agent tells the kinds of code apart. A request does not name its kind: by the time it
// arrives, MATLAB has become CUDA, and GPU Coder's output is source like any other. What is left
// shows in the names of its files and functions.
namespace sil::build {

// How a request for a target's device is built.
struct Method {
  GlueForm form = GlueForm::host_functions;
  // Null if the target's own compiler builds it, or a tool's variant of that.
  const Toolchain* toolchain = nullptr;

  // A worker maps such a build from the cache, which must then allow that.
  [[nodiscard]] bool makes_shared_object() const { return form == GlueForm::host_functions; }
};

Method method_for(const v1::BuildRequest& request, bool is_for_gpu);

// Whether it is called through our stand-in for MATLAB's runtime, and not by its own signature.
bool is_called_as_mex(const v1::Function& function, GlueForm form);

// Whether a file that a compiler names is one that the client generated a source from. The
// source's #line directives name it as the client does, on whichever machine it is built.
bool is_origin_of_generated_code(const std::filesystem::path& file);

}  // namespace sil::build
