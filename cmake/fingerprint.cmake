# Hashes of what a build is made from.

macro(tacit_return_short_hash result text)
  string(SHA256 hash "${text}")
  string(SUBSTRING ${hash} 0 12 hash)
  set(${result} ${hash} PARENT_SCOPE)
endmacro()

# Of these files, to the byte.
function(tacit_hash_files result)
  set(hashes "")
  foreach(file ${ARGN})
    file(SHA256 ${file} hash)
    string(APPEND hashes ${hash})
  endforeach()
  tacit_return_short_hash(${result} "${hashes}")
endfunction()

# The same without what cannot change a number: comments and layout in sources, and warnings,
# debug information and paths in a .txt file of flags.
function(tacit_hash_numerics result)
  set(hashes "")
  foreach(file ${ARGN})
    file(READ ${file} text)
    if(file MATCHES "\\.txt$")
      string(REGEX REPLACE "[ ;](-W|--Werror|-g|-I|-f[a-z]+-prefix-map)[^ ;\n]*" "" text "${text}")
      string(REPLACE ";" "" text "${text}")
    else()
      string(REGEX REPLACE "//[^\n]*|/\\*[^*]*\\*/" "" text "${text}")
    endif()
    string(REGEX REPLACE "[ \t\r\n]+" "" text "${text}")
    string(SHA256 hash "${text}")
    string(APPEND hashes ${hash})
  endforeach()
  tacit_return_short_hash(${result} "${hashes}")
endfunction()
