#pragma once

#include "common/os/descriptor.h"
#include "proto/sil/run.pb.h"
#include "target-agent/service/fair_queue.h"

namespace sil::service {

// The right to run cases on a device, until it is destroyed.
struct Turn {
  // Among this agent's streams.
  FairQueue::Place place;
  // Among the machine's agents.
  os::Descriptor lock;
};

// Agents share a GPU for ordinary runs, and have it `alone` for measured ones. False if `patience`
// ran out. Where the system has no such locks, there is none to wait for.
bool lock_gpu(const v1::Device& gpu, bool alone, const FairQueue::Patience& patience, Turn& turn);

}  // namespace sil::service
