#pragma once

#include <functional>

#include "common/os/file_in_pieces.h"
#include "host/report/json_document.h"

namespace sil::report {

// Writes the text that the library would make of a whole document, while only one item of a long
// list exists at a time. The text is always valid UTF-8.
class JsonStream {
 public:
  explicit JsonStream(const os::Sink& sink) : sink_(sink) {}

  void put(const Json& value);
  // Puts `object`, but for its member `key` a list of `count` items. `put_item` puts each.
  void put_with_list(const Json& object, std::string_view key, std::size_t count,
                     const std::function<void(std::size_t)>& put_item);

 private:
  void put_list(std::size_t count, const std::function<void(std::size_t)>& put_item);
  void open(std::string_view bracket);
  void start_item(bool is_first);
  void close(std::string_view bracket);

  const os::Sink& sink_;
  // With the indent of the current depth.
  std::string line_break_ = "\n";
};

}  // namespace sil::report
