#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

// Arrays travel end to end, cut into pieces without regard to where each begins.
namespace sil::wire {

// Fills `piece` again and again, and calls `send` each time, until that returns false.
bool send_chunks(std::span<const std::span<const std::byte>> arrays, std::string& piece,
                 const std::function<bool()>& send);

// Calls `next` until `arrays` are full. Bytes beyond them are std::invalid_argument.
void receive_chunks(std::span<const std::span<std::byte>> arrays,
                    const std::function<std::string()>& next);

}  // namespace sil::wire
