# Generates the definitions of host/results/build.h. Included, it adds the rule; the rule then runs
# this file as a script. A hash of the sources also tells builds apart where there is no git.
if(CMAKE_SCRIPT_MODE_FILE)
  set(fingerprint "${toolchain}")
  foreach(source ${sources})
    file(SHA256 ${source} hash)
    string(APPEND fingerprint ${hash})
  endforeach()
  string(SHA256 fingerprint "${fingerprint}")
  string(SUBSTRING ${fingerprint} 0 12 fingerprint)
  set(registers "")
  foreach(report ${reports})
    file(READ ${report} text)
    set(entry "advance_on_blockINS_[0-9]+([A-Za-z]+)ELNS_12ScratchSpaceE0ENS_8CudaTeam[^']*' for 'sm_90'")
    string(APPEND entry "\n[^\n]*\n[^\n]*\n[^\n]*Used ([0-9]+)")
    string(REGEX MATCHALL "${entry}" entries "${text}")
    foreach(found ${entries})
      string(REGEX MATCH "${entry}" found "${found}")
      set(count ${CMAKE_MATCH_2})
      string(REGEX REPLACE "([a-z])([A-Z])" "\\1-\\2" name ${CMAKE_MATCH_1})
      string(TOLOWER ${name} name)
      string(APPEND registers "kernel == \"${name}\" ? ${count} : ")
    endforeach()
  endforeach()
  file(WRITE ${output} "#include \"host/results/build.h\"
std::string tacit::version() { return \"${version}\"; }
std::string tacit::build_id() { return \"${version}+${fingerprint}\"; }
std::string tacit::compilers() { return \"${compilers}\"; }
int tacit::sm_90_registers([[maybe_unused]] const std::string& kernel) { return ${registers}0; }
")
  return()
endif()

file(GLOB_RECURSE product_sources CONFIGURE_DEPENDS core/* envs/* nets/* kernels/* irl/* host/*)
list(FILTER product_sources INCLUDE REGEX "\\.(h|cpp|cu)$")
set(compilers "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(TACIT_HAS_CUDA)
  string(REPLACE "-real" "" architectures "${CMAKE_CUDA_ARCHITECTURES}")
  string(REPLACE ";" ", sm_" architectures "${architectures}")
  string(APPEND compilers "; nvcc ${CMAKE_CUDA_COMPILER_VERSION} for sm_${architectures}")
  string(REPLACE ";" " and" compilers "${compilers}")
endif()
set(TACIT_BUILD_ID_SOURCE ${PROJECT_BINARY_DIR}/build_id.cpp)
# Outside the groups, which the linter reads before anything is built.
set_source_files_properties(${TACIT_BUILD_ID_SOURCE} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_custom_command(OUTPUT ${TACIT_BUILD_ID_SOURCE}
  COMMAND ${CMAKE_COMMAND} -Doutput=${TACIT_BUILD_ID_SOURCE} -Dversion=${PROJECT_VERSION}
    "-Dsources=${product_sources}" "-Dcompilers=${compilers}" "-Dreports=${TACIT_PTXAS_REPORTS}"
    "-Dtoolchain=${compilers} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${highs_VERSION}"
    -P ${CMAKE_CURRENT_LIST_FILE}
  DEPENDS tacit_cuda ${product_sources} ${CMAKE_CURRENT_LIST_FILE}
  COMMENT "Hashing the sources"
  VERBATIM)
