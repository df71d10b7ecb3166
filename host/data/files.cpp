#include "host/data/files.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "common/base/digest.h"
#include "common/os/files.h"
#include "common/os/process.h"
#include "host/data/csv.h"
#include "host/data/npy.h"
#include "host/data/png.h"
#include "host/data/zip.h"

namespace sil::data {
namespace {
namespace fs = std::filesystem;

std::string extension_of(const fs::path& file) {
  return boost::to_lower_copy(file.extension().string());
}

std::string dotted(const Place& place) {
  return place.name + (place.name.empty() || place.field.empty() ? "" : ".") + place.field;
}

// An entry of a .npz file, and the field of it that is meant.
struct Member {
  std::string entry;
  std::string field;
};

// Names may have dots, so "a.b" may be an array, or a field of the array "a".
std::vector<Member> members_meant(const ZipReader& archive, const Place& place) {
  std::vector<Member> members;
  const std::string wanted = dotted(place);
  for (std::size_t end = wanted.size(); end != std::string::npos && end > 0;
       end = wanted.rfind('.', end - 1)) {
    const std::string entry = wanted.substr(0, end) + ".npy";
    if (archive.has(entry))
      members.push_back({entry, wanted.substr(std::min(end + 1, wanted.size()))});
  }
  std::vector<std::string> names = archive.names();
  if (place.name.empty() && names.size() == 1) members.push_back({names[0], place.field});
  if (!members.empty()) return members;
  for (std::string& name : names) name = name.substr(0, name.rfind(".npy"));
  throw Unusable(fmt::format(
      "{} {}",
      wanted.empty() ? "needs a name after a colon, one of" : "has no array " + wanted + ", only",
      fmt::join(names, ", ")));
}

Array read_npz(const Place& place) {
  ZipReader archive(place.file);
  std::vector<Member> members = members_meant(archive, place);
  const Member likeliest = members.front();
  if (members.size() > 1) {
    std::erase_if(members, [&](const Member& member) {
      return !npy_has(archive.read_start(member.entry, kLongestNpyStart), member.field);
    });
  }
  if (members.size() > 1) {
    throw Unusable(fmt::format("has {} both in {} and in {}; save one of them under another name",
                               dotted(place), members[0].entry, members[1].entry));
  }
  const Member& member = members.empty() ? likeliest : members.front();
  return read_npy(archive.read(member.entry), member.field);
}

Array read_mat(const Place& place) {
  const os::TemporaryFolder folder(os::scratch_folder());
  const fs::path converted = folder.path() / "array.npy";
  const os::Finished finished = os::run(
      {{(os::installation_root() / "libexec/silpil/sil-read-mat").string(), place.file.string(),
        place.name + (place.field.empty() ? "" : "." + place.field), converted.string()}},
      std::chrono::minutes(10));
  if (finished.status.succeeded()) return read_npy(os::read_file(converted));
  if (finished.status.code != 1)
    throw Unusable("is damaged: reading it ended with " + finished.status.text());
  throw Unusable(finished.output.substr(finished.output.rfind('\n') + 1));
}

std::string contents_of(const fs::path& file) {
  if (fs::file_size(file) > kLargestArray + kLongestNpyStart) {
    throw Unusable(fmt::format("is more than {} GiB", kLargestArray >> 30));
  }
  return os::read_file(file);
}

Array read_npy_file(const Place& place) { return read_npy(contents_of(place.file), dotted(place)); }

Array read_csv_file(const Place& place) {
  if (fs::file_size(place.file) > kLargestCsvFile) {
    throw Unusable(
        fmt::format("is more than {} GiB of text; use .npy for that much", kLargestCsvFile >> 30));
  }
  return read_csv(contents_of(place.file), dotted(place));
}

Array read_png_file(const Place& place) {
  if (!dotted(place).empty())
    throw Unusable("is one image, without a part called " + dotted(place));
  return read_png(contents_of(place.file));
}

// The formats of data files, by their extensions.
const std::map<std::string, Array (*)(const Place&)> kReaders = {
    {".npy", read_npy_file}, {".npz", read_npz},      {".mat", read_mat},
    {".csv", read_csv_file}, {".tsv", read_csv_file}, {".png", read_png_file}};

// What a checkout without Git LFS has in place of the file.
void refuse_placeholder(const fs::path& file) {
  constexpr std::uintmax_t kLargestPointer = 1024;
  if (fs::file_size(file) == 0) throw Unusable("is empty");
  if (fs::file_size(file) < kLargestPointer &&
      os::read_file(file).starts_with("version https://git-lfs")) {
    throw Unusable("is only a pointer of Git LFS; run git lfs pull");
  }
}

}  // namespace

bool is_data_file(const fs::path& file) { return kReaders.contains(extension_of(file)); }

Array read_array(const Place& place) try {
  refuse_placeholder(place.file);
  const auto reader = kReaders.find(extension_of(place.file));
  return reader != kReaders.end() ? reader->second(place) : read_csv_file(place);
} catch (const std::system_error& error) {
  throw Unusable(std::string("cannot be read: ") + error.what());
}

std::shared_ptr<const Files::Elements> Files::elements_of(const Array& array, ElementType type,
                                                          bool is_complex) {
  Elements elements{as_elements(array, type, is_complex)};
  elements.digest =
      Hasher().add_field(shape_text(elements.array.shape)).add(elements.array.bytes).finish();
  return std::make_shared<const Elements>(std::move(elements));
}

std::shared_ptr<const Files::Elements> Files::read(const Place& place, ElementType type,
                                                   bool is_complex) try {
  std::shared_ptr<const Elements>& known = known_[{place, type.scalar, type.lanes, is_complex}];
  if (known) return known;
  return known = elements_of(read_array(place), type, is_complex);
} catch (const std::bad_alloc&) {
  throw Unusable("does not fit in the memory that this process may use");
}

}  // namespace sil::data
