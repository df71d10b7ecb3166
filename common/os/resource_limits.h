#pragma once

#include <cstddef>
#include <new>
#include <optional>
#include <string>

// The limits that a shell, Slurm, systemd or a container has put on this process. Each is read
// once, and is absent if there is none.
namespace sil::os {

struct Limit {
  std::size_t bytes = 0;
  // "`ulimit -v`".
  std::string name;

  // "`ulimit -v` (976 MiB)".
  [[nodiscard]] std::string text() const;
};

// `ulimit -v` counts all that is mapped, touched or not.
const std::optional<Limit>& address_limit();
// `ulimit -d` counts what is mapped private and writable, such as the heap and threads' stacks.
const std::optional<Limit>& data_limit();
// `ulimit -f` also bounds a file of shared memory.
const std::optional<Limit>& file_limit();
// The lowest of our control group and its ancestors, if that is below the machine's memory.
const std::optional<Limit>& group_limit();

// Whether memory counts against a limit as soon as it is mapped.
inline bool are_mappings_limited() { return address_limit() || data_limit(); }

std::size_t physical_memory();

// The machine's memory, or the control group's limit.
std::size_t memory_size();

// The least of that and of the limits on mappings.
std::size_t usable_memory();

// How many builds, or tests on the CPU, may run side by side: one for each core, as memory allows.
unsigned jobs_at_once();

// The end of a sentence about a lack of memory: " under `ulimit -v` (976 MiB)", with every limit
// that there is, or nothing.
const std::string& under_limits();

// A lack of memory, whose text names the limits.
struct OutOfMemory : std::bad_alloc {
  [[nodiscard]] const char* what() const noexcept override;
};

// Every program calls it before it starts a thread. From then on a write past the file limit fails
// instead of ending the process, and `new` throws OutOfMemory. Under a limit on mappings, malloc
// keeps few heaps, and a thread's stack has at most `stack_bytes`. The default is what glibc gives
// where `ulimit -s` is unlimited.
void adapt_to_limits(std::size_t stack_bytes = std::size_t{2} << 20);

}  // namespace sil::os
