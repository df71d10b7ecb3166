// Stream capture and graphs. Only the CUDA Toolkit's headers declare these calls.
#include <algorithm>

#include "target-agent/emulator/api/toolkit_calls.h"
#include "target-agent/emulator/device.h"
#include "target-agent/worker/holdings.h"

using namespace sil::emulator;

namespace {

// Handles are numbers. A node's is its graph's, plus one, plus its index.
using GraphHandle = std::uintptr_t;
using NodeHandle = std::uintptr_t;
constexpr GraphHandle kGraphStep = GraphHandle{1} << 32;

enum CaptureStatus : int { kNotCapturing, kCapturing, kInvalidated };
constexpr int kRelaxedCapture = 2;

struct KernelNodeParameters {
  const void* kernel;
  dim3 grid;
  dim3 block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
};

struct FillNodeParameters {
  void* to;
  size_t pitch;
  unsigned value;
  unsigned element_bytes;
  size_t width;
  size_t height;
};

struct HostNodeParameters {
  cudaHostFn_t function;
  void* data;
};

Graph& graph_of(Device& state, GraphHandle handle) {
  const auto found = state.graphs.find(handle);
  require(found != state.graphs.end(), cudaErrorInvalidValue, "the graph does not exist");
  return found->second;
}

void keep_graph(Device& state, GraphHandle* handle, Graph graph, sil_module::Resource kind) {
  require(handle != nullptr);
  *handle = ++state.graphs_made * kGraphStep;
  state.graphs[*handle] = std::move(graph);
  sil::worker::holdings().add(kind, reinterpret_cast<void*>(*handle));
}

cudaError_t copy_graph(GraphHandle* copy, GraphHandle graph, sil_module::Resource kind,
                       const char* name = __builtin_FUNCTION()) {
  return api_call([&](Device& state) { keep_graph(state, copy, graph_of(state, graph), kind); },
                  name);
}

cudaError_t destroy_graph(GraphHandle handle, sil_module::Resource kind,
                          const char* name = __builtin_FUNCTION()) {
  return api_call(
      [&](Device& state) {
        graph_of(state, handle);
        state.graphs.erase(handle);
        sil::worker::holdings().remove(kind, reinterpret_cast<void*>(handle));
      },
      name);
}

std::size_t index_of_node(const Graph& graph, NodeHandle node) {
  const std::size_t index = node % kGraphStep - 1;
  require(index < graph.nodes.size(), cudaErrorInvalidValue, "the node is not in the graph");
  return index;
}

// What `call` queues, as one action. It is given a stream of its own, which is being captured.
using QueuingCall = std::function<cudaError_t(cudaStream_t)>;
std::function<void()> action_of(Device& state, const QueuingCall& call, Graph& within) {
  cudaStream_t handle = state.streams.create(cudaStreamNonBlocking);
  Stream& stream = state.stream(handle);
  const auto capture =
      std::make_shared<Capture>(Capture{.origin = &stream, .ends = {{&stream, {}}}});
  state.captures.push_back(capture);
  const cudaError_t status = call(handle);
  std::erase(state.captures, capture);
  stream.destroyed = true;
  require(status == cudaSuccess, status);
  within.has_kernels |= capture->graph.has_kernels;
  return [graph = std::move(capture->graph)] { graph.run(false); };
}

cudaError_t add_node(NodeHandle* node, GraphHandle handle, const NodeHandle* after, size_t count,
                     const QueuingCall& call, const char* name = __builtin_FUNCTION()) {
  return api_call(
      [&](Device& state) {
        require(node != nullptr && (after != nullptr || count == 0));
        Graph& graph = graph_of(state, handle);
        Graph::Node added{action_of(state, call, graph)};
        for (const NodeHandle earlier : std::span(after, count))
          added.after.push_back(index_of_node(graph, earlier));
        graph.nodes.push_back(std::move(added));
        *node = handle + graph.nodes.size();
      },
      name);
}

QueuingCall launching(const KernelNodeParameters* node) {
  return [node](cudaStream_t stream) {
    if (node == nullptr) return cudaErrorInvalidValue;
    if (node->extra != nullptr) refuse("the `extra` parameters of a graph's kernel node");
    return cudaLaunchKernel(node->kernel, node->grid, node->block, node->arguments,
                            node->shared_bytes, stream);
  };
}

cudaError_t replace_kernel(GraphHandle handle, NodeHandle node, const KernelNodeParameters* kernel,
                           const char* name = __builtin_FUNCTION()) {
  return api_call(
      [&](Device& state) {
        Graph& graph = graph_of(state, handle);
        graph.nodes[index_of_node(graph, node)].action = action_of(state, launching(kernel), graph);
      },
      name);
}

}  // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, int mode) {
  return api_call([&](Device& state) {
    const Stream& stream = state.stream(handle);
    require(!state.streams.is_legacy(stream), cudaErrorStreamCaptureUnsupported,
            "the default stream can't be captured");
    require(!state.capture_of(stream), cudaErrorIllegalState, "the stream is being captured");
    state.captures.push_back(std::make_shared<Capture>(Capture{
        .origin = &stream, .is_relaxed = mode == kRelaxedCapture, .ends = {{&stream, {}}}}));
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, GraphHandle* graph) {
  return api_call([&](Device& state) {
    if (graph != nullptr) *graph = 0;
    const Stream& stream = state.stream(handle);
    const std::shared_ptr<Capture> capture = state.capture_of(stream);
    require(capture != nullptr, cudaErrorIllegalState, "the stream is not being captured");
    require(capture->origin == &stream, cudaErrorStreamCaptureUnmatched);
    std::erase(state.captures, capture);
    require(!capture->is_spoiled, cudaErrorStreamCaptureInvalidated);
    require(capture->graph.is_all_before(capture->ends[&stream]), cudaErrorStreamCaptureUnjoined);
    keep_graph(state, graph, std::move(capture->graph), sil_module::kGraphs);
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, CaptureStatus* status) {
  return api_call([&](Device& state) {
    require(status != nullptr);
    const std::shared_ptr<Capture> capture = state.capture_of(state.stream(stream));
    *status = !capture ? kNotCapturing : capture->is_spoiled ? kInvalidated : kCapturing;
  });
}

cudaError_t cudaGraphCreate(GraphHandle* graph, unsigned flags) {
  return api_call([&](Device& state) {
    require(flags == 0);
    keep_graph(state, graph, {}, sil_module::kGraphs);
  });
}

cudaError_t cudaGraphClone(GraphHandle* clone, GraphHandle graph) {
  return copy_graph(clone, graph, sil_module::kGraphs);
}

// What follows these two parameters differs between toolkits, and changes no result.
cudaError_t cudaGraphInstantiate(GraphHandle* executable, GraphHandle graph) {
  return copy_graph(executable, graph, sil_module::kExecutableGraphs);
}

cudaError_t cudaGraphInstantiateWithFlags(GraphHandle* executable, GraphHandle graph) {
  return copy_graph(executable, graph, sil_module::kExecutableGraphs);
}

cudaError_t cudaGraphDestroy(GraphHandle graph) {
  return destroy_graph(graph, sil_module::kGraphs);
}

cudaError_t cudaGraphExecDestroy(GraphHandle executable) {
  return destroy_graph(executable, sil_module::kExecutableGraphs);
}

cudaError_t cudaGraphUpload(GraphHandle executable, cudaStream_t /*stream*/) {
  return api_call([&](Device& state) { graph_of(state, executable); });
}

// It queues a copy, since a later change must not reach a launch that has yet to run.
cudaError_t cudaGraphLaunch(GraphHandle executable, cudaStream_t stream) {
  return api_call([&](Device& state) {
    const Graph& graph = graph_of(state, executable);
    const auto run = [&state, graph] { graph.run(state.run.schedule() == sil::v1::Run::REVERSED); };
    graph.has_kernels ? state.enqueue_kernels(stream, run) : state.enqueue(stream, run);
  });
}

cudaError_t cudaGraphGetNodes(GraphHandle graph, NodeHandle* nodes, size_t* count) {
  return api_call([&](Device& state) {
    require(count != nullptr);
    const std::size_t all = graph_of(state, graph).nodes.size();
    for (std::size_t i = 0; nodes != nullptr && i < *count; ++i)
      nodes[i] = i < all ? graph + i + 1 : 0;
    *count = nodes == nullptr ? all : std::min(*count, all);
  });
}

cudaError_t cudaGraphAddEmptyNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                                  size_t count) {
  return add_node(node, graph, after, count, [](cudaStream_t) { return cudaSuccess; });
}

cudaError_t cudaGraphAddKernelNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                                   size_t count, const KernelNodeParameters* kernel) {
  return add_node(node, graph, after, count, launching(kernel));
}

cudaError_t cudaGraphAddMemcpyNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                                   size_t count, const cudaMemcpy3DParms* copy) {
  return add_node(node, graph, after, count,
                  [&](cudaStream_t stream) { return cudaMemcpy3DAsync(copy, stream); });
}

cudaError_t cudaGraphAddMemcpyNode1D(NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                                     size_t count, void* to, const void* from, size_t bytes,
                                     cudaMemcpyKind kind) {
  return add_node(node, graph, after, count, [&](cudaStream_t stream) {
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
  });
}

// Each byte of an element is filled as a column of its own.
cudaError_t cudaGraphAddMemsetNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                                   size_t count, const FillNodeParameters* fill) {
  return add_node(node, graph, after, count, [&](cudaStream_t stream) {
    const unsigned size = fill == nullptr ? 0 : fill->element_bytes;
    cudaError_t status = size == 1 || size == 2 || size == 4 ? cudaSuccess : cudaErrorInvalidValue;
    for (std::size_t i = 0; status == cudaSuccess && i < fill->height * size; ++i) {
      status =
          cudaMemset2DAsync(static_cast<std::byte*>(fill->to) + i / size * fill->pitch + i % size,
                            size, fill->value >> 8 * (i % size), 1, fill->width, stream);
    }
    return status;
  });
}

cudaError_t cudaGraphAddHostNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                                 size_t count, const HostNodeParameters* host) {
  return add_node(node, graph, after, count, [&](cudaStream_t stream) {
    return host == nullptr ? cudaErrorInvalidValue
                           : cudaLaunchHostFunc(stream, host->function, host->data);
  });
}

cudaError_t cudaGraphAddChildGraphNode(NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                                       size_t count, GraphHandle child) {
  return add_node(node, graph, after, count,
                  [&](cudaStream_t stream) { return cudaGraphLaunch(child, stream); });
}

cudaError_t cudaGraphKernelNodeSetParams(NodeHandle node, const KernelNodeParameters* kernel) {
  return replace_kernel(node / kGraphStep * kGraphStep, node, kernel);
}

cudaError_t cudaGraphExecKernelNodeSetParams(GraphHandle executable, NodeHandle node,
                                             const KernelNodeParameters* kernel) {
  return replace_kernel(executable, node, kernel);
}
}
