#include "host/report/json_stream.h"

namespace sil::report {

void JsonStream::put(const Json& value) {
  const std::string text = value.dump(1, ' ', false, Json::error_handler_t::replace);
  std::string indented;
  indented.reserve(2 * text.size());
  // Line breaks within strings are escaped, so these are all between values.
  std::size_t start = 0;
  for (std::size_t end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1)
    indented.append(text, start, end - start).append(line_break_);
  sink_(indented.append(text, start));
}

void JsonStream::put_with_list(const Json& object, std::string_view key, std::size_t count,
                               const std::function<void(std::size_t)>& put_item) {
  open("{");
  for (auto member = object.begin(); member != object.end(); ++member) {
    start_item(member == object.begin());
    put(member.key());
    sink_(": ");
    if (member.key() == key) {
      put_list(count, put_item);
    } else {
      put(member.value());
    }
  }
  close("}");
}

void JsonStream::put_list(std::size_t count, const std::function<void(std::size_t)>& put_item) {
  if (count == 0) return sink_("[]");
  open("[");
  for (std::size_t i = 0; i < count; ++i) {
    start_item(i == 0);
    put_item(i);
  }
  close("]");
}

void JsonStream::open(std::string_view bracket) {
  sink_(bracket);
  line_break_ += ' ';
}

void JsonStream::start_item(bool is_first) {
  if (!is_first) sink_(",");
  sink_(line_break_);
}

void JsonStream::close(std::string_view bracket) {
  line_break_.pop_back();
  sink_(line_break_);
  sink_(bracket);
}

}  // namespace sil::report
