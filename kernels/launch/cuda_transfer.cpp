#include "kernels/launch/cuda_transfer.h"

#include <algorithm>

#include "kernels/launch/cuda_entries.h"
#include "kernels/launch/cuda_histogram.h"

namespace tacit {
namespace {

// A batch of jobs ends once it passes one of these.
constexpr std::size_t kBatchBytes = std::size_t{1} << 28U;
constexpr std::int32_t kBatchBins = 1 << 30;

constexpr std::size_t kWordsPerBlock = 8192;

// An array on the card, and its place among the packed words of its batch.
struct Piece {
  std::uint32_t* device;
  std::size_t words;
  std::size_t offset;
  std::int32_t first_bin = 0;  // A batch shares one histogram, where each job has its own bins.
};

struct Batch {
  std::vector<Piece> arrays, key_lists;
  std::size_t array_words = 0;
  std::size_t keys = 0;
  std::int32_t bins = 0;

  bool is_full() const { return 4 * (array_words + keys) >= kBatchBytes || bins >= kBatchBins; }
};

std::uint32_t* as_words(const void* address) {
  return static_cast<std::uint32_t*>(const_cast<void*>(address));
}

// Lists what a job asks for, and answers with zeros.
class Rehearsal final : public Port {
 public:
  Batch batch;

  Histogram histogram(std::int32_t* keys, std::size_t count, std::int32_t bins) override {
    batch.key_lists.push_back({as_words(keys), count, batch.keys, batch.bins});
    batch.keys += count;
    batch.bins += bins;
    return {};
  }

 private:
  void write_bytes(void* target, std::span<const std::byte> bytes) override {
    list(target, bytes.size());
  }
  void read_bytes(const void* source, std::span<std::byte> bytes) override {
    list(source, bytes.size());
  }

  void list(const void* device, std::size_t bytes) {
    batch.arrays.push_back({as_words(device), bytes / 4, batch.array_words});
    batch.array_words += bytes / 4;
  }
};

// Stands for the card's arrays with their packed copies.
class PackedPort final : public Port {
 public:
  PackedPort(const Batch& batch, std::uint32_t* packed, Histogram shared = {})
      : arrays_(batch.arrays),
        key_lists_(batch.key_lists),
        packed_(packed),
        shared_(std::move(shared)) {}

  Histogram histogram(std::int32_t* keys, std::size_t count, std::int32_t bins) override {
    const std::int32_t first_bin = take(key_lists_, keys, count).first_bin;
    const auto place = [&](std::int32_t key) {
      return std::lower_bound(shared_.keys.begin(), shared_.keys.end(), key) - shared_.keys.begin();
    };
    const auto [begin, end] = std::pair(place(first_bin), place(first_bin + bins));
    Histogram own{{shared_.keys.begin() + begin, shared_.keys.begin() + end},
                  {shared_.counts.begin() + begin, shared_.counts.begin() + end}};
    for (std::int32_t& key : own.keys) key -= first_bin;
    return own;
  }

 private:
  // Pieces come in the rehearsal's order, though a job may pass over some.
  static const Piece& take(std::span<const Piece>& pieces, const void* device, std::size_t words) {
    const auto found = std::find_if(pieces.begin(), pieces.end(), [&](const Piece& piece) {
      return piece.device == device && piece.words == words;
    });
    if (found == pieces.end())
      throw std::logic_error("a job's transfer differs from its rehearsal");
    pieces = {found + 1, pieces.end()};
    return *found;
  }

  std::byte* packed_copy(const void* device, std::size_t bytes) {
    return reinterpret_cast<std::byte*>(packed_ + take(arrays_, device, bytes / 4).offset);
  }
  void write_bytes(void* target, std::span<const std::byte> bytes) override {
    std::copy(bytes.begin(), bytes.end(), packed_copy(target, bytes.size()));
  }
  void read_bytes(const void* source, std::span<std::byte> bytes) override {
    std::copy_n(packed_copy(source, bytes.size()), bytes.size(), bytes.begin());
  }

  std::span<const Piece> arrays_, key_lists_;
  std::uint32_t* packed_;
  Histogram shared_;
};

// A batch's pinned memory: the list of its moves, and then its packed arrays.
class Staging {
 public:
  enum class Direction { kToCard, kFromCard };

  // The pieces have so many words in all. They are packed here, unless a place on the card is
  // given.
  Staging(std::span<const Piece> pieces, std::size_t words, BufferPool& pinned,
          void* on_card = nullptr)
      : pieces_(pieces),
        most_moves_(pieces.size() + words / kWordsPerBlock),
        memory_(
            pinned.borrow(sizeof(WordMove) * most_moves_ + (on_card != nullptr ? 0 : 4 * words))),
        packed_(as_words(on_card != nullptr ? on_card : moves() + most_moves_)) {}

  std::uint32_t* packed() const { return packed_; }

  void move(Direction direction, const CudaStream& stream) const {
    std::size_t count = 0;
    for (const Piece& piece : pieces_) {
      for (std::size_t done = 0; done < piece.words; done += kWordsPerBlock) {
        std::uint32_t* from = piece.device + done;
        std::uint32_t* to = packed_ + piece.offset + done;
        if (direction == Direction::kToCard) std::swap(from, to);
        moves()[count++] = {from, to,
                            static_cast<int>(std::min(kWordsPerBlock, piece.words - done)),
                            static_cast<std::uint32_t>(piece.first_bin)};
      }
    }
    if (count > 0) stream.run("a transfer", move_entry(), {count, kBlockThreads}, moves());
  }

 private:
  WordMove* moves() const { return reinterpret_cast<WordMove*>(memory_.get()); }

  std::span<const Piece> pieces_;
  std::size_t most_moves_;
  BufferPool::Loan memory_;
  std::uint32_t* packed_;
};

// Through pinned memory, since a copy to any other memory spins while it waits.
std::vector<std::int32_t> fetch(const std::int32_t* source, std::size_t count,
                                const CudaStream& stream, BufferPool& pinned) {
  const BufferPool::Loan copy = pinned.borrow(4 * count);
  check(cudaMemcpyAsync(copy.get(), source, 4 * count, cudaMemcpyDeviceToHost, stream.get()),
        "fetch a histogram");
  stream.finish("a histogram");
  const auto* first = reinterpret_cast<const std::int32_t*>(copy.get());
  return {first, first + count};
}

Histogram histogram_of(const Batch& batch, const CudaStream& stream, BufferPools& pools) {
  if (batch.keys == 0) return {};
  const auto lay_out = [&](Arena& arena) {
    return DeviceHistogram(arena, static_cast<int>(batch.keys), batch.bins);
  };
  Arena measure(nullptr);
  lay_out(measure);
  const BufferPool::Loan memory = pools.sorting.borrow(measure.used());
  Arena arena(memory.get());
  const DeviceHistogram on_card = lay_out(arena);
  Staging(batch.key_lists, batch.keys, pools.pinned, on_card.keys)
      .move(Staging::Direction::kFromCard, stream);
  const std::int32_t* distinct = on_card.start(stream.get());
  const std::int32_t count = fetch(on_card.distinct_count, 1, stream, pools.pinned)[0];
  return {fetch(distinct, count, stream, pools.pinned),
          fetch(on_card.counts, count, stream, pools.pinned)};
}

// Calls perform(batch, first job, end) for each batch.
template <class Perform>
void in_batches(std::size_t jobs, const JobTransfer& transfer, Perform perform) {
  for (std::size_t first = 0, end = 0; first < jobs; first = end) {
    Rehearsal rehearsal;
    while (end < jobs && !rehearsal.batch.is_full()) transfer(end++, rehearsal);
    perform(rehearsal.batch, first, end);
  }
}

}  // namespace

void upload_jobs(std::size_t jobs, const JobTransfer& write, const CudaStream& stream,
                 BufferPools& pools) {
  in_batches(jobs, write, [&](const Batch& batch, std::size_t first, std::size_t end) {
    const Staging staging(batch.arrays, batch.array_words, pools.pinned);
    PackedPort port(batch, staging.packed());
    for (std::size_t job = first; job < end; ++job) write(job, port);
    staging.move(Staging::Direction::kToCard, stream);
  });
}

void collect_jobs(std::size_t jobs, const JobTransfer& read, const CudaStream& stream,
                  BufferPools& pools) {
  in_batches(jobs, read, [&](const Batch& batch, std::size_t first, std::size_t end) {
    Histogram histogram = histogram_of(batch, stream, pools);
    const Staging staging(batch.arrays, batch.array_words, pools.pinned);
    // Under a tool that skips kernels to time the host, an earlier wave's words would be read.
    std::fill_n(staging.packed(), batch.array_words, 0);
    staging.move(Staging::Direction::kFromCard, stream);
    PackedPort port(batch, staging.packed(), std::move(histogram));
    for (std::size_t job = first; job < end; ++job) read(job, port);
  });
}

}  // namespace tacit
