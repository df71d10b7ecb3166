#include "host/board/boards_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "common/base/shell_word.h"
#include "common/os/files.h"
#include "host/suite/document.h"
#include "host/support/input_error.h"

namespace sil::board {
namespace {
namespace fs = std::filesystem;
using suite::Node;

constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

// ssh would take a leading dash for an option.
bool is_destination(const std::string& text) {
  const auto is_blank = [](unsigned char c) { return c <= ' '; };
  return !text.empty() && !text.starts_with('-') &&
         std::none_of(text.begin(), text.end(), is_blank);
}

bool is_variable_name(const std::string& name) {
  return !name.empty() && name.find_first_not_of(kNameCharacters) == std::string::npos &&
         (name[0] < '0' || name[0] > '9');
}

fs::path path_in(const Node& node, const fs::path& folder) {
  const char* home = std::getenv("HOME");
  if (node.string().empty()) node.fail(fmt::format("`{}` is empty", node.key));
  if (node.text.starts_with("~/") && home != nullptr) return home / fs::path(node.text.substr(2));
  return folder / node.text;
}

void read_key(const Node& entry, const fs::path& folder, Board& board) {
  entry.require_key_among(std::array<std::string, 7>{"ssh", "ssh_options", "environment", "address",
                                                     "tls", "target", "pool"});
  if (entry.key == "ssh") {
    board.ssh = entry.string();
    if (!is_destination(board.ssh))
      entry.fail("`ssh` is one word, such as \"user@host\"; options go in `ssh_options`");
  } else if (entry.key == "ssh_options") {
    for (const Node& option : entry.items()) board.ssh_options.push_back(option.string());
  } else if (entry.key == "environment") {
    for (const Node& variable : entry.table()) {
      if (!is_variable_name(variable.key)) variable.fail("this is no name for a variable");
      board.environment.emplace_back(variable.key, variable.string());
    }
  } else if (entry.key == "address") {
    board.address = entry.string();
    if (!board.address.starts_with("unix:") &&
        (!is_destination(board.address) || board.address.find(':') == std::string::npos))
      entry.fail("`address` is \"HOST:PORT\" or \"unix:PATH\"");
  } else if (entry.key == "pool") {
    for (const Node& member : entry.items()) {
      if (std::count(board.pool.begin(), board.pool.end(), member.string()) > 0)
        member.fail(fmt::format("`pool` has {} twice", member.text));
      board.pool.push_back(member.text);
    }
    if (board.pool.empty()) entry.fail("`pool` needs a board");
  } else if (entry.key == "tls") {
    board.tls = path_in(entry, folder);
  } else {
    board.on_cpu = entry.string() == "cpu";
    if (!board.on_cpu && entry.text != "gpu") entry.fail(R"(`target` is "gpu" or "cpu")");
  }
}

Board board_of(const Node& node, const fs::path& folder) {
  Board board{node.key};
  for (const Node& entry : node.table()) read_key(entry, folder, board);
  if (!board.pool.empty()) {
    if (node.table().size() > 1)
      node.fail("`pool` goes with no other key; its boards have their own");
    return board;
  }
  if (board.ssh.empty() == board.address.empty()) {
    node.fail(fmt::format("the board {} needs either `ssh` or `address`", board.name));
  }
  for (const Node& entry : node.table()) {
    const bool needs_ssh = entry.key == "ssh_options" || entry.key == "environment";
    if (needs_ssh ? board.ssh.empty() : entry.key == "tls" && board.address.empty()) {
      entry.fail(fmt::format("`{}` goes with `{}`", entry.key, needs_ssh ? "ssh" : "address"));
    }
  }
  return board;
}

// The node of each board. Throws suite::MistakeAt.
std::vector<Node> nodes_in(const std::string& text) {
  const Node document = suite::parse_document(text);
  for (const Node& section : document.table()) {
    section.require_key_among(std::array<std::string, 1>{"boards"});
  }
  const Node* boards = document.find("boards");
  if (boards == nullptr) return {};
  return {boards->table().begin(), boards->table().end()};
}

// Calls `work`, and gives its mistakes the file's name.
template <class Work>
auto in_file(const fs::path& file, const Work& work) {
  try {
    return work(fs::exists(file) ? os::read_file(file) : "");
  } catch (const suite::MistakeAt& mistake) {
    throw InputError(fmt::format("{}:{}: {}", file.string(), mistake.line, mistake.what()));
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

void save(const fs::path& file, const std::string& text) try {
  os::write_file(file, text);
} catch (const std::system_error& error) {
  throw InputError(fmt::format("{}. SIL_BOARDS can name another file", error.what()));
}

// TOML's basic strings are JSON's.
std::string toml_of(const nlohmann::json& value) {
  try {
    return value.dump();
  } catch (const nlohmann::json::exception&) {
    throw InputError("a board's name and keys must be UTF-8");
  }
}

std::string table_for(const Board& board, const std::string& line_break) {
  const bool is_bare =
      board.name.find_first_not_of(std::string(kNameCharacters) + "-") == std::string::npos;
  std::vector<std::string> lines = {
      fmt::format("[boards.{}]", is_bare ? board.name : toml_of(board.name))};
  const auto add = [&](const char* key, const auto& value) {
    if (!value.empty()) lines.push_back(fmt::format("{} = {}", key, toml_of(value)));
  };
  add("ssh", board.ssh);
  add("ssh_options", board.ssh_options);
  add("address", board.address);
  add("pool", board.pool);
  add("tls", board.tls.string());
  add("target", std::string(board.on_cpu ? "cpu" : ""));
  return fmt::format("{}{}", fmt::join(lines, line_break), line_break);
}

unsigned last_line_of(const Node& node) {
  unsigned last = node.line;
  for (const Node& child : node.children) last = std::max(last, last_line_of(child));
  return last;
}

bool same_content(const Node& left, const Node& right) {
  return left.kind == right.kind && left.key == right.key && left.text == right.text &&
         std::equal(left.children.begin(), left.children.end(), right.children.begin(),
                    right.children.end(), same_content);
}

bool holds_just(const std::string& text, const std::vector<Node>& wanted) {
  try {
    const std::vector<Node> found = nodes_in(text);
    return std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(), same_content);
  } catch (const suite::MistakeAt&) {
    return false;
  }
}

std::size_t start_of_line(const std::string& text, unsigned line) {
  std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (unsigned number = 1; number < line && at < text.size(); ++number) {
    at = std::min(text.find('\n', at), text.size() - 1) + 1;
  }
  return at;
}

}  // namespace

fs::path boards_file() {
  if (const char* named = std::getenv("SIL_BOARDS"); named != nullptr && *named != '\0')
    return named;
  return fs::exists("boards.toml") ? "boards.toml" : os::config_folder() / "boards.toml";
}

std::vector<Board> read_boards(const fs::path& file) {
  return in_file(file, [&](const std::string& text) {
    std::vector<Board> boards;
    for (const Node& node : nodes_in(text)) boards.push_back(board_of(node, file.parent_path()));
    return boards;
  });
}

Board find_board(const std::string& name) {
  if (name.find('@') != std::string::npos || name.starts_with("ssh://")) {
    if (!is_destination(name)) throw InputError("ssh can't connect to " + shell_word(name));
    return {.name = name, .ssh = name};
  }
  const fs::path file = boards_file();
  return in_file(file, [&](const std::string& text) {
    std::vector<std::string> others;
    // A mistake in another board's entry does not matter here.
    for (const Node& node : nodes_in(text)) {
      if (node.key == name) return board_of(node, file.parent_path());
      others.push_back(node.key);
    }
    throw InputError(fmt::format(
        "there is no board {}{}. To add it:\n  {}", name,
        others.empty() ? "" : fmt::format("; {} has {}", file.string(), fmt::join(others, ", ")),
        line_that_adds(name)));
  });
}

std::vector<Board> members_of(const Board& board) {
  if (board.pool.empty()) return {board};
  std::vector<Board> members;
  for (const std::string& name : board.pool) {
    if (!members.emplace_back(find_board(name)).pool.empty())
      throw InputError(
          fmt::format("the pool {} can't hold {}, which is a pool too", board.name, name));
  }
  return members;
}

std::string line_that_adds(const std::string& name) {
  return fmt::format("pil board add {} USER@HOST", shell_word(name));
}

void add_board(const fs::path& file, const Board& board) {
  if (!is_destination(board.name) || board.name.find('@') != std::string::npos) {
    throw InputError("a board's name is one word without @, such as jetson");
  }
  try {
    board_of(nodes_in(table_for(board, "\n")).at(0), "");
  } catch (const suite::MistakeAt& mistake) {
    throw InputError(mistake.what());
  }
  in_file(file, [&](std::string text) {
    std::vector<Node> wanted = nodes_in(text);
    for (const Node& node : wanted) {
      if (node.key != board.name) continue;
      node.fail(fmt::format("there is a board {} already; remove it first", board.name));
    }
    const std::string line_break = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
    if (!text.empty() && !text.ends_with('\n')) text += line_break;
    if (!text.empty() && !text.ends_with(line_break + line_break)) text += line_break;
    const std::string table = table_for(board, line_break);
    wanted.push_back(nodes_in(table).at(0));
    if (!holds_just(text + table, wanted)) {
      throw InputError(file.string() + " is laid out so that no table can follow; edit it by hand");
    }
    save(file, text + table);
  });
}

void remove_board(const fs::path& file, const std::string& name) {
  in_file(file, [&](const std::string& text) {
    std::vector<Node> wanted = nodes_in(text);
    const auto found = std::find_if(wanted.begin(), wanted.end(),
                                    [&](const Node& node) { return node.key == name; });
    if (found == wanted.end()) throw InputError(file.string() + " has no board " + name);
    const std::string before = text.substr(0, start_of_line(text, found->line));
    unsigned next_line = last_line_of(*found) + 1;
    wanted.erase(found);
    // A list's closing bracket may stand on a later line.
    for (std::size_t end = 0; end < text.size(); ++next_line) {
      end = start_of_line(text, next_line);
      if (holds_just(before + text.substr(end), wanted)) {
        return save(file, before + text.substr(end));
      }
    }
    throw InputError(fmt::format("in {}, {} shares its lines with other boards; edit it by hand",
                                 file.string(), name));
  });
}

}  // namespace sil::board
