# Which cards a build is for.

# As in 90 for sm_90. Empty without a card or its driver.
function(tacit_cards_here result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE answer RESULT_VARIABLE status ERROR_QUIET)
  set(cards "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${answer}")
    string(REPLACE "." "" cards "${cards}")
    # Those before Turing are not supported.
    list(FILTER cards EXCLUDE REGEX "^([1-6].|7[0-4])$")
  endif()
  set(${result} "${cards}" PARENT_SCOPE)
endfunction()

# Machine code for each card of TACIT_GPUS, and PTX for the newest, which later cards can compile.
# Empty for the CPU alone.
function(tacit_chosen_architectures result)
  set(cards "")
  if(TACIT_GPUS MATCHES "^(auto|here)$")
    tacit_cards_here(cards)
  elseif(TACIT_GPUS MATCHES "^[0-9]+([ ,;]+[0-9]+)*$")
    string(REGEX MATCHALL "[0-9]+" cards "${TACIT_GPUS}")
  elseif(NOT TACIT_GPUS STREQUAL "all")
    message(FATAL_ERROR "GPUS is '${TACIT_GPUS}'; it takes auto, all, or a list such as \"80 90\"")
  endif()
  if(NOT cards AND (TACIT_GPUS STREQUAL "all" OR TACIT_CUDA STREQUAL "ON"))
    set(cards 75 80 90)  # Turing; Ampere and Ada; Hopper.
  endif()
  list(REMOVE_DUPLICATES cards)
  list(SORT cards COMPARE NATURAL)
  string(REPLACE ";" "-real;" cards "${cards}")
  set(${result} "${cards}" PARENT_SCOPE)
endfunction()
