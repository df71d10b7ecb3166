#include "target-agent/build/method.h"

#include <algorithm>

#include "common/base/file_kinds.h"
#include "target-agent/build/prebuilt.h"

namespace sil::build {

Method method_for(const v1::BuildRequest& request, bool is_for_gpu) {
  // The CPU target makes a shared object of kernels too, and itself refuses a device image.
  if (!is_for_gpu) return {GlueForm::host_functions};
  if (std::any_of(request.sources().begin(), request.sources().end(), is_device_image))
    return {GlueForm::none, &image_toolchain()};
  return {request.kind() == v1::BuildRequest::KERNELS ? GlueForm::cubin : GlueForm::host_functions};
}

bool is_called_as_mex(const v1::Function& function, GlueForm form) {
  return function.name() == "mexFunction" && form == GlueForm::host_functions;
}

bool is_origin_of_generated_code(const std::filesystem::path& file) { return is_matlab(file); }

}  // namespace sil::build
