// Debian's archives read this variable, which glibc has from 2.32 on. Zero is always right.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char __libc_single_threaded = 0;
