// How a program that was translated from PTX describes itself to the worker, and the hooks that
// only such a program calls.
#pragma once

#include "../hooks.h"

namespace silpil_cpu {

using Address = unsigned long long;

// An address in PTX's shared space has 32 bits. Each __shared__ variable lies in the middle of a
// window of that space, so an index that leaves the variable still tells which one was meant.
constexpr unsigned kWindowBytes = 1U << 19;
constexpr unsigned kWindows = 1U << 13;
constexpr unsigned shared_space_address(unsigned variable) {
  return variable * kWindowBytes + kWindowBytes / 2;
}

struct PtxVariable {
  enum Space : unsigned char { kNone, kShared, kDynamicShared, kGlobal, kConstant, kManaged };

  // As the PTX of `module` spells it, and as findings do.
  const char* symbol;
  const char* name;
  unsigned module;
  Space space;
  size_t bytes;
  unsigned element_bytes;
};

struct PtxParameter {
  unsigned offset;
  unsigned bytes;
  // The first letter of its type.
  char kind;
};

// Whatever the descriptions point to lives as long as the process.
template <class T>
struct Listed {
  const T* first;
  unsigned count;

  [[nodiscard]] const T* begin() const { return first; }
  [[nodiscard]] const T* end() const { return first + count; }
};

struct PtxKernel {
  const char* symbol;
  const char* name;
  unsigned module;
  // Runs the threads that `sweep` names.
  void (*run_threads)(const void* parameters);
  Listed<PtxParameter> parameters;
  // The indices of the static __shared__ variables that it or its callees name.
  Listed<unsigned> shared;
  // From `.maxntid` and `.reqntid`, else 0.
  unsigned max_threads;
  unsigned required_block[3];
  // Of each thread, as ptxas counts them. 0 if it has not.
  unsigned registers;
};

// The running thread and the last of its row that is to follow it, by their numbers in the grid.
// A hook may bring `last` nearer.
struct Sweep {
  Address thread;
  Address last;
  // 1 or -1.
  long long step;
};
extern Sweep sweep;

struct PtxProgram {
  // 80 for sm_80.
  unsigned architecture;
  bool has_default_stream_per_thread;
  // Otherwise plain loads and stores call no hook.
  bool is_checked;
  // The shared ones come first. The very first stands for no variable.
  Listed<PtxVariable> variables;
  // The worker sets these, one for each variable. There are at least kWindows.
  Address* addresses;
  // Gives the variables their first values. They are all zeros before.
  void (*initialize)();
  Listed<PtxKernel> kernels;
  // One for each instruction that calls a hook.
  Listed<Site> sites;
};

// Returns the handle with which nvcc's host code registers the kernels and variables of `module`.
void** register_module(const PtxProgram& program, unsigned module);

// For a file of PTX, which has no host code. It takes the launch configuration that is open.
void launch_ptx(const PtxKernel& kernel, void** arguments);

// The arrays that one call of a function keeps in local memory.
struct LocalArray {
  unsigned offset;
  unsigned bytes;
};
struct LocalFrame {
  unsigned char* start;
  Listed<LocalArray> arrays;
  const LocalFrame* caller;
};

struct PendingCopies;

// What a thread has besides its registers. It lies on the thread's stack.
struct PtxThread {
  const LocalFrame* frame;
  // Null until it starts an asynchronous copy.
  PendingCopies* copies;
  // A function that it called has executed `exit`.
  bool has_exited;
};

// Makes `frame` the thread's innermost, and fills its arrays with poison.
void open_frame(PtxThread& thread, LocalFrame& frame);

// What one instruction may access without calling the worker.
struct Lease {
  static constexpr Address kNobody = ~Address{0};

  // Thread number `next` may access element `next` of an array at `base`, and then passes the lease
  // on. The worker ends the sweep before a thread would come that may not have it.
  Address next = kNobody;
  Address base = 0;
  // Any thread may read at so many addresses from this one.
  Address free_start = 0;
  Address free_addresses = 0;
  // For the worker.
  bool is_open = false;
};

// With a read-only load, the kernel has promised that nothing writes the memory while it runs.
enum class Plain : unsigned char { kLoad, kStore, kReadOnlyLoad };

// Each of these three comes before an access that must be aligned to its size. The first two are
// fast, and not for local memory.
template <unsigned kBytes, Plain kPlain>
void before_plain(Address address, const Site* site);
// For one that its lease does not allow. It may get a new lease.
template <unsigned kBytes, Plain kPlain>
void before_unleased(Address address, const Site* site, Lease& lease);

enum class Use : unsigned char {
  kLoad,
  kStore,
  kRelaxedLoad,
  kRelaxedStore,
  kVolatileLoad,
  kVolatileStore,
  kExchange,
  kAtomic,
};
void before_use(const PtxThread& thread, Address address, unsigned bytes, Use use,
                const Site* site);

// The address in the shared space, or 0 if it is near no variable of the running kernel.
unsigned to_shared_space(Address address);
bool is_in_local_space(Address address);
bool is_in_constant_space(Address address);

// `cp.async`. The bytes after the first `from_bytes` become zeros.
void start_copy(PtxThread& thread, Address to, Address from, unsigned bytes, unsigned from_bytes,
                const Site* site);
void commit_copies(PtxThread& thread);
// Completes all committed groups but the `kept` latest.
void wait_for_groups(PtxThread& thread, unsigned kept);
// Those that it has begun complete when a thread has waited for the current phase of this barrier.
void leave_copies_at(PtxThread& thread, Address barrier);
// Completes even those that are not committed. A thread must call it before it ends.
void finish_copies(PtxThread& thread);

// `mbarrier`. A state is what arriving returned.
void init_barrier(Address barrier, unsigned count, const Site* site);
unsigned long long arrive_at_barrier(Address barrier, unsigned count, bool drops_out,
                                     const Site* site);
unsigned pending_count_in(unsigned long long state);
unsigned parity_in(unsigned long long state);
// Whether the phase with this parity is complete. If it is not, other threads run first.
bool test_barrier(Address barrier, unsigned parity, const Site* site);

// `bar.sync` and `bar.arrive` for a part of the block.
void named_barrier(unsigned name, unsigned threads, bool waits, const Site* site);

// Only in a build for coverage.
void note_line(unsigned statement) noexcept;

unsigned dynamic_shared_bytes();
// `values` are packed as nvcc packs the arguments of printf. Returns how many it used.
int print(const char* format, const void* values);

// The types of the elements of matrices.
enum class Element : unsigned char {
  f16,
  bf16,
  tf32,
  f32,
  f64,
  e4m3,
  e5m2,
  s4,
  u4,
  s8,
  u8,
  s32,
};

// A matrix that is spread over the registers of a warp. The B of a product is kept transposed.
struct Fragment {
  unsigned rows;
  unsigned columns;
  Element element;
  bool is_accumulator;
};

// The whole warp must call each of these four. `registers` are the calling lane's.
// d = a b + c, where `fragments` and `registers` are in the order d, a, b, c.
void multiply_fragments(const Fragment* fragments, void* const* registers, bool saturates,
                        const Site* site);
// `wmma.load` and `wmma.store`. `stride` counts elements.
void move_fragment(const PtxThread& thread, Fragment fragment, void* registers, unsigned bytes,
                   bool stores, Address address, unsigned stride, bool is_transposed,
                   const Site* site);
// `ldmatrix`
void load_matrices(unsigned* registers, unsigned count, bool transposes, Address row,
                   const Site* site);
// `movmatrix`
unsigned transpose_matrix(unsigned own, const Site* site);

// Coordinates that a lookup does not have are 0.
struct TextureLookup {
  Address texture;
  unsigned dimensions;
  bool has_integer_coordinates;
  double at[3];
  unsigned layer;
  // The channel that `tld4` gathers, or -1.
  int gathered;
};
void fetch_texel(const TextureLookup& lookup, unsigned* channels, const Site* site);

enum class Boundary : unsigned char { trap, clamp, zero };
// Checks the access, and returns where it goes, or 0 for nowhere. `x` counts bytes.
Address locate_in_surface(Address surface, int x, int y, int z, unsigned bytes, bool stores,
                          Boundary boundary, const Site* site);

}  // namespace silpil_cpu
