#include "host/data/png.h"

#include <png.h>

#include <vector>

namespace sil::data {
namespace {

struct Decoder {
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }

  // libpng asks only that this does not return, and keeps nothing on its stack that needs freeing.
  static void fail(png_structp /*png*/, const char* cause) {
    throw Unusable(std::string("is no sound PNG file: ") + cause);
  }

  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);
};

void take_bytes(png_structp png, png_bytep to, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) throw Unusable("is cut short");
  std::memcpy(to, rest.data(), count);
  rest.remove_prefix(count);
}

}  // namespace

Array read_png(std::string_view file) {
  const Decoder decoder;
  png_structp png = decoder.png;
  png_set_read_fn(png, &file, take_bytes);
  png_read_info(png, decoder.info);
  // Deflate shrinks nothing further than this, so a header that claims more gets no memory.
  constexpr std::size_t kBestCompression = 1032;
  if (png_get_rowbytes(png, decoder.info) * png_get_image_height(png, decoder.info) >
      kBestCompression * file.size()) {
    throw Unusable("is cut short");
  }
  if (png_get_color_type(png, decoder.info) == PNG_COLOR_TYPE_PALETTE) png_set_palette_to_rgb(png);
  png_set_packing(png);
  png_set_swap(png);
  png_set_interlace_handling(png);
  png_read_update_info(png, decoder.info);

  Array image{png_get_bit_depth(png, decoder.info) == 16 ? Scalar::u16 : Scalar::u8,
              false,
              {png_get_image_height(png, decoder.info), png_get_image_width(png, decoder.info)}};
  if (const unsigned channels = png_get_channels(png, decoder.info); channels > 1) {
    image.shape.push_back(channels);
  }
  image.bytes.resize(image.needed_bytes());
  std::vector<png_bytep> rows(image.shape[0]);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] =
        reinterpret_cast<png_bytep>(image.data()) + row * png_get_rowbytes(png, decoder.info);
  }
  png_read_image(png, rows.data());
  png_read_end(png, nullptr);
  return image;
}

}  // namespace sil::data
