#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "proto/sil/run.pb.h"

namespace sil::worker {

// Makes the whole run once more, and adds the time of each of its calls to the list. If that fails,
// it throws FaultError.
using Repeat = std::function<void(std::vector<float>& seconds)>;

// Optional. It is called between repeats, and may put better readings in place of the latest ones.
using Revise = std::function<void(std::vector<float>& latest)>;

// Long enough for caches, clocks and lazy loading to settle.
void warm_up(const Repeat& repeat);

// Repeats until there are a hundred samples with a stable median, or for `longest`, but at least
// for five samples.
void take_samples(const Repeat& repeat, const Revise& revise, std::chrono::milliseconds longest,
                  google::protobuf::RepeatedField<float>& samples);

}  // namespace sil::worker
