// Streams, events and host callbacks.
#include "target-agent/emulator/api/host_callbacks.h"
#include "target-agent/emulator/device.h"
#include "target-agent/worker/holdings.h"

using namespace sil::emulator;

namespace {

Event& event_of(Device& state, cudaEvent_t handle) {
  const auto found = state.events.find(handle);
  require(found != state.events.end(), cudaErrorInvalidResourceHandle, "the event does not exist");
  return found->second;
}

// For the host to wait on.
const std::shared_ptr<Work>& work_of(Device& state, cudaEvent_t handle) {
  const Event& event = event_of(state, handle);
  require(event.capture.expired(), cudaErrorCapturedEvent);
  return event.work;
}

// Says "not ready" once, so that code must cope with it, and then lets a polling loop end.
void query(Device& state, const std::shared_ptr<Work>& work) {
  if (!work || work->done) return;
  require(std::exchange(work->queried, true), cudaErrorNotReady);
  state.streams.finish(work);
  state.require_health();
}

// The legacy stream is ready only once the blocking streams are too.
void query_legacy(Device& state) {
  Stream& legacy = state.stream(cudaStreamLegacy);
  const bool polled = legacy.last && !legacy.last->done && legacy.last->queried;
  const std::shared_ptr<Work> marker = state.streams.enqueue(legacy, nullptr);
  marker->queried = polled || marker->after.empty();
  query(state, marker);
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api_call([&](Device& state) {
    require(stream != nullptr && flags <= cudaStreamNonBlocking);
    *stream = state.streams.create(flags);
    sil::worker::holdings().add(sil_module::kStreams, *stream);
  });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api_call([&](Device& state) {
    require(flags != nullptr);
    *flags = state.stream(stream).flags;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api_call([&](Device& state) {
    require(stream != nullptr && stream != cudaStreamLegacy && stream != cudaStreamPerThread,
            cudaErrorInvalidResourceHandle, "it is a default stream");
    state.stream(stream).destroyed = true;
    sil::worker::holdings().remove(sil_module::kStreams, stream);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api_call([&](Device& state) { state.synchronize(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api_call([&](Device& state) {
    state.forbid_in_capture(&state.stream(stream));
    if (state.streams.is_legacy(state.stream(stream))) return query_legacy(state);
    query(state, state.stream(stream).last);
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return api_call([&](Device& state) {
    require(flags <= 1);
    Stream& waiting = state.stream(stream);
    const Event& awaited = event_of(state, event);
    const std::shared_ptr<Capture> own = state.capture_of(waiting);
    const std::shared_ptr<Capture> events = awaited.capture.lock();
    if (!own && !events) return void(state.streams.enqueue(waiting, nullptr, awaited.work));
    if (!events && !awaited.work) return;
    require(events && (!own || own == events), cudaErrorStreamCaptureIsolation);
    Capture::Ends& ends = events->ends[&waiting];
    ends.insert(ends.end(), awaited.captured_after.begin(), awaited.captured_after.end());
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return api_call([&](Device& state) {
    require(callback != nullptr && flags == 0);
    state.forbid_in_capture(&state.stream(stream));
    finish_when_idle(state.streams.enqueue(state.stream(stream),
                                           [=] { callback(stream, device().sticky_error, data); }));
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api_call([&](Device& state) {
    require(function != nullptr);
    state.enqueue(stream, [=] { function(data); });
    if (!state.capture_of(state.stream(stream))) finish_when_idle(state.stream(stream).last);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api_call([&](Device& state) {
    require(event != nullptr && flags <= 7);
    *event = reinterpret_cast<cudaEvent_t>(state.next_event++);
    state.events[*event].flags = flags;
    sil::worker::holdings().add(sil_module::kEvents, *event);
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return api_call([&](Device& state) {
    event_of(state, event);
    state.events.erase(event);
    sil::worker::holdings().remove(sil_module::kEvents, event);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api_call([&](Device& state) {
    Event& recorded = event_of(state, event);
    const std::shared_ptr<Capture> capture = state.capture_of(state.stream(stream));
    recorded = {.flags = recorded.flags, .capture = capture};
    if (capture) return void(recorded.captured_after = capture->ends[&state.stream(stream)]);
    const auto time = std::make_shared<std::chrono::steady_clock::time_point>();
    recorded.work = state.streams.enqueue(state.stream(stream),
                                          [time] { *time = std::chrono::steady_clock::now(); });
    recorded.time = time;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call([&](Device& state) {
    state.streams.finish(work_of(state, event));
    state.require_health();
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return api_call([&](Device& state) { query(state, work_of(state, event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return api_call([&](Device& state) {
    require(milliseconds != nullptr);
    const Event& first = event_of(state, start);
    const Event& last = event_of(state, end);
    require(first.work && last.work && ((first.flags | last.flags) & cudaEventDisableTiming) == 0,
            cudaErrorInvalidResourceHandle, "an event was not recorded with timing");
    query(state, last.work);
    state.streams.finish(first.work);
    *milliseconds = std::chrono::duration<float, std::milli>(*last.time - *first.time).count();
  });
}
