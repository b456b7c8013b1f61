# Generates the definition of host/worlds/compile/carried_headers.h: the headers that a user's world is
# compiled against. Included, it adds the rule; the rule then runs this file as a script.
if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  foreach(header ${headers})
    file(READ ${header} text)
    string(APPEND rows "{\"${header}\", R\"carried(${text})carried\"},\n")
  endforeach()
  file(WRITE ${output} "#include \"host/worlds/compile/carried_headers.h\"
std::vector<tacit::SourceFile> tacit::carried_headers() { return {\n${rows}}; }\n")
  return()
endif()

file(GLOB carried_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  core/*.h nets/*.h kernels/dense/*.h)
list(REMOVE_ITEM carried_headers core/stop_scope.h)
# The CPU's products are linked, not compiled again.
list(FILTER carried_headers EXCLUDE REGEX "^nets/(.*_cpu|live_rows|transposed_gradient)\\.h$")
list(APPEND carried_headers envs/environment.h envs/any_world.h envs/world_facts.h kernels/kernel.h
  kernels/launch/cuda_block.h kernels/launch/cuda_entries.h host/worlds/compile/device_std.h)
set(TACIT_CARRIED_SOURCE ${PROJECT_BINARY_DIR}/carried_headers.cpp)
set_source_files_properties(${TACIT_CARRIED_SOURCE} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_custom_command(OUTPUT ${TACIT_CARRIED_SOURCE}
  COMMAND ${CMAKE_COMMAND} -Doutput=${TACIT_CARRIED_SOURCE} "-Dheaders=${carried_headers}"
    -P ${CMAKE_CURRENT_LIST_FILE}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS ${carried_headers} ${CMAKE_CURRENT_LIST_FILE}
  COMMENT "Gathering the headers for users' worlds"
  VERBATIM)

# <tacit/environment.h> is also installed, for editors and for a world's own tests.
set(TACIT_WORLD_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
foreach(header envs/environment.h core/annotations.h core/lanes.h core/math.h core/random.h
    core/simd.h core/simd_wide.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} text)
  string(REPLACE "#include \"core/" "#include \"tacit/core/" text "${text}")
  if(header STREQUAL envs/environment.h)
    string(APPEND text "\nnamespace tacit {\nusing Table = WorldTable;\n}\n")
  endif()
  string(REPLACE "envs/" "" header ${header})
  file(CONFIGURE OUTPUT ${TACIT_WORLD_INCLUDE_DIR}/tacit/${header} CONTENT "@text@" @ONLY)
endforeach()
