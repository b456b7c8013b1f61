cmake_minimum_required(VERSION 3.24)
project(tacit VERSION 0.2.0 LANGUAGES CXX)

set(TACIT_CUDA AUTO CACHE STRING "Build the CUDA backend: AUTO, ON or OFF")
set(TACIT_GPUS auto CACHE STRING "The cards to build for: auto for those in this machine, all, or a list such as 80 90")
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(is_checkout ON)
endif()
option(TACIT_TESTS "Define the test targets" ${is_checkout})
option(TACIT_PYTHON "Define the Python module, which needs nanobind and patchelf" OFF)
option(TACIT_WERROR "Treat warnings as errors" OFF)
option(TACIT_UNITY "Compile sources in groups: a quicker first build, and slower edits" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The kernels unroll by hand, so -O3 would only lengthen the build.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/cuda.cmake)
include(cmake/dependencies.cmake)

add_library(tacit_options INTERFACE)
target_include_directories(tacit_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_options(tacit_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition;-Wall;-Wextra;-Wpedantic;$<$<BOOL:${TACIT_WERROR}>:-Werror>>")

# Each folder's sources are found by name, so a new learner or attack needs no line here.
# tacit_model holds the host's arithmetic, and is optimised in full.
file(GLOB model_sources CONFIGURE_DEPENDS envs/finite/*.cpp nets/*.cpp irl/*.cpp privacy/*.cpp)
add_library(tacit_model STATIC ${model_sources} kernels/launch/plan.cpp)
target_link_libraries(tacit_model PUBLIC tacit_options
  PRIVATE Boost::headers Eigen3::Eigen highs::highs)
target_compile_definitions(tacit_model PRIVATE BOOST_MATH_STANDALONE)

include(cmake/backends.cmake)
tacit_add_cuda_backend(tacit_cuda)
tacit_add_cpu_backend(tacit_cpu)
add_library(tacit_backends INTERFACE)
target_link_libraries(tacit_backends INTERFACE tacit_cpu tacit_cuda)

# The host does not name its backends, so that tests can give it the emulated ones.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS host/*.cpp)
file(GLOB method_sources CONFIGURE_DEPENDS irl/*/*.cpp privacy/*/*.cpp)
list(APPEND host_sources ${method_sources})
include(cmake/build_id.cmake)
include(cmake/carried_headers.cmake)
# Every row of a sweep or of a user's table, and every step of make_vec, passes through these, so they are
# optimised in full.
set(row_files "/(base/(json|csv_writer|text|text_file)|table/(csv|spelling|moments|[a-z]+_reader)")
string(APPEND row_files "|data/(log_[a-z]+|mdp_file)|traces/(recording|clock|traces|row_order|trajectory_file)")
string(APPEND row_files "|results/(journal|summary)|report/(intervals|frame)|eavesdrop/features|worlds/built_in_steps)\\.cpp$")
set(row_sources ${host_sources})
list(FILTER row_sources INCLUDE REGEX ${row_files})
list(FILTER host_sources EXCLUDE REGEX ${row_files})
add_library(tacit_rows OBJECT ${row_sources})
target_link_libraries(tacit_rows PRIVATE tacit_options nlohmann_json::nlohmann_json fmt::fmt ICU::uc ZLIB::ZLIB)
add_library(tacit_host STATIC $<TARGET_OBJECTS:tacit_rows> ${host_sources} ${TACIT_BUILD_ID_SOURCE}
  ${TACIT_CARRIED_SOURCE})
target_link_libraries(tacit_host
  PUBLIC tacit_model nlohmann_json::nlohmann_json fmt::fmt Threads::Threads
  PRIVATE Boost::headers tomlplusplus::tomlplusplus ICU::uc ICU::data ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_compile_definitions(tacit_host PRIVATE BOOST_MATH_STANDALONE
  TACIT_CUDA_MAJOR="${CUDAToolkit_VERSION_MAJOR}" TACIT_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")

# The shared library takes these objects whole, and so does the command line.
file(GLOB api_sources CONFIGURE_DEPENDS verbs/*.cpp)
add_library(tacit_api OBJECT ${api_sources})
target_link_libraries(tacit_api PUBLIC tacit_host tacit_backends)
target_compile_options(tacit_api PRIVATE -fvisibility-inlines-hidden)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(tacit_cli STATIC ${cli_sources})
target_link_libraries(tacit_cli PUBLIC tacit_api PRIVATE CLI11::CLI11)

add_executable(tacit cli/main.cpp)
file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(tacit-bench ${bench_sources})
foreach(program tacit tacit-bench)
  target_link_libraries(${program} PRIVATE tacit_cli CLI11::CLI11)
endforeach()

if(TACIT_HAS_CUDA)
  add_executable(tacit-cublas-peer EXCLUDE_FROM_ALL
    bench/peers/cublas/main.cpp bench/peers/cublas/device.cu)
  target_link_libraries(tacit-cublas-peer PRIVATE tacit_cli CUDA::cublas)
  target_compile_options(tacit-cublas-peer PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--extended-lambda;--ftz=true>")
  set_property(TARGET tacit-cublas-peer PROPERTY CUDA_STANDARD 20)
else()
  add_custom_target(tacit-cublas-peer)
endif()

# The host spends its time in kernels and in HiGHS. Optimising its glue would only slow the build.
foreach(target tacit_host tacit_api tacit_cli tacit tacit-bench)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
endforeach()

# Most of the compiler's time, and of clang-tidy's, goes into library headers. A group reads them
# once. The price is that names private to a file must differ within a target.
# Smaller groups pay only where there are cores for them.
function(tacit_compile_in_groups)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  set(size 14)
  if(cores LESS 4)
    set(size 42)
  endif()
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${TACIT_UNITY} UNITY_BUILD_BATCH_SIZE ${size})
endfunction()
tacit_compile_in_groups(tacit_model tacit_rows tacit_host tacit_api tacit_cli tacit-bench)
if(NOT TACIT_UNITY)
  target_precompile_headers(tacit_host PRIVATE host/base/json.h <filesystem> <fmt/format.h>)
endif()

include(cmake/install.cmake)
if(TACIT_PYTHON)
  include(cmake/python.cmake)
endif()

if(TACIT_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
