#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

// Arrays travel end to end, cut into pieces without regard to where each begins.
namespace sil::wire {

// For a program that carries arrays, before it starts threads. Otherwise malloc hands each piece's
// memory back to the system, and takes it anew for the next.
void keep_memory_of_chunks();

// Fills `piece` again and again, and calls `send` each time, until that returns false.
bool send_chunks(std::span<const std::span<const std::byte>> arrays, std::string& piece,
                 const std::function<bool()>& send);

// Calls `next` until `arrays` are full. Bytes beyond them are std::invalid_argument.
void receive_chunks(std::span<const std::span<std::byte>> arrays,
                    const std::function<std::string_view()>& next);

}  // namespace sil::wire
