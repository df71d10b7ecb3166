#include "common/os/name_tables.h"

#include <ar.h>
#include <elf.h>

#include <charconv>
#include <cstdint>
#include <cstring>

namespace sil::os {
namespace {

std::string_view part_of(std::string_view bytes, std::uint64_t start, std::uint64_t length) {
  return start <= bytes.size() ? bytes.substr(start, length) : std::string_view();
}

// What lies past the end is zeros.
template <class Record>
Record record_at(std::string_view bytes, std::uint64_t start) {
  Record record{};
  part_of(bytes, start, sizeof record).copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

std::string tables_of_elf(std::string_view bytes) {
  const auto elf = record_at<Elf64_Ehdr>(bytes, 0);
  std::string tables;
  for (std::size_t i = 0; i < elf.e_shnum && tables.size() < bytes.size(); ++i) {
    const auto section = record_at<Elf64_Shdr>(bytes, elf.e_shoff + i * sizeof(Elf64_Shdr));
    if (section.sh_type == SHT_STRTAB) tables += part_of(bytes, section.sh_offset, section.sh_size);
  }
  // It was stripped of its sections, or has too many to count them in its header.
  return tables.empty() ? std::string(bytes) : tables;
}

std::string tables_of_archive(std::string_view bytes) {
  std::string tables;
  for (std::size_t at = SARMAG; at + sizeof(ar_hdr) <= bytes.size();) {
    const auto header = record_at<ar_hdr>(bytes, at);
    std::uint64_t size = 0;
    std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), size);
    const std::string_view member = part_of(bytes, at + sizeof header, size);
    tables += member.starts_with(ELFMAG) ? tables_of_elf(member) : '\0' + std::string(member);
    at += sizeof header + size + size % 2;
  }
  return tables;
}

}  // namespace

std::string name_tables_of(std::string_view bytes) {
  return bytes.starts_with(ELFMAG)  ? tables_of_elf(bytes)
         : bytes.starts_with(ARMAG) ? tables_of_archive(bytes)
                                    : std::string(bytes);
}

}  // namespace sil::os
