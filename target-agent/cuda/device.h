#pragma once

#include <string_view>

#include "proto/sil/worker.pb.h"
#include "target-agent/cuda/driver.h"

// The first GPU that CUDA_VISIBLE_DEVICES leaves.
namespace sil::cuda {

// Describes it, or says why it can't be used and, on a second line, what may mend that. It makes
// no context.
v1::Hello probe_device();

int attribute(int which);

// What a kernel with blocks like this takes of a multiprocessor.
v1::KernelUse kernel_use(unsigned threads, unsigned registers, unsigned local_bytes,
                         unsigned shared_bytes);

// Makes the context that the CUDA runtime also uses current on this thread.
Context open_context();

// Destroys it, whatever state it is in. A sanitizer has then said all that it has to say.
void close_context();

// Guard pages need virtual memory management, which a Jetson Nano lacks.
bool has_guard_pages();

// Whether SIL_GPU_WITHOUT names `feature`, to run as on a device that lacks it.
bool is_turned_off(std::string_view feature);

}  // namespace sil::cuda
