#include "host/worlds/compile/world_file.h"

#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/base/error.h"
#include "host/base/files.h"
#include "host/base/progress.h"
#include "host/base/text.h"
#include "host/base/world_call.h"
#include "host/worlds/compile/cache.h"
#include "host/worlds/compile/diagnostics.h"

namespace tacit {
namespace {

constexpr const char* kEnvironmentHeader = R"(#include "envs/environment.h"
namespace tacit { using Table = WorldTable; }
)";

constexpr const char* kFactsSource = R"(
void* tacit_declared_world(...);
template <class Null>
void tacit_fill(tacit::WorldFacts& facts, Null null) {
  constexpr bool kIsDeclared = requires { requires !std::is_same_v<decltype(tacit_declared_world(null)), void*>; };
  static_assert(kIsDeclared, "tacit: the file needs one TACIT_ENVIRONMENT(NAME, PARAMETERS...), after the struct and outside any namespace");
  if constexpr (kIsDeclared) facts = tacit::facts_of<std::remove_pointer_t<decltype(tacit_declared_world(null))>>();
}
extern "C" __attribute__((visibility("default"))) void tacit_facts(tacit::WorldFacts& facts) { tacit_fill(facts, nullptr); }
)";

constexpr std::string_view kKernelSource = R"(
namespace tacit {{
template <class World> OneOf<World> boxed(World*);
using Env = decltype(boxed(::tacit_declared_world(nullptr)));
using Kernel = {type};
extern "C" {entry}
}}
)";

std::string includes_of(const std::vector<std::string>& headers) {
  return fmt::format("#include \"{}\"", fmt::join(headers, "\"\n#include \""));
}

std::string kernel_source(KernelTemplate form, const char* team, const std::string& entry) {
  return includes_of({team, form.header, kWorldHeader}) +
         fmt::format(kKernelSource, fmt::arg("type", form.type), fmt::arg("entry", entry));
}

// Any other file would escape both the cache's hash and the result folder's copy.
void refuse_other_files(const SourceFile& source) {
  std::size_t number = 0;
  for (const std::string_view given : split(source.text, '\n')) {
    ++number;
    std::string line(given);
    std::erase_if(line, [](char letter) { return letter == ' ' || letter == '\t'; });
    const bool is_local = line.starts_with("#include\"") || line.starts_with("#include</") ||
                          line.starts_with("#include<.");
    if (!is_local || line.starts_with("#include\"tacit/environment.h\"")) continue;
    throw InputError(at_line(source.name, number),
                     "a world is one file, which may include only <tacit/environment.h> and "
                     "standard headers; paste this one in");
  }
}

std::vector<std::string> cpu_options(std::initializer_list<const char*> added) {
  // Without the last, a large frame could step over the stack's end, and not crash there.
  std::vector<std::string> options = {
      "-std=c++20", "-fvisibility=hidden", "-Werror=return-type",     "-Wno-attributes",
      "-Wno-psabi", "-Wl,--no-undefined",  "-fstack-clash-protection"};
  options.insert(options.end(), added.begin(), added.end());
  return options;
}

}  // namespace

WorldFile::WorldFile(const SourceFile& source, const Context& context)
    : source_(source), context_(context) {
  refuse_other_files(source_);
  auto* const fill =
      loaded(
          {includes_of({"tacit/environment.h", kWorldHeader, "envs/world_facts.h"}) + kFactsSource,
           {},
           cpu_options({})})
          .function<void(WorldFacts&)>("tacit_facts");
  WorldCall::run(source_.name, [&] { fill(facts_); });
}

std::string WorldFile::compiler(bool for_gpu) const {
  return *compilers_.get(
      for_gpu, [&] { return for_gpu ? nvrtc_version() : host_compiler_version(context_.stop); });
}

std::filesystem::path WorldFile::compiled(Compilation compilation, bool for_gpu,
                                          const Compile& compile) const {
  const std::string recipe =
      fmt::format("{}\n{}", fmt::join(compilation.options, " "), compilation.main);
  const auto make = [&](const std::filesystem::path& output) {
    // Its facts come first, and are quick. A fault in them is then the first thing said.
    if (facts_.max_steps > 0) {
      std::call_once(announced_, [&] {
        notify(context_, "compiling " + source_.name + "; later runs will find it in the cache");
      });
    }
    compilation.headers = carried_headers();
    compilation.headers.push_back({"tacit/environment.h", kEnvironmentHeader});
    compilation.headers.push_back({kWorldHeader, source_.text});
    try {
      compile(compilation, output);
    } catch (const CompileError& error) {
      throw explain_compile_error(error.what(), source_, for_gpu ? "a GPU" : "the CPU");
    }
  };
  return *files_.get(recipe, [&] {
    return cached(fmt::format("{}\n{}\n{}{}", fmt::join(host_compiler(), " "), compiler(for_gpu),
                              recipe, source_.text),
                  for_gpu ? ".cubin" : ".so", make);
  });
}

const SharedObject& WorldFile::loaded(const Compilation& compilation) const {
  const std::filesystem::path file =
      compiled(compilation, false, [&](const Compilation& whole, const auto& output) {
        compile_shared_object(whole, output, context_.stop);
      });
  const SharedObject& object = *objects_.get(file, [&] {
    std::optional<SharedObject> opened;
    WorldCall::load(source_.name, [&] { opened.emplace(file); });
    return *opened;
  });
  if (object.failure().empty()) return object;
  throw std::runtime_error(fmt::format(
      "the compiled form of {} does not load: {}. Delete that file, and it is compiled again",
      source_.name, object.failure()));
}

// With the options of the built-in kernels in cmake/backends.cmake.
CpuCode WorldFile::Kernel::on_cpu(InstructionSet instructions) const {
  const std::string entry = fmt::format(
      "__attribute__((visibility(\"default\"))) void {}(std::byte* memory, std::byte* scratch, "
      "Slice slice) {{ advance_job<Kernel>(Linked<CpuTeam>{{}}, memory, scratch, slice); }}",
      kEntryName);
  std::vector<std::string> options = cpu_options({"-O2", "-ffp-contract=fast", "-fno-math-errno"});
  if (instructions >= InstructionSet::kAvx2) options.insert(options.end(), {"-mavx2", "-mfma"});
  if (instructions >= InstructionSet::kAvx512)
    options.insert(options.end(), {"-mavx512f", "-mavx512vl", "-mavx512dq"});
  auto* const loaded =
      file_.loaded({kernel_source(form_, "nets/linked_passes.h", entry), {}, options})
          .function<std::remove_pointer_t<CpuEntry>>(kEntryName);
  return [loaded, &name = file_.source_.name](std::byte* memory, std::byte* scratch, Slice slice) {
    const auto advance = [&] { loaded(memory, scratch, slice); };
    WorldCall::run(name, std::cref(advance));
  };
}

std::string WorldFile::Kernel::on_gpu(const GpuForm& form) const {
  const std::string entry = fmt::format(
      "__global__ void __launch_bounds__((kMostThreads<Kernel, ScratchSpace::{0}, {2}>), 1) "
      "{1}(const BlockWork* work, int begin, int end) {{ advance_own_work<Kernel, "
      "ScratchSpace::{0}, {2}>(work, begin, end); }}",
      form.scratch_is_shared ? "kShared" : "kGlobal", kEntryName,
      form.is_bf16 ? "Bf16Team" : "CudaTeam");
  const Compilation compilation{kernel_source(form_, "kernels/launch/cuda_block.h", entry),
                                {},
                                {"-std=c++20", "-default-device", "--ftz=true", "--prec-sqrt=false",
                                 "-lineinfo", "-w", fmt::format("-arch=sm_{}", form.architecture)}};
  return read_bytes(
      file_.compiled(compilation, true, [](const Compilation& whole, const auto& output) {
        write_file(output, compile_cubin(whole));
      }));
}

}  // namespace tacit
