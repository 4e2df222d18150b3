# What a project gets from find_package(gcnpipe) or FetchContent, beside the targets
# gcnpipe::gcnpipe (the library) and gcnpipe::cli (the program).

# gcnpipe_add_plugin(NAME SOURCE...) builds the module NAME.so.
function(gcnpipe_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE gcnpipe::gcnpipe)
  target_link_options(${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(${name} PROPERTIES
    PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endfunction()

# gcnpipe_add_code_object(NAME SOURCE file TARGET cpu [PIPELINE name-or-file] [OUTPUT file]
#                         [PLUGINS target...] [OPTIONS option...] [FLAGS clang-flag...])
# builds NAME.hsaco, or OUTPUT, as part of `all`.
function(gcnpipe_add_code_object name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;TARGET;PIPELINE;OUTPUT" "PLUGINS;OPTIONS;FLAGS")
  if(NOT arg_SOURCE OR NOT arg_TARGET OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: gcnpipe_add_code_object(NAME SOURCE file TARGET cpu ...)")
  endif()
  if(NOT arg_PIPELINE)
    set(arg_PIPELINE default)
  endif()
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT ${name}.hsaco)
  endif()
  cmake_path(ABSOLUTE_PATH arg_SOURCE)
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  foreach(plugin ${arg_PLUGINS})
    list(APPEND arg_OPTIONS -L $<TARGET_FILE_DIR:${plugin}>)
  endforeach()

  add_custom_command(OUTPUT ${arg_OUTPUT}
    COMMAND gcnpipe::cli run ${arg_PIPELINE} ${arg_SOURCE} -o ${arg_OUTPUT} --target ${arg_TARGET}
            -q --depfile ${arg_OUTPUT}.d ${arg_OPTIONS} -- ${arg_FLAGS}
    DEPENDS ${arg_SOURCE} ${arg_PLUGINS} gcnpipe::cli
    DEPFILE ${arg_OUTPUT}.d
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Building code object ${name}"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${arg_OUTPUT})
endfunction()
