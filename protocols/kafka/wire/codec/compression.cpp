#include "compression.hpp"

#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <span>

namespace weir::kafka::api {
namespace {

void require_intact(bool intact) {
  if (!intact) {
    throw Malformed("the compressed records are damaged");
  }
}

void require_within(std::size_t size, std::size_t limit) {
  if (size > limit) {
    throw TooLarge("the records decompress to more than " + std::to_string(limit) + " bytes");
  }
}

struct StreamProgress {
  std::size_t read = 0;
  std::size_t written = 0;
  bool frame_ended = false;
};

/// Steps a streaming decoder until the input and a frame end together. Room grows with what has really come out.
template <class Step>
std::string run_decoder(std::string_view in, std::size_t limit, Step step) {
  std::string out;
  std::size_t size = 0;
  for (bool done = false; !done;) {
    if (size == out.size()) {
      out.resize(std::min(std::max(2 * size, 4 * in.size() + 64), limit + 1));
    }
    const StreamProgress progress = step(in, std::span(out).subspan(size));
    require_intact(progress.read + progress.written > 0);
    in.remove_prefix(progress.read);
    size += progress.written;
    require_within(size, limit);
    done = progress.frame_ended && in.empty();
  }
  out.resize(size);
  return out;
}

std::string from_gzip(std::string_view bytes, std::size_t limit) {
  constexpr int gzip_wrapper = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + gzip_wrapper) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  return run_decoder(bytes, limit, [&](std::string_view in, std::span<char> room) {
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(in.data()));
    stream.avail_in = static_cast<uInt>(in.size());
    stream.next_out = reinterpret_cast<Bytef*>(room.data());
    stream.avail_out = static_cast<uInt>(room.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    require_intact(status == Z_OK || (status == Z_STREAM_END && inflateReset(&stream) == Z_OK));
    return StreamProgress{in.size() - stream.avail_in, room.size() - stream.avail_out, status == Z_STREAM_END};
  });
}

std::string from_lz4(std::string_view bytes, std::size_t limit) {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) != 0) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> cleanup(context,
                                                                                     LZ4F_freeDecompressionContext);
  return run_decoder(bytes, limit, [&](std::string_view in, std::span<char> room) {
    std::size_t read = in.size();
    std::size_t written = room.size();
    const std::size_t wanted = LZ4F_decompress(context, room.data(), &written, in.data(), &read, nullptr);
    require_intact(LZ4F_isError(wanted) == 0);
    return StreamProgress{read, written, wanted == 0};
  });
}

std::string from_zstd(std::string_view bytes, std::size_t limit) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) {
    throw std::bad_alloc();
  }
  return run_decoder(bytes, limit, [&](std::string_view in, std::span<char> room) {
    ZSTD_inBuffer source{in.data(), in.size(), 0};
    ZSTD_outBuffer target{room.data(), room.size(), 0};
    const std::size_t wanted = ZSTD_decompressStream(context.get(), &target, &source);
    require_intact(ZSTD_isError(wanted) == 0);
    return StreamProgress{source.pos, target.pos, wanted == 0};
  });
}

void append_snappy_block(std::string& out, std::string_view block, std::size_t limit) {
  constexpr std::size_t best_ratio = 22;  // Three bytes copy at most 64, so a greater claim is not worth allocating.
  std::size_t size = 0;
  require_intact(snappy::GetUncompressedLength(block.data(), block.size(), &size) && size <= best_ratio * block.size());
  const std::size_t start = out.size();
  require_within(start + size, limit);
  out.resize(start + size);
  require_intact(snappy::RawUncompress(block.data(), block.size(), out.data() + start));
}

/// Java's client sends blocks in xerial's framing, and librdkafka one bare block.
std::string from_snappy(std::string_view bytes, std::size_t limit) {
  constexpr std::string_view xerial_magic("\x82SNAPPY\0", 8);
  constexpr int xerial_header_size = 16;
  std::string out;
  if (!bytes.starts_with(xerial_magic)) {
    append_snappy_block(out, bytes, limit);
    return out;
  }
  take_bytes(bytes, xerial_header_size);
  while (!bytes.empty()) {
    append_snappy_block(out, take_bytes(bytes, take<std::int32_t>(bytes)), limit);
  }
  return out;
}

}  // namespace

std::string decompress(Compression compression, std::string_view bytes, std::size_t limit) {
  switch (compression) {
    case Compression::none:
      return std::string(bytes);
    case Compression::gzip:
      return from_gzip(bytes, limit);
    case Compression::snappy:
      return from_snappy(bytes, limit);
    case Compression::lz4:
      return from_lz4(bytes, limit);
    case Compression::zstd:
      return from_zstd(bytes, limit);
  }
  throw Malformed("the kind of compression is unknown");
}

}  // namespace weir::kafka::api
