#include "host/board/boards_file.h"

#include <gmock/gmock.h>

#include <random>

#include "common/os/files.h"
#include "host/support/input_error.h"

namespace sil::board {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class BoardsFile : public ::testing::Test {
 protected:
  std::vector<Board> read(const std::string& text) {
    os::write_file(file_, text);
    return read_boards(file_);
  }

  os::TemporaryFolder folder_;
  std::filesystem::path file_ = folder_.path() / "boards.toml";
};

TEST_F(BoardsFile, ReadsEveryKey) {
  EXPECT_THAT(
      read(R"([boards.a]
ssh = "me@orin"
ssh_options = ["-p", "2222"]
environment = { SIL_NVCC = "/opt/nvcc" }
target = "cpu"
[boards.b]
address = "orin:50051"
tls = "certs/client")"),
      ElementsAre(
          Board{"a", true, "me@orin", {"-p", "2222"}, {{"SIL_NVCC", "/opt/nvcc"}}},
          Board{.name = "b", .address = "orin:50051", .tls = folder_.path() / "certs/client"}));
}

TEST_F(BoardsFile, MistakesNameTheirLine) {
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"shh = 'a'", ":2: unknown key \"shh\"; did you mean \"ssh\""},
           {"", ":1: the board a needs either"},
           {"ssh = 'a'\naddress = 'a:1'", ":1: the board a needs either"},
           {"ssh = '-oProxyCommand=x'", ":2: `ssh` is one word"},
           {"ssh = 'me@a -p 22'", "ssh_options"},
           {"address = 'orin'", "HOST:PORT"},
           {"ssh = 'a'\ntls = 'x'", ":3: `tls` goes with `address`"},
           {"address = 'a:1'\nenvironment = {}", "goes with `ssh`"},
           {"ssh = 'a'\nenvironment = { 'A;B' = '' }", "no name for a variable"},
           {"ssh = 'a'\ntarget = 'auto'", "\"gpu\" or \"cpu\""}}) {
    EXPECT_THAT([&] { read("[boards.a]\n" + mistake.first); },
                ThrowsMessage<InputError>(HasSubstr(mistake.second)));
  }
}

TEST_F(BoardsFile, EditsKeepCommentsAndLineBreaks) {
  const std::string ours = "\xEF\xBB\xBF# Ours.\r\n[boards.a]\r\nssh = 'a' # Desk.\r\n\r\n";
  const std::string rack = "# In the rack.\r\n[boards.c]\r\nssh = 'c'\r\n";
  read(ours + "[boards.b]\r\nssh = 'b'\r\nssh_options = [\r\n'-4',\r\n]\r\n" + rack);
  remove_board(file_, "b");
  add_board(file_, {.name = "orin.2", .ssh = "me@x"});
  EXPECT_EQ(os::read_file(file_), ours + rack + "\r\n[boards.\"orin.2\"]\r\nssh = \"me@x\"\r\n");
}

TEST_F(BoardsFile, AnEditThatCannotBeMadeChangesNothing) {
  const std::string text = "boards = { a = { ssh = 'a' }, b = { ssh = 'b' } }";
  read(text);
  EXPECT_THROW(remove_board(file_, "a"), InputError);
  EXPECT_THROW(remove_board(file_, "c"), InputError);
  EXPECT_THROW(add_board(file_, {.name = "a", .ssh = "x"}), InputError);
  EXPECT_THROW(add_board(file_, {.name = "c", .ssh = "x"}), InputError);
  EXPECT_EQ(os::read_file(file_), text);
  read("[boards]\na = { ssh = 'a' }\nb.ssh = 'b'");
  remove_board(file_, "a");
  EXPECT_THAT(read_boards(file_), ElementsAre(Field(&Board::name, "b")));
}

TEST_F(BoardsFile, AnyEditsLeaveWhatAListWould) {
  const std::vector<std::string> pieces = {"a",  "b", ".", "\"",       "'",
                                           "\\", "#", "]", "\xC3\xA9", "="};
  std::mt19937 random(2);
  const auto word = [&] {
    return pieces[random() % pieces.size()] + pieces[random() % pieces.size()];
  };
  std::vector<Board> wanted;
  for (int edit = 0; edit < 300; ++edit) {
    if (!wanted.empty() && random() % 2 == 0) {
      const auto gone = wanted.begin() + random() % wanted.size();
      remove_board(file_, gone->name);
      wanted.erase(gone);
    } else {
      wanted.push_back({word() + std::to_string(edit), random() % 2 == 0, word(), {word() + "\n"}});
      add_board(file_, wanted.back());
    }
    ASSERT_EQ(read_boards(file_), wanted);
  }
}

}  // namespace
}  // namespace sil::board
