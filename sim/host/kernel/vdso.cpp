#include "vdso.hpp"

#include <elf.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include <algorithm>
#include <bit>
#include <weir/host/descriptor.hpp>

// It is copied to 2048 bytes before the clock's page. Label 8 gives the seconds and microseconds of clock %ecx.
asm(R"(
  .pushsection .rodata
  .globl weir_vdso_clock_gettime, weir_vdso_gettimeofday, weir_vdso_time, weir_vdso_getcpu, weir_vdso_end
  .hidden weir_vdso_clock_gettime, weir_vdso_gettimeofday, weir_vdso_time, weir_vdso_getcpu, weir_vdso_end
weir_vdso_clock_gettime:
0:  mov $228, %eax
    cmp $15, %edi
    ja 9f
    decq 0b+2056(%rip)
    js 9f
    mov %edi, %ecx
    call 8f
    imul $1000, %rdx
    mov %rax, (%rsi)
    mov %rdx, 8(%rsi)
    xor %eax, %eax
    ret
weir_vdso_gettimeofday:
    mov $96, %eax
    test %rdi, %rdi
    jz 9f
    test %rsi, %rsi
    jnz 9f
    decq 0b+2056(%rip)
    js 9f
    xor %ecx, %ecx
    call 8f
    mov %rax, (%rdi)
    mov %rdx, 8(%rdi)
    xor %eax, %eax
    ret
weir_vdso_time:
    mov $201, %eax
    test %rdi, %rdi
    jnz 9f
    decq 0b+2056(%rip)
    js 9f
    xor %ecx, %ecx
8:  lea 0b+2048(%rip), %r8
    incq (%r8)
    mov (%r8), %rax
    add 16(%r8,%rcx,8), %rax
    xor %edx, %edx
    mov $1000000, %ecx
    div %rcx
    ret
weir_vdso_getcpu:
    mov $309, %eax
    test %rdi, %rdi
    jz 9f
    test %rsi, %rsi
    jnz 9f
    xor %eax, %eax
    mov %eax, (%rdi)
    ret
9:  syscall
    ret
weir_vdso_end:
  .popsection
)");
extern "C" const char weir_vdso_clock_gettime[], weir_vdso_gettimeofday[], weir_vdso_time[], weir_vdso_getcpu[],
    weir_vdso_end[];

namespace weir::host {
namespace {

constexpr std::size_t page_size = 4096;
constexpr std::size_t exported = 4;
constexpr Elf64_Word hash_of_version = 0x3ae75f6;  // ELF's hash of LINUX_2.6
constexpr Duration time_since_boot = std::chrono::hours(1);
constexpr Duration first_time_of_day = std::chrono::sys_days(std::chrono::January / 1 / 2026).time_since_epoch();

}  // namespace

/// The least of a shared library that glibc, musl, Go and Rust look for.
struct Vdso::Image {
  Elf64_Ehdr header;
  std::array<Elf64_Phdr, 2> segments;
  std::array<Elf64_Dyn, 10> dynamic;
  Elf64_Verdef version;
  Elf64_Verdaux version_name;
  std::array<Elf64_Sym, exported + 1> symbols;
  std::array<Elf32_Word, exported + 4> hash;  ///< One bucket, whose chain has every symbol.
  std::array<Elf64_Versym, exported + 1> versions;
  std::array<char, 128> names;
  alignas(page_size / 2) std::array<char, page_size / 2> code;
  Page page;

  Image()
      : header{},
        segments{},
        dynamic{},
        version{},
        version_name{},
        symbols{},
        hash{1, exported + 1, exported},
        versions{},
        names{},
        code{} {
    header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
              .e_type = ET_DYN,
              .e_machine = EM_X86_64,
              .e_version = EV_CURRENT,
              .e_phoff = offsetof(Image, segments),
              .e_ehsize = sizeof header,
              .e_phentsize = sizeof(Elf64_Phdr),
              .e_phnum = 2};
    constexpr std::size_t table = offsetof(Image, dynamic);
    segments = {{{PT_LOAD, PF_R | PF_X, 0, 0, 0, page_size, page_size, page_size},
                 {PT_DYNAMIC, PF_R, table, table, table, sizeof dynamic, sizeof dynamic, alignof(Elf64_Dyn)}}};
    std::size_t used = 1;
    const auto add_name = [&](std::string_view name) {
      return std::exchange(used, used + name.copy(&names.at(used), name.size()) + 1);
    };
    dynamic = {{{DT_SONAME, {add_name("linux-vdso.so.1")}},
                {DT_HASH, {offsetof(Image, hash)}},
                {DT_SYMTAB, {offsetof(Image, symbols)}},
                {DT_SYMENT, {sizeof(Elf64_Sym)}},
                {DT_STRTAB, {offsetof(Image, names)}},
                {DT_STRSZ, {sizeof names}},
                {DT_VERSYM, {offsetof(Image, versions)}},
                {DT_VERDEF, {offsetof(Image, version)}},
                {DT_VERDEFNUM, {1}}}};
    version = {
        .vd_version = VER_DEF_CURRENT, .vd_ndx = 2, .vd_cnt = 1, .vd_hash = hash_of_version, .vd_aux = sizeof version};
    version_name.vda_name = static_cast<Elf64_Word>(add_name("LINUX_2.6"));
    const auto offset_of = [](const char* label) {
      return std::bit_cast<std::size_t>(label) - std::bit_cast<std::size_t>(&weir_vdso_clock_gettime[0]);
    };
    std::copy_n(weir_vdso_clock_gettime, offset_of(weir_vdso_end), code.begin());
    for (Elf32_Word index = 1;
         const auto& [name, label] : {std::pair{"__vdso_clock_gettime", &weir_vdso_clock_gettime[0]},
                                      {"__vdso_gettimeofday", weir_vdso_gettimeofday},
                                      {"__vdso_time", weir_vdso_time},
                                      {"__vdso_getcpu", weir_vdso_getcpu}}) {
      symbols.at(index) = {.st_name = static_cast<Elf64_Word>(add_name(name)),
                           .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                           .st_shndx = 1,
                           .st_value = offsetof(Image, code) + offset_of(label)};
      hash.at(3 + index) = index - 1;
      versions.at(index) = version.vd_ndx;
      ++index;
    }
  }
};

// System V's memory takes one call to map, and needs no file that could be mounted noexec.
Vdso::Vdso() : segment_(checked(shmget(IPC_PRIVATE, sizeof(Image), S_IRWXU), "shmget")) {
  static_assert(offsetof(Image, page) == page_size);
  void* const memory = shmat(segment_, nullptr, 0);
  shmctl(segment_, IPC_RMID, nullptr);
  checked(std::bit_cast<long>(memory) == -1 ? -1 : 0, "shmat");
  image_ = new (memory) Image;
  page_ = &image_->page;
  set_jump({});
}

Vdso::~Vdso() { shmdt(image_); }

Address Vdso::map_into(Tracee& tracee) const {
  const long address = tracee.inject(SYS_shmat, {static_cast<std::uint64_t>(segment_), 0, SHM_EXEC});
  if (address < 0) {
    throw std::system_error(static_cast<int>(-address), std::generic_category(), "shmat");
  }
  return static_cast<Address>(address);
}

bool Vdso::is_time_of_day(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM ||
         clock == CLOCK_TAI;
}

// A negative id is the processor time of some thread. All such clocks run as fast as the others.
Duration Vdso::offset_of(clockid_t clock) const {
  const auto index = static_cast<std::size_t>(clock);
  return index < page_->offsets.size() ? page_->offsets.at(index) : Duration{};
}

void Vdso::set_jump(Duration jumped) {
  for (clockid_t clock = 0; Duration & offset : page_->offsets) {
    const bool is_processor_time = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    offset = is_time_of_day(clock) ? first_time_of_day + jumped : is_processor_time ? Duration{} : time_since_boot;
    ++clock;
  }
}

bool Vdso::take_reading() {
  ++page_->now;
  return --page_->readings_left >= 0;
}

}  // namespace weir::host
