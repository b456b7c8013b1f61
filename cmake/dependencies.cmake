# Finds each library on the system. What is missing is installed into .deps/ from conda-forge when
# micromamba, mamba or conda is on PATH, and is otherwise fetched at a pinned release.
include(FetchContent)
find_package(Threads REQUIRED)
set(TACIT_DEPS_DIR ${PROJECT_SOURCE_DIR}/.deps CACHE PATH "Where missing libraries are installed")
find_program(TACIT_CONDA NAMES micromamba mamba conda DOC "Installs missing libraries; OFF fetches them")
list(APPEND CMAKE_PREFIX_PATH ${TACIT_DEPS_DIR})

# A row per library: CMake package | least version | target | conda package | repository | tag.
# A last column names the include folder of one that needs no building.
set(libraries
  "highs|1.7|highs::highs|highs>=1.11,<2|github.com/ERGO-Code/HiGHS|v1.11.0"
  "fmt|9|fmt::fmt|fmt>=11,<13|github.com/fmtlib/fmt|11.2.0"
  "Eigen3|3.4|Eigen3::Eigen|eigen=3.4|gitlab.com/libeigen/eigen|3.4.0|."
  "CLI11|2.1|CLI11::CLI11|cli11>=2.4,<3|github.com/CLIUtils/CLI11|v2.5.0|include"
  "tomlplusplus|3.3|tomlplusplus::tomlplusplus|tomlplusplus=3|github.com/marzer/tomlplusplus|v3.4.0|include"
  "nlohmann_json|3.11|nlohmann_json::nlohmann_json|nlohmann_json>=3.11,<4|github.com/nlohmann/json|v3.12.0|single_include"
  "ICU|60|ICU::uc|icu|-|-"
  "ZLIB|1.2|ZLIB::ZLIB|zlib|-|-"
  "Boost|-|Boost::headers|libboost-headers>=1.82|github.com/boostorg/math|boost-1.88.0|include"
  "Thrust|-|tacit_thrust|cccl>=2.8,<4|github.com/NVIDIA/cccl|v3.0.1|thrust,cub,libcudacxx/include")
if(TACIT_TESTS)
  list(APPEND libraries
    "doctest|2.4.9|doctest::doctest|doctest>=2.4.11,<3|github.com/doctest/doctest|v2.4.12|.")
endif()

# These two are found by a header, since not every install has a CMake package. Thrust must be the
# toolkit's own where there is a toolkit.
set(Boost_header boost/math/tools/toms748_solve.hpp)
set(Thrust_header thrust/version.h)

macro(tacit_read_row row)
  string(REPLACE "|" ";" fields "${row}")
  list(POP_FRONT fields package version target conda_package repository tag include_folders)
endmacro()

function(tacit_add_headers target)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${ARGN})
endfunction()

macro(tacit_find_libraries)
  set(missing "")
  foreach(row ${libraries})
    tacit_read_row("${row}")
    if(TARGET ${target})
      continue()
    elseif(DEFINED ${package}_header)
      find_path(TACIT_${package}_INCLUDE ${${package}_header}
        HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl)
      if(TACIT_${package}_INCLUDE)
        tacit_add_headers(${target} ${TACIT_${package}_INCLUDE})
      endif()
    elseif(package STREQUAL ICU)
      find_package(ICU ${version} QUIET COMPONENTS uc data)
    elseif(package STREQUAL ZLIB)
      find_package(ZLIB ${version} QUIET)
    else()
      find_package(${package} ${version} CONFIG QUIET)
    endif()
    if(NOT TARGET ${target})
      list(APPEND missing "${conda_package}")
    endif()
  endforeach()
endmacro()

tacit_find_libraries()
if(missing AND TACIT_CONDA)
  set(verb create)
  if(EXISTS ${TACIT_DEPS_DIR}/conda-meta)
    set(verb install)
  endif()
  message(STATUS "tacit: installing ${missing}")
  execute_process(COMMAND ${TACIT_CONDA} ${verb} --yes --quiet --prefix ${TACIT_DEPS_DIR}
    --override-channels --channel conda-forge ${missing})
  tacit_find_libraries()
endif()

foreach(row ${libraries})
  tacit_read_row("${row}")
  if(TARGET ${target})
    continue()
  endif()
  if(repository STREQUAL "-") # Every system has a package of these.
    message(FATAL_ERROR "tacit needs ${package}. Install libicu-dev and zlib1g-dev "
      "(or libicu-devel and zlib-devel), or put micromamba on PATH.")
  endif()
  message(STATUS "tacit: fetching ${repository} at ${tag}")
  set(source GIT_REPOSITORY https://${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON)
  string(TOLOWER ${package} name)
  if(include_folders)
    # A folder without a CMakeLists.txt makes FetchContent download and no more.
    FetchContent_Declare(${name} ${source} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${name})
    string(REPLACE "," ";" include_folders ${include_folders})
    list(TRANSFORM include_folders PREPEND ${${name}_SOURCE_DIR}/)
    tacit_add_headers(${target} ${include_folders})
  else()
    set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
    set(BUILD_SHARED_LIBS OFF)
    set(BUILD_TESTING OFF)
    set(BUILD_EXAMPLES OFF)
    set(ZLIB OFF)
    FetchContent_Declare(${name} ${source})
    FetchContent_MakeAvailable(${name})
  endif()
endforeach()

# conda-forge builds against a newer C++ library than the system's. Programs load that one, from
# the same folder, so the linker must look there too when it checks the libraries' own symbols.
if(EXISTS ${TACIT_DEPS_DIR}/lib/libstdc++.so)
  add_link_options(-L${TACIT_DEPS_DIR}/lib)
endif()

# Thrust with no device, for the CPU backend.
add_library(tacit_host_thrust INTERFACE)
target_link_libraries(tacit_host_thrust INTERFACE tacit_thrust)
target_compile_definitions(tacit_host_thrust INTERFACE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
