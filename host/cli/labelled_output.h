#pragma once

#include <iostream>
#include <mutex>
#include <sstream>
#include <string>

namespace sil::cli {

// Standard output for one of several boards. At each flush, its lines go out together, each after
// the label.
class LabelledOutput : public std::ostream {
 public:
  explicit LabelledOutput(std::string label) : std::ostream(nullptr), buffer_(std::move(label)) {
    rdbuf(&buffer_);
  }

 private:
  class Buffer : public std::stringbuf {
   public:
    explicit Buffer(std::string label) : label_(std::move(label)) {}

   protected:
    int sync() override {
      static std::mutex shared_output;
      const std::scoped_lock lock(shared_output);
      std::istringstream lines(str());
      str("");
      for (std::string line; std::getline(lines, line);) {
        if (!line.empty()) std::cout << label_ << line << '\n';
      }
      std::cout.flush();
      return 0;
    }

   private:
    std::string label_;
  };

  Buffer buffer_;
};

}  // namespace sil::cli
