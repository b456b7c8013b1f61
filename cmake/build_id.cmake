# Generates the definitions of host/base/build.h. Included, it adds the rule; the rule then runs
# this file as a script. A hash of the sources also tells builds apart where there is no git.
if(CMAKE_SCRIPT_MODE_FILE)
  include(${CMAKE_CURRENT_LIST_DIR}/fingerprint.cmake)
  tacit_hash_files(build ${sources} ${cpu_flags} ${cuda_flags})
  # All that lies between a run's settings and its row. The manifest holds the settings and worlds.
  list(FILTER sources INCLUDE REGEX
    "^(core|envs|nets|kernels|irl|privacy|host/(studies|worlds|eavesdrop))/|^host/sweep/settings/methods|/traces/comparison|/log_features")
  # No study runs these.
  list(FILTER sources EXCLUDE REGEX "/(check|hide|audit|shadows)/|/grid_kl\\.")
  tacit_hash_numerics(cuda ${sources} ${cpu_flags} ${cuda_flags})
  list(FILTER sources EXCLUDE REGEX "cuda|tf32|passes_bf16")
  tacit_hash_numerics(cpu ${sources} ${cpu_flags})

  set(registers "")
  foreach(report ${reports})
    file(READ ${report} text)
    set(entry "advance_on_blockINS_([0-9]+[A-Za-z]+)ELNS_12ScratchSpaceE0ENS_8CudaTeam[^']*' for 'sm_90'")
    string(APPEND entry "\n[^\n]*\n[^\n]*\n[^\n]*Used ([0-9]+)")
    string(REGEX MATCHALL "${entry}" entries "${text}")
    foreach(found ${entries})
      string(REGEX MATCH "${entry}" found "${found}")
      string(APPEND registers "type == \"N5tacit${CMAKE_MATCH_1}E\" ? ${CMAKE_MATCH_2} : ")
    endforeach()
  endforeach()
  file(WRITE ${output} "#include \"host/base/build.h\"
std::string tacit::version() { return \"${version}\"; }
std::string tacit::build_id() { return \"${version}+${build}\"; }
std::string tacit::numerics_id(const std::string& backend) { return backend == \"cpu\" ? \"${cpu}\" : \"${cuda}\"; }
std::string tacit::compilers() { return \"${compilers}\"; }
int tacit::sm_90_registers([[maybe_unused]] const std::string& type) { return ${registers}0; }
")
  return()
endif()

file(GLOB_RECURSE product_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  include/* core/* envs/* nets/* kernels/* irl/* privacy/* host/* verbs/* cli/* python/*)
list(FILTER product_sources INCLUDE REGEX "\\.(h|cpp|cu)$")
set(compilers "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

# A file per backend, with its compiler and the options that its targets really get.
string(TOUPPER ${CMAKE_BUILD_TYPE} config)
set(cpu_text "${compilers} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}}\n")
string(APPEND cpu_text "HiGHS ${highs_VERSION} Eigen ${Eigen3_VERSION}\n")
foreach(target tacit_model tacit_host tacit_cpu tacit_cpu_portable tacit_cpu_avx2 tacit_cpu_avx512)
  string(APPEND cpu_text " $<$<TARGET_EXISTS:${target}>:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>>\n")
endforeach()
set(cpu_flags ${PROJECT_BINARY_DIR}/cpu_flags.txt)
file(GENERATE OUTPUT ${cpu_flags} CONTENT "${cpu_text}" CONDITION $<COMPILE_LANGUAGE:CXX>)
set(cuda_flags "")
if(TACIT_HAS_CUDA)
  string(REPLACE "-real" "" architectures "${CMAKE_CUDA_ARCHITECTURES}")
  string(REPLACE ";" ", sm_" architectures "${architectures}")
  string(APPEND compilers " and nvcc ${CMAKE_CUDA_COMPILER_VERSION} for sm_${architectures}")
  set(cuda_flags ${PROJECT_BINARY_DIR}/cuda_flags.txt)
  file(GENERATE OUTPUT ${cuda_flags} CONTENT
    "${compilers} ${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${config}} $<TARGET_PROPERTY:tacit_cuda,COMPILE_OPTIONS>\n"
    CONDITION $<COMPILE_LANGUAGE:CUDA>)
endif()

set(TACIT_BUILD_ID_SOURCE ${PROJECT_BINARY_DIR}/build_id.cpp)
# Outside the groups, which the linter reads before anything is built.
set_source_files_properties(${TACIT_BUILD_ID_SOURCE} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_custom_command(OUTPUT ${TACIT_BUILD_ID_SOURCE}
  COMMAND ${CMAKE_COMMAND} -Doutput=${TACIT_BUILD_ID_SOURCE} -Dversion=${PROJECT_VERSION}
    "-Dsources=${product_sources}" "-Dcompilers=${compilers}" "-Dreports=${TACIT_PTXAS_REPORTS}"
    -Dcpu_flags=${cpu_flags} -Dcuda_flags=${cuda_flags} -P ${CMAKE_CURRENT_LIST_FILE}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS tacit_cuda ${product_sources} ${cpu_flags} ${cuda_flags} ${CMAKE_CURRENT_LIST_FILE}
    ${CMAKE_CURRENT_LIST_DIR}/fingerprint.cmake
  COMMENT "Hashing the sources"
  VERBATIM)
