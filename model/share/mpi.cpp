// Open MPI is loaded only by a search that is one of its jobs, so Weir neither builds nor starts with it.
#include <dlfcn.h>
#include <fmt/format.h>

#include <numeric>
#include <weir/detail/ranks.hpp>
#include <weir/errors.hpp>

namespace weir {
namespace {

/// Open MPI 3 to 5 share this name and one ABI, in which a handle is the address of an exported object.
constexpr const char* open_mpi_library = "libmpi.so.40";

class OpenMpi {
 public:
  using Handle = void*;

  OpenMpi() : library_(dlopen(open_mpi_library, RTLD_NOW | RTLD_GLOBAL)) {
    if (library_ == nullptr) {
      throw InputError(
          fmt::format("a search over several ranks needs Open MPI, but {} was not found", open_mpi_library));
    }
    constexpr int only_this_thread_calls = 1;
    int provided = 0;
    call("MPI_Init_thread", static_cast<int*>(nullptr), static_cast<char***>(nullptr), only_this_thread_calls,
         &provided);
  }

  [[nodiscard]] Handle handle(const char* name) const { return dlsym(library_, name); }
  [[nodiscard]] Handle world() const { return handle("ompi_mpi_comm_world"); }

  /// By default MPI ends the job at any error, so there is no status to look at.
  template <class... Argument>
  void call(const char* name, Argument... arguments) const {
    reinterpret_cast<int (*)(Argument...)>(dlsym(library_, name))(arguments...);
  }
  [[nodiscard]] unsigned ask(const char* name) const {
    int answer = 0;
    call(name, world(), &answer);
    return static_cast<unsigned>(answer);
  }

 private:
  void* library_;
};

/// The sizes of messages that lie end to end, and where each begins.
struct Extents {
  explicit Extents(std::vector<int> given) : sizes(std::move(given)), starts(sizes.size()) {
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  }

  std::vector<int> sizes;
  std::vector<int> starts;
};

class MpiRanks final : public Ranks {
 public:
  explicit MpiRanks(const OpenMpi& mpi) : Ranks(mpi.ask("MPI_Comm_rank"), mpi.ask("MPI_Comm_size")), mpi_(mpi) {}
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  // To finalise waits for the others, and after an error they would never come.
  ~MpiRanks() override {
    if (std::uncaught_exceptions() == 0) {
      mpi_.call("MPI_Finalize");
    }
  }

 private:
  // MPI counts in ints, so long messages go in several turns.
  std::vector<std::string> transfer(std::vector<std::string> messages) override {
    const std::size_t most = (std::size_t{1} << 30U) / count();
    std::vector<std::string> received(count());
    for (std::size_t done = 0;; done += most) {
      std::string out;
      std::vector<int> sizes;
      for (const std::string_view message : messages) {
        const std::string_view piece = message.substr(std::min(done, message.size()), most);
        out += piece;
        sizes.push_back(static_cast<int>(piece.size()));  // NOLINT(*-vector-operation)
      }
      const bool has_more = std::ranges::any_of(messages, [&](const auto& one) { return one.size() > done + most; });
      if (!take_turn(out, Extents(std::move(sizes)), has_more, received)) {
        return received;
      }
    }
  }

  /// True if any rank has more.
  bool take_turn(const std::string& out, const Extents& sent, bool has_more, std::vector<std::string>& received) const {
    const OpenMpi::Handle of_int = mpi_.handle("ompi_mpi_int");
    const OpenMpi::Handle of_byte = mpi_.handle("ompi_mpi_byte");
    using Notice = std::array<int, 2>;
    std::vector<Notice> told(count());
    std::vector<Notice> heard(count());
    std::ranges::transform(sent.sizes, told.begin(), [&](int size) { return Notice{size, has_more ? 1 : 0}; });
    mpi_.call("MPI_Alltoall", told.data(), 2, of_int, heard.data(), 2, of_int, mpi_.world());

    std::vector<int> sizes(count());
    std::ranges::transform(heard, sizes.begin(), [](const Notice& notice) { return notice[0]; });
    const Extents coming(std::move(sizes));
    std::string in(static_cast<std::size_t>(coming.starts.back() + coming.sizes.back()), '\0');
    mpi_.call("MPI_Alltoallv", out.data(), sent.sizes.data(), sent.starts.data(), of_byte, in.data(),
              coming.sizes.data(), coming.starts.data(), of_byte, mpi_.world());
    for (unsigned rank = 0; rank < count(); ++rank) {
      received[rank].append(in.data() + coming.starts[rank], static_cast<std::size_t>(coming.sizes[rank]));
    }
    return std::ranges::any_of(heard, [](const Notice& notice) { return notice[1] != 0; });
  }

  OpenMpi mpi_;
};

}  // namespace

std::unique_ptr<Ranks> join_mpi() { return std::make_unique<MpiRanks>(OpenMpi()); }

}  // namespace weir
