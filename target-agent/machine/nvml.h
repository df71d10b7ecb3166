#pragma once

#include <string>

#include "proto/sil/agent.pb.h"

// NVML comes with the desktop driver, and is opened at run time. Where it is missing, these do
// nothing. Thread-safe.
namespace sil::machine {

// Takes a while, which the first reading otherwise would.
void start_nvml();

// The version of the driver's package, "580.65.06". Empty if unknown.
std::string driver_release();

// Adds what it tells of the GPU at this address.
void add_conditions_from_nvml(const std::string& pci_address, v1::Conditions& conditions);

}  // namespace sil::machine
