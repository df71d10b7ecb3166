#pragma once

// Logs what a program has done with a file. These run inside other people's programs, perhaps in a
// signal handler or after a fork, so they allocate nothing and leave errno as it was. Each takes
// the result of the call that it follows, and does nothing while no log is named.
namespace sil::observer {

// A relative path starts at the folder `at`, which is a descriptor or AT_FDCWD.
void note_open(int at, const char* path, int flags, int descriptor);
void note_stream(const char* path, const char* mode, int descriptor);
void note_question(int at, const char* path, int result);
void note_renamed_to(int at, const char* path, int result);
void note_resolved(const char* path, bool has_succeeded);
void note_listing(int at, const char* path);
// Of glob(), which lists the folder before the pattern's last part.
void note_pattern(const char* pattern);

// Before stat(). If that asks about the log itself, this logs the libraries that are new, and the
// call should fail without costing a system call.
bool is_request_for_libraries(const char* path);

}  // namespace sil::observer
