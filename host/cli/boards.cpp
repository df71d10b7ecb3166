#include "host/cli/boards.h"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "host/suite/document.h"
#include "host/support/input_error.h"
#include "target-agent/os/files.h"

namespace sil::cli {
namespace {
namespace fs = std::filesystem;

fs::path boards_file() {
  if (const char* named = std::getenv("SIL_BOARDS"); named != nullptr && *named != '\0')
    return named;
  const fs::path in_config = os::config_folder() / "boards.toml";
  return !fs::exists("boards.toml") && fs::exists(in_config) ? in_config : "boards.toml";
}

std::string address_of(const suite::Node& board) {
  for (const suite::Node& entry : board.table()) {
    if (entry.key == "ssh" || entry.key == "target") {
      entry.fail(
          fmt::format("`{}` is not supported yet; start `sil-agent --listen` and give its "
                      "`address`",
                      entry.key));
    }
    entry.require_key_among(std::array<std::string, 1>{"address"});
  }
  const suite::Node* address = board.find("address");
  if (address == nullptr) board.fail("the board needs an `address`");
  return address->string();
}

}  // namespace

std::string address_of_board(const std::string& name) {
  const fs::path file = boards_file();
  const std::string advice =
      fmt::format("there is no board {0}; add to {1}:\n[boards.{0}]\naddress = \"127.0.0.1:50051\"",
                  name, file.string());
  if (name.find('@') != std::string::npos) {
    throw InputError("--board user@host is not supported yet; name a board that has an `address`");
  }
  if (!fs::exists(file)) throw InputError(advice);
  try {
    const suite::Node document = suite::parse_document(os::read_file(file));
    for (const suite::Node& section : document.table()) {
      section.require_key_among(std::array<std::string, 1>{"boards"});
      for (const suite::Node& board : section.table()) {
        if (board.key == name) return address_of(board);
      }
    }
  } catch (const suite::MistakeAt& mistake) {
    throw InputError(fmt::format("{}:{}: {}", file.string(), mistake.line, mistake.what()));
  }
  throw InputError(advice);
}

}  // namespace sil::cli
