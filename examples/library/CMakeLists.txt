# With an installed tacit:  cmake -B build -DCMAKE_PREFIX_PATH=PREFIX
# From its repository:      cmake -B build -DTACIT_GIT=URL
cmake_minimum_required(VERSION 3.24)
project(train-and-attack LANGUAGES CXX)

if(TACIT_GIT)
  include(FetchContent)
  FetchContent_Declare(tacit GIT_REPOSITORY ${TACIT_GIT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(tacit)
else()
  find_package(tacit REQUIRED)
endif()

add_executable(train-and-attack main.cpp)
target_link_libraries(train-and-attack PRIVATE tacit::tacit)
