#include "host/data/zip.h"

#include <fmt/core.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <array>
#include <cstring>

#include "host/data/array.h"

namespace sil::data {
namespace {

constexpr std::size_t kPiece = 1 << 24;

void check_written(int status) {
  if (status != ZIP_OK) throw Unusable(fmt::format("cannot be written: {}", std::strerror(errno)));
}

}  // namespace

ZipReader::ZipReader(const std::filesystem::path& file)
    : archive_(unzOpen64(file.c_str()), unzClose) {
  if (!archive_) throw Unusable("is cut short, or is no zip archive");
  int status = unzGoToFirstFile(archive_.get());
  for (; status == UNZ_OK; status = unzGoToNextFile(archive_.get())) {
    std::array<char, 4096> name{};
    unz64_file_pos place{};
    unzGetCurrentFileInfo64(archive_.get(), nullptr, name.data(), name.size() - 1, nullptr, 0,
                            nullptr, 0);
    unzGetFilePos64(archive_.get(), &place);
    places_[name.data()] = {place.pos_in_zip_directory, place.num_of_file};
  }
  if (status != UNZ_END_OF_LIST_OF_FILE) throw Unusable("is empty or damaged");
}

std::vector<std::string> ZipReader::names() const {
  std::vector<std::string> all;
  all.reserve(places_.size());
  for (const auto& entry : places_) all.push_back(entry.first);
  return all;
}

std::string ZipReader::read(const std::string& name) { return read_start(name, UINT64_MAX); }

std::string ZipReader::read_start(const std::string& name, std::uint64_t count) {
  if (!has(name)) throw Unusable("has no " + name);
  const unz64_file_pos place{places_[name].first, places_[name].second};
  unz_file_info64 info{};
  bool is_sound = unzGoToFilePos64(archive_.get(), &place) == UNZ_OK &&
                  unzGetCurrentFileInfo64(archive_.get(), &info, nullptr, 0, nullptr, 0, nullptr,
                                          0) == UNZ_OK &&
                  unzOpenCurrentFile(archive_.get()) == UNZ_OK;
  const std::uint64_t size = std::min<std::uint64_t>(info.uncompressed_size, count);
  if (size > kLargestArray + kPiece) {
    throw Unusable(fmt::format("has more than {} GiB in {}", kLargestArray >> 30, name));
  }
  // It grows with what is really there, whatever size a damaged entry claims.
  std::string bytes;
  while (is_sound && bytes.size() < size) {
    const std::size_t piece = std::min<std::size_t>(kPiece, size - bytes.size());
    bytes.resize(bytes.size() + piece);
    is_sound = unzReadCurrentFile(archive_.get(), &bytes[bytes.size() - piece], piece) ==
               static_cast<int>(piece);
  }
  if (unzCloseCurrentFile(archive_.get()) != UNZ_OK || !is_sound)
    throw Unusable("is damaged in " + name);
  return bytes;
}

ZipWriter::ZipWriter(const std::filesystem::path& file)
    : archive_(zipOpen64(file.c_str(), APPEND_STATUS_CREATE),
               [](void* open) { zipClose(open, nullptr); }) {
  if (!archive_) check_written(ZIP_ERRNO);
}

void ZipWriter::add(const std::string& name, std::string_view bytes) {
  zip_fileinfo info{};
  info.tmz_date.tm_mday = 1;
  info.tmz_date.tm_year = 1980;
  const int is_large = bytes.size() >= UINT32_MAX / 2 ? 1 : 0;
  check_written(zipOpenNewFileInZip64(archive_.get(), name.c_str(), &info, nullptr, 0, nullptr, 0,
                                      nullptr, Z_DEFLATED, Z_BEST_SPEED, is_large));
  for (; !bytes.empty(); bytes.remove_prefix(std::min(kPiece, bytes.size()))) {
    check_written(
        zipWriteInFileInZip(archive_.get(), bytes.data(), std::min(kPiece, bytes.size())));
  }
  check_written(zipCloseFileInZip(archive_.get()));
}

void ZipWriter::finish() { check_written(zipClose(archive_.release(), nullptr)); }

}  // namespace sil::data
