#include "target-agent/service/turn.h"

#include <fcntl.h>
#include <sys/file.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <thread>

#include "common/os/system.h"

namespace sil::service {
namespace {

// Every user may lock a folder of sysfs, so no file is left behind. A Jetson's GPU is on no bus.
os::Descriptor open_folder_of(const v1::Device& gpu) {
  const auto open = [](const std::string& folder) {
    return os::Descriptor(::open(os::system_path(folder).c_str(), O_RDONLY | O_CLOEXEC));
  };
  os::Descriptor own = open("/sys/bus/pci/devices/" + boost::to_lower_copy(gpu.pci_address()));
  return own.get() >= 0 ? std::move(own) : open("/sys/devices");
}

}  // namespace

bool lock_gpu(const v1::Device& gpu, bool alone, const FairQueue::Patience& patience, Turn& turn) {
  turn.lock = open_folder_of(gpu);
  // The gaps between another agent's batches are short.
  for (unsigned milliseconds = 1;
       ::flock(turn.lock.get(), (alone ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       ++milliseconds) {
    if (milliseconds % 100 == 0 && !patience(1)) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace sil::service
