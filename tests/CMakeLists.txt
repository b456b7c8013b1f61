# tacit-tests holds every suite, on the real backends. tacit-emulated-<sanitizer> holds the kernel
# suites again, with the CUDA backend on the block emulator. Tests run in this folder.
add_library(tacit_test_options INTERFACE)
target_link_libraries(tacit_test_options INTERFACE tacit_model doctest::doctest Threads::Threads)
target_compile_definitions(tacit_test_options INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# These are compiled once and lightly: the time of a test is in the kernels that it calls.
function(tacit_test_objects target level)
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PUBLIC tacit_test_options)
  target_compile_options(${target} PRIVATE ${level})
  tacit_compile_in_groups(${target})
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/reference_*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*_test.cpp nets/mlp_test.cpp)
file(GLOB host_sources CONFIGURE_DEPENDS
  core/*.cpp envs/*.cpp nets/*.cpp irl/*.cpp host/*.cpp api/*.cpp cli/*_test.cpp calibration/*.cpp
  fuzz/parsers.cpp)
list(REMOVE_ITEM host_sources ${kernel_sources})
tacit_test_objects(test_main -O0 support/main.cpp)
tacit_test_objects(test_support -O1 ${support_sources} support/rounding_model.cpp)
set_source_files_properties(support/rounding_model.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(test_support PRIVATE Eigen3::Eigen)
tacit_test_objects(test_kernels -O0 ${kernel_sources})
tacit_test_objects(test_dense -O1 dense/any_world_test.cpp)
tacit_test_objects(test_sweeps -O0 emulator/sweep_test.cpp)
tacit_test_objects(test_host -O0 ${host_sources})
target_link_libraries(test_sweeps PUBLIC tacit_host)
target_link_libraries(test_host PUBLIC tacit_host)
add_library(fault_shim MODULE cli/fault_shim.cpp)
target_link_libraries(fault_shim PRIVATE tacit_options ${CMAKE_DL_LIBS})
target_compile_definitions(test_host PRIVATE TACIT_PROGRAMS="${PROJECT_BINARY_DIR}"
  TACIT_FAULT_SHIM="$<TARGET_FILE:fault_shim>")

add_executable(tacit-tests)
target_link_libraries(tacit-tests PRIVATE
  test_main test_support test_kernels test_dense test_sweeps test_host tacit_api)
# The linker keeps its first copy of a template, which must be the product's optimised one.
target_link_options(tacit-tests PRIVATE
  "LINKER:--whole-archive,$<TARGET_FILE:tacit_model>,$<TARGET_FILE:tacit_host>,--no-whole-archive")
add_custom_target(tacit-all-tests DEPENDS tacit-tests fault_shim tacit_library)

# A build for the CPU alone, whichever this one is, on a machine whose driver has a card.
add_library(fake_driver SHARED gpu/fake_driver.cpp)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake-driver)
add_executable(tacit-without-cuda gpu/no_cuda_test.cpp ${TACIT_LAUNCH_DIR}/no_cuda.cpp)
target_compile_options(tacit-without-cuda PRIVATE -O0)
target_link_libraries(tacit-without-cuda PRIVATE test_main ${CMAKE_DL_LIBS})
add_dependencies(tacit-all-tests tacit-without-cuda fake_driver)

function(tacit_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
    ENVIRONMENT TACIT_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)
endfunction()

# A test that this machine or build cannot run is listed all the same, as skipped.
function(tacit_skipped_test name cause)
  tacit_test(${name} sh -c "echo 'skipped, since ${cause}' && exit 77")
endfunction()

set(suites kernels learning calibration commands logs survival api worlds nvrtc with-avx2 with-avx512 with-sm-90)
set(gpu_suites tensor-cores cuda-sweeps cuda-worlds gpu)
string(JOIN "," other_suites ${suites} ${gpu_suites})
tacit_test(host tacit-tests --test-suite-exclude=${other_suites})
foreach(suite ${suites})
  tacit_test(${suite} tacit-tests --test-suite=${suite})
endforeach()
foreach(suite kernels learning ${gpu_suites})
  tacit_test(on-gpu.${suite} tacit-tests --needs-gpu --test-suite=${suite})
endforeach()
tacit_test(harness.finds-empty-filter tacit-tests --test-suite=with-avx2,misspelt)
set_tests_properties(harness.finds-empty-filter PROPERTIES WILL_FAIL ON SKIP_RETURN_CODE 255)

tacit_test(includes ${CMAKE_COMMAND} -Dwork=${CMAKE_CURRENT_BINARY_DIR} -P structure/includes_test.cmake)
tacit_test(numerics ${CMAKE_COMMAND} -Dbuild=${PROJECT_BINARY_DIR} -P structure/numerics_test.cmake)
tacit_test(browser bash cli/browser_test.sh ${PROJECT_BINARY_DIR})
tacit_test(slurm-flags bash slurm/flags_test.sh ${PROJECT_BINARY_DIR})
tacit_test(gpu-check-script bash gpu/check_test.sh ${PROJECT_BINARY_DIR})
tacit_test(cards ${CMAKE_COMMAND} -Dwork=${CMAKE_CURRENT_BINARY_DIR}/cards -P structure/cards_test.cmake)
tacit_test(without-cuda ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=$<TARGET_FILE_DIR:fake_driver>
  $<TARGET_FILE:tacit-without-cuda>)
tacit_test(install bash packaging/install_test.sh ${PROJECT_BINARY_DIR})
tacit_test(python bash python/run.sh ${PROJECT_BINARY_DIR})
tacit_test(wheel bash -c "exec bash packaging/use_package.sh '${PROJECT_BINARY_DIR}'/wheel/*.whl")
tacit_test(python-examples bash examples/python_test.sh ${PROJECT_BINARY_DIR})
tacit_test(pytorch-example bash examples/pytorch_test.sh ${PROJECT_BINARY_DIR})

# `make fuzz` builds this with Clang.
add_executable(tacit-fuzz fuzz/main.cpp fuzz/parsers.cpp)
target_link_libraries(tacit-fuzz PRIVATE tacit_host tacit_backends -fsanitize=fuzzer)

# Where there is a toolkit, the emulated kernels draw from cuRAND's own Philox.
add_library(tacit_emulator INTERFACE)
target_include_directories(tacit_emulator INTERFACE emulator/include)
if(TACIT_HAS_CUDA)
  target_include_directories(tacit_emulator SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
endif()
target_compile_definitions(tacit_emulator INTERFACE TACIT_EMULATOR)
target_link_libraries(tacit_emulator INTERFACE tacit_options Threads::Threads)

# The real device sources, as C++. nvcc too begins each with that header.
set(lines ${TACIT_CUDA_DEVICE_SOURCES})
list(TRANSFORM lines REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" lines ${lines})
file(CONFIGURE OUTPUT device_sources.cpp CONTENT "#include <cuda_runtime.h>\n${lines}")
set_source_files_properties(emulator/fibers.cpp emulator/unwritten.cpp
  PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

foreach(sanitizer thread address)
  set(flags -fsanitize=${sanitizer})
  if(sanitizer STREQUAL address)
    list(APPEND flags -fsanitize=alignment,signed-integer-overflow -fno-sanitize-recover=all)
  endif()
  set(options ${flags} -O1 -g1)
  add_library(${sanitizer}_runtime OBJECT emulator/runtime.cpp emulator/fibers.cpp emulator/unwritten.cpp)
  target_compile_definitions(${sanitizer}_runtime PRIVATE TACIT_SANITIZER_${sanitizer})
  add_library(${sanitizer}_cuda OBJECT
    ${CMAKE_CURRENT_BINARY_DIR}/device_sources.cpp ${TACIT_CUDA_LAUNCHER_SOURCES})
  set_target_properties(${sanitizer}_cuda PROPERTIES UNITY_BUILD ON)
  add_executable(planted-${sanitizer} emulator/planted_faults.cpp)
  add_library(${sanitizer}_dense OBJECT dense/any_world_test.cpp)
  target_link_libraries(${sanitizer}_dense PRIVATE tacit_test_options)
  foreach(target ${sanitizer}_runtime ${sanitizer}_cuda ${sanitizer}_dense planted-${sanitizer})
    target_link_libraries(${target} PRIVATE tacit_emulator)
    target_compile_options(${target} PRIVATE ${options})
  endforeach()
  target_link_libraries(planted-${sanitizer} PRIVATE ${sanitizer}_runtime ${flags})

  set(program tacit-emulated-${sanitizer})
  add_executable(${program} emulator/launcher_test.cpp)
  target_compile_options(${program} PRIVATE ${flags} -O0)
  target_link_libraries(${program} PRIVATE
    test_main test_support test_kernels ${sanitizer}_runtime ${sanitizer}_cuda ${sanitizer}_dense ${flags})
  add_dependencies(tacit-all-tests ${program} planted-${sanitizer})
  tacit_test(emulator.${sanitizer} ${program} --test-suite-exclude=cuda-worlds)
  tacit_test(harness.${sanitizer}-clean planted-${sanitizer} none)
endforeach()

# As calls, AddressSanitizer's checks compile much sooner than inline, and emulator/unwritten.cpp can
# wrap those of loads. A load must then stay where the source has it, as it does under nvcc.
set(checks_as_calls $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
foreach(target address_cuda address_dense planted-address)
  target_compile_options(${target} PRIVATE ${checks_as_calls} $<$<CXX_COMPILER_ID:GNU>:-fno-tree-sink>)
endforeach()
foreach(bytes 4 8 16 N)
  target_link_options(address_runtime INTERFACE LINKER:--wrap=__asan_load${bytes})
endforeach()

# A CPU team is one thread, so it has no races to find, but its overruns matter as much.
tacit_add_cpu_backend(address_cpu -fsanitize=address -O1 -g1 ${checks_as_calls})
# Code that this machine cannot run is linked as it is, and not compiled a second time.
file(STRINGS /proc/cpuinfo has_avx512 REGEX avx512dq LIMIT_COUNT 1)
if(NOT has_avx512)
  get_target_property(sources address_cpu SOURCES)
  list(TRANSFORM sources REPLACE address_cpu_avx512 tacit_cpu_avx512)
  set_target_properties(address_cpu PROPERTIES SOURCES "${sources}")
endif()
target_sources(tacit-emulated-address PRIVATE emulator/choice_test.cpp $<TARGET_OBJECTS:tacit_api>)
target_link_libraries(tacit-emulated-address PRIVATE test_sweeps address_cpu)
target_link_libraries(tacit-emulated-thread PRIVATE tacit_cpu)
target_sources(tacit-emulated-thread PRIVATE
  host/parallel_test.cpp ${PROJECT_SOURCE_DIR}/host/base/parallel.cpp ${TACIT_LAUNCH_DIR}/cpu_lockstep.cpp
  ${PROJECT_SOURCE_DIR}/host/base/progress.cpp ${PROJECT_SOURCE_DIR}/host/sweep/waves.cpp)

function(tacit_planted_fault sanitizer fault report)
  tacit_test(harness.finds-${fault} planted-${sanitizer} ${fault})
  set_tests_properties(harness.finds-${fault} PROPERTIES PASS_REGULAR_EXPRESSION ${report})
endfunction()
foreach(fault race early-reuse warp-race)
  tacit_planted_fault(thread ${fault} "ThreadSanitizer: data race")
endforeach()
tacit_planted_fault(address stack-overrun "AddressSanitizer: stack-buffer-overflow")
tacit_planted_fault(address lone-barrier "a barrier that the others never reach")
tacit_planted_fault(address overrun "AddressSanitizer: use-after-poison")
tacit_planted_fault(address misaligned "misaligned address")
foreach(fault unwritten unwritten-total)
  tacit_planted_fault(address ${fault} "a read of memory that was never written")
endforeach()

if(TARGET tacit_cpu_avx2)
  tacit_test(symbols.avx2 bash kernels/symbols_test.sh $<TARGET_OBJECTS:tacit_cpu_avx2> avx2 8)
  tacit_test(symbols.avx512 bash kernels/symbols_test.sh $<TARGET_OBJECTS:tacit_cpu_avx512> avx512 16)
  tacit_test(symbols.avx2-bf16 bash kernels/symbols_test.sh $<TARGET_OBJECTS:tacit_cpu_avx2_bf16> avx2_bf16 8)
  tacit_test(symbols.avx512-bf16 bash kernels/symbols_test.sh $<TARGET_OBJECTS:tacit_cpu_avx512_bf16> avx512_bf16 16)
else()
  tacit_skipped_test(symbols "this build has no AVX code")
endif()

if(TACIT_HAS_CUDA)
  string(REPLACE ";" "," architectures "${CMAKE_CUDA_ARCHITECTURES}")
  tacit_test(ptxas ${CMAKE_COMMAND} "-Dreports=${TACIT_PTXAS_REPORTS}"
    -Darchitectures=${architectures} -P kernels/ptxas_test.cmake)

  tacit_test(cuda-home bash host/cuda_home_test.sh $<TARGET_FILE:tacit-tests> ${CUDAToolkit_LIBRARY_DIR})

  add_executable(tacit-cublas-tests gpu/cublas_test.cpp)
  target_compile_options(tacit-cublas-tests PRIVATE -O0)
  target_link_libraries(tacit-cublas-tests PRIVATE test_main tacit_backends CUDA::cublas)
  tacit_test(on-gpu.cublas tacit-cublas-tests --needs-gpu)
  add_custom_target(tacit-gpu-tests DEPENDS tacit-tests tacit-cublas-tests tacit-cublas-peer)
  add_dependencies(tacit-all-tests tacit-cublas-tests)
else()
  tacit_skipped_test(ptxas "this build has no CUDA")
  tacit_skipped_test(cuda-home "this build has no CUDA")
  tacit_skipped_test(on-gpu.cublas "this build has no CUDA")
  add_custom_target(tacit-gpu-tests
    COMMAND ${CMAKE_COMMAND} -E echo "The GPU checks need a build with CUDA: put nvcc on PATH, and add GPUS=all."
    COMMAND ${CMAKE_COMMAND} -E false)
endif()
