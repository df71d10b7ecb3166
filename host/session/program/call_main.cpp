// Linked with a program that has its own main(), to make an entry of it. It suits C++14.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csetjmp>
#include <cstdint>
#include <cstring>
#include <vector>

namespace {

std::jmp_buf after_main;
long main_thread = 0;
int given_status = 0;

}  // namespace

extern "C" {

// It tells the worker that a second call would meet what the first has left.
__attribute__((visibility("default"))) int sil_runs_once = 1;

int silpil_users_main(int count, char** words, char** environment) __asm__("main");

// The program's own calls of exit() end here, so that the checks after the call still run.
[[noreturn]] __attribute__((visibility("hidden"))) void silpil_exit(int status) __asm__("exit");
void silpil_exit(int status) {
  if (::syscall(SYS_gettid) == main_thread) {
    given_status = status;
    std::longjmp(after_main, 1);
  }
  reinterpret_cast<void (*)(int)>(::dlsym(RTLD_DEFAULT, "exit"))(status);
  ::_exit(status);
}
}

// `command_line` holds the folder to run in and then each word, all ended by a zero. An empty
// folder leaves the worker's own.
int silpil_call_main(int bytes, const std::uint8_t* command_line) {
  // The program may keep pointers into these.
  std::vector<char>& text = *new std::vector<char>(command_line, command_line + bytes);
  std::vector<char*>& words = *new std::vector<char*>;
  for (std::size_t at = std::strlen(text.data()) + 1; at < text.size();
       at += std::strlen(&text[at]) + 1)
    words.push_back(&text[at]);
  words.push_back(nullptr);
  if (text[0] != '\0' && ::chdir(text.data()) != 0) return 126;
  main_thread = ::syscall(SYS_gettid);
  if (setjmp(after_main) == 0)
    given_status = silpil_users_main(static_cast<int>(words.size() - 1), words.data(), environ);
  // A shell sees no more of it.
  return given_status & 0xFF;
}
