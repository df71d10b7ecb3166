#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda.h>
#include <device_launch_parameters.h>

#include <memory>

#include "check.h"

namespace cg = cooperative_groups;
constexpr unsigned kAll = 0xffffffff;

namespace outer {
template <class T, int N>
struct Box {
  T values[N];
};
template <class B>
static __global__ void __launch_bounds__(64, 2) first_of(B box, int* to, const int* unused) {
  box.values[0] += 1;
  if (unused == nullptr) to[threadIdx.x] = box.values[0];
}
}  // namespace outer
extern "C" __declspec(dllexport) __global__ void name_initial(int* to) { *to = __func__[0]; }
#define LAUNCH_ONE(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

cudaError_t launch_spellings() {
  int* v = zeros(12);
  store<<<1, 1>>>(v, 1);
  store<int> << <dim3(1, 1), 4 >> 1 >> > (v + 1, 2.9, 1);
  if (v != nullptr) ::outer::first_of<outer::Box<int, (8 >> 2)>><<<1, 2, 0, 0>>>({{3, 0}}, v + 3, 0);
  else store<<<1, 1>>>(v, -1);
  LAUNCH_ONE(name_initial, v + 5);
  store_from_header(v + 6);
  void (*table[])(int*, int, int) = {store<int>};
  table[0]<<<1, 1>>>(v + 7, 7, 0);
  if (v) (*table[0])<<<1, 1>>>(v + 8, 8, 0);
  int* to = v + 9;
  void* arguments[] = {&to};
  CHECK(cudaLaunchKernel((const void*)name_initial, 1, 1, arguments) == cudaSuccess);
  const auto text = std::make_shared<const char*>(R"x(k<<<1, ")>>>())x");
  CHECK((*text)[1] == '<');
  cudaDeviceSynchronize();
  const int want[] = {1, 2, 3, 4, 4, 'n', 11, 7, 8, 'n'};
  for (int i = 0; i < 10; ++i) CHECK(v[i] == want[i]);
  return cudaFree(v);
}

__global__ void count_visits(int* visits) {
  const unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  ++visits[block * 105 + threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)];
}
cudaError_t three_dimensions() {
  int* visits = zeros(24 * 105);
  count_visits<<<dim3(2, 3, 4), dim3(7, 5, 3)>>>(visits);
  cudaDeviceSynchronize();
  for (int i = 0; i < 24 * 105; ++i) CHECK(visits[i] == 1);
  return cudaFree(visits);
}

__shared__ int file_scope;
template <class T, int N>
__global__ void mirror(T* out) {
  __shared__ __align__(16) T a[N], b[N / 2][2];
  extern __shared__ __align__(sizeof(T)) unsigned char bytes[];
  extern __shared__ unsigned char bytes[];
  __shared__ union {
    int whole;
    short halves[2];
  };
  static volatile __shared__ struct Pair { int x, y; } pair;
  __shared__ outer::Box<int, 1 << 1> box;
  T* c = reinterpret_cast<T*>(bytes);
  const int t = threadIdx.x;
  if (t >= N) return;
  a[t] = b[t / 2][t % 2] = c[t] = t;
  if (t == 0) file_scope = whole = pair.y = box.values[1] = blockIdx.x;
  const int odd = __syncthreads_count(t % 2) + __syncthreads_and(t < N) + __syncthreads_or(t > N);
  const int m = N - 1 - t;
  out[blockIdx.x * N + t] = a[m] + b[m / 2][m % 2] + c[m] + file_scope + halves[0] + pair.y + box.values[1] + odd;
  static_assert(sizeof a == N * sizeof(T) && sizeof(Pair) == 8, "");
}
cudaError_t shared_memory_and_barriers() {
  double* out = zeros<double>(3 * 70);
  mirror<double, 70><<<3, 100, 70 * sizeof(double)>>>(out);
  cudaDeviceSynchronize();
  for (int i = 0; i < 3 * 70; ++i) CHECK(out[i] == 3 * (69 - i % 70) + 4 * (i / 70) + 36);
  return cudaFree(out);
}

__global__ void use_warps() {
  const int lane = threadIdx.x % 32;
  const int lanes = threadIdx.x < 32 ? 32 : 8;
  const unsigned present = kAll >> (32 - lanes);
  assert(__activemask() == present);
  assert(__shfl_sync(present, lane, 9, 8) == lane / 8 * 8 + 1);
  assert(__shfl_up_sync(present, 0.5 * lane, 2, 4) == 0.5 * (lane % 4 < 2 ? lane : lane - 2));
  assert(__shfl_down_sync(present, lane, 3, 8) == (lane % 8 < 5 ? lane + 3 : lane));
  assert(__shfl_xor_sync(present, lane, 4, 4) == (lane & 4 ? lane - 4 : lane));
  assert(__ballot_sync(kAll, lane % 2) == (0xaaaaaaaa & present));
  assert(__any_sync(present, lane == 3) && !__all_sync(present, lane != 3));
  assert(__match_any_sync(present, lane / 4) == 0xfu << lane / 4 * 4);
  assert(__reduce_add_sync(present, -lane) == -lanes * (lanes - 1) / 2);
  assert(__reduce_min_sync(present, -lane) == 1 - lanes);
  assert(__reduce_max_sync(present, unsigned(-lane)) == kAll);
  if (lane % 2) assert(__activemask() == (0xaaaaaaaa & present));
  assert(__activemask() == present);
  const unsigned half = lane < 4 ? 0xf : present & ~0xfu;
  assert(__shfl_sync(half, lane, lane < 4 ? 0 : 4) == (lane < 4 ? 0 : 4));
  if (lane == 7) return;
  assert(__ballot_sync(kAll, 1) == (present & ~0x80u));
}
cudaError_t warp_functions() {
  use_warps<<<2, 40>>>();
  return cudaDeviceSynchronize();
}

__global__ void sum_in_lockstep(int* out) {
  __shared__ volatile int s[64];
  const int t = threadIdx.x;
  s[t] = t;
  __syncthreads();
  if (t >= 32) return;
  for (int step = 32; step > 0; step /= 2) s[t] += s[t + step];
  if (t == 0) *out = s[0];
}
cudaError_t volatile_warp_reduction() {
  int* out = zeros(1);
  sum_in_lockstep<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  CHECK(*out == 2016);
  return cudaFree(out);
}

__global__ void use_atomics(int* v, unsigned* u, double* d) {
  const int t = threadIdx.x;
  atomicAdd(v, t), atomicSub_block(v + 1, 1), atomicMin(v + 2, -t), atomicMax_system(v + 3, t);
  atomicOr(u, 1u << t % 8), atomicInc(u + 1, 6), atomicDec(u + 2, 6), atomicAdd(d, 0.5);
  while (atomicCAS(v + 4, 0, 1) != 0) __nanosleep(10);
  volatile int* guarded = v + 5;
  *guarded = *guarded + 1;
  __threadfence();
  atomicExch(v + 4, 0);
}
cudaError_t atomics_and_locks() {
  int* v = zeros(6);
  unsigned* u = zeros<unsigned>(3);
  double* d = zeros<double>(1);
  use_atomics<<<2, 50>>>(v, u, d);
  cudaDeviceSynchronize();
  CHECK(v[0] == 2450 && v[1] == -100 && v[2] == -49 && v[3] == 49 && v[5] == 100);
  CHECK(u[0] == 255 && u[1] == 2 && u[2] == 5 && *d == 50);
  return cudaDeviceReset();
}

__global__ void meet(int* arrived, int* out) {
  __shared__ int own;
  if (threadIdx.x == 0) {
    own = blockIdx.x;
    atomicAdd(arrived, 1);
    while (*(volatile int*)arrived < gridDim.x) {}
  }
  __syncthreads();
  out[blockIdx.x] = own;
}
__global__ void chain(int* totals) {
  int before = 0;
  while (blockIdx.x > 0 && (before = atomicAdd(totals + blockIdx.x - 1, 0)) == 0) {}
  __syncthreads();
  if (threadIdx.x == 0) atomicExch(totals + blockIdx.x, before + 1);
}
cudaError_t blocks_wait_for_each_other() {
  int* v = zeros(300);
  meet<<<20, 64>>>(v + 20, v);
  cudaDeviceSynchronize();
  for (int i = 0; i <= 20; ++i) CHECK(v[i] == i);
  cudaMemset(v, 0, 300 * sizeof(int));
  chain<<<300, 512>>>(v);
  cudaDeviceSynchronize();
  CHECK(v[299] == 300);
  return cudaFree(v);
}

__global__ void use_groups(int* v) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(cg::tiled_partition<32>(block));
  const int rank = tile.thread_rank();
  assert(rank == threadIdx.x % 8 && tile.meta_group_rank() == threadIdx.x % 32 / 8);
  assert(cg::reduce(tile, rank, cg::plus<int>()) == 28);
  assert(cg::reduce(tile, 1.f * rank, cg::greater<float>()) == 7);
  assert(cg::inclusive_scan(tile, 2) == 2 * rank + 2 && cg::exclusive_scan(tile, 2) == 2 * rank);
  assert(tile.ballot(rank > 5) == 0xc0 && tile.shfl_xor(make_double3(0, 0, rank), 1).z == (rank ^ 1));
  if (threadIdx.x % 32 % 3 == 0) {
    const cg::coalesced_group active = cg::coalesced_threads();
    assert(active.thread_rank() == threadIdx.x % 32 / 3 && cg::reduce(active, 1, cg::plus<int>()) == 11);
  }
  cg::sync(block);
  const cg::grid_group grid = cg::this_grid();
  for (int round = 1; round <= 2; ++round) {
    atomicAdd(v, 1);
    grid.sync();
    assert(*v == round * grid.size());
    grid.sync();
  }
}
cudaError_t cooperative_groups_work() {
  int* v = zeros(1);
  void* arguments[] = {&v};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(use_groups), 5, 64, arguments);
  cudaDeviceSynchronize();
  CHECK(*v == 640);
  return cudaFree(v);
}

__constant__ int taps[3];
__device__ int total;
__managed__ int seen;
__global__ void add_taps() { seen = total = taps[1] + taps[2]; }
cudaError_t symbols_and_copies() {
  const int given[] = {5, 6, 7, 8, 9, 10};
  int got[4] = {};
  cudaMemcpyToSymbol(taps, given, 8, 4);
  add_taps<<<1, 1>>>();
  cudaMemcpyFromSymbol(got, total, 4);
  CHECK(got[0] == 11 && seen == 11);
  int* rows = nullptr;
  size_t pitch = 0;
  cudaMallocPitch(&rows, &pitch, 12, 2);
  CHECK(pitch == 512 && (size_t)rows % 256 == 0);
  cudaMemcpy2D(rows, pitch, given, 12, 12, 2, cudaMemcpyHostToDevice);
  cudaMemset2D(rows + 2, pitch, 0, 4, 1);
  cudaMemcpy3DParms copy = {0};
  copy.srcPtr = make_cudaPitchedPtr(rows, pitch, 3, 1);
  copy.srcPos = make_cudaPos(4, 0, 0);
  copy.dstPtr = make_cudaPitchedPtr(got, 8, 2, 1);
  copy.extent = make_cudaExtent(8, 1, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  cudaMemcpy3D(&copy);
  CHECK(got[0] == 6 && got[1] == 0 && got[2] == 9 && got[3] == 10);
  return cudaFree(rows);
}

cudaError_t streams_run_late() {
  int* v = zeros(4);
  cudaStream_t a, b, blocking;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
  cudaStreamCreate(&blocking);
  cudaEventCreate(&event);
  store<<<1, 1, 0, a>>>(v, 1);
  cudaEventRecord(event, a);
  store<<<1, 1, 0, a>>>(v + 1, 2);
  store<<<1, 1, 0, blocking>>>(v + 2, 3);
  cudaStreamSynchronize(0);
  CHECK(v[0] == 0 && v[2] == 3);
  cudaStreamWaitEvent(b, event);
  int pageable = 4;
  cudaMemcpyAsync(v + 3, &pageable, 4, cudaMemcpyHostToDevice, b);
  pageable = 0;
  cudaLaunchHostFunc(b, [](void* data) { ++*static_cast<int*>(data); }, v + 3);
  cudaStreamSynchronize(b);
  CHECK(v[0] == 1 && v[1] == 0 && v[3] == 5);
  CHECK(cudaStreamQuery(a) == cudaErrorNotReady && cudaGetLastError() == cudaSuccess);
  while (cudaStreamQuery(a) == cudaErrorNotReady) {}
  CHECK(v[1] == 2);
  return cudaDeviceReset();
}

cudaError_t recovers_from_failed_allocation() {
  void* huge = nullptr;
  CHECK(cudaMalloc(&huge, size_t(1) << 60) == cudaErrorMemoryAllocation);
  CHECK(cudaPeekAtLastError() == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
  return cudaGetLastError();
}

__global__ void read_fresh(unsigned char* out, const unsigned char* fresh) {
  extern __shared__ unsigned char large[];
  __shared__ unsigned char small;
  out[blockIdx.x] = large[99999] == *fresh && small == *fresh ? small : 0;
  large[99999] = small = 0;
}
cudaError_t fresh_memory_is_poisoned() {
  unsigned char *out = zeros<unsigned char>(2), *fresh;
  cudaMalloc(&fresh, 1);
  cudaFuncSetAttribute(read_fresh, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
  read_fresh<<<2, 1, 100000>>>(out, fresh);
  cudaDeviceSynchronize();
  CHECK(out[0] == 0xa7 && out[1] == 0xa7);
  return cudaDeviceReset();
}
