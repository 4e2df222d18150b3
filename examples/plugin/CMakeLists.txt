cmake_minimum_required(VERSION 3.25)
project(sink_constants C)

if(NOT TARGET gcnpipe::gcnpipe) # it may come from FetchContent instead
  find_package(gcnpipe REQUIRED)
endif()

gcnpipe_add_plugin(sink_constants sink_constants.c)
gcnpipe_add_code_object(polynomial SOURCE polynomial.cl TARGET gfx906
                        PIPELINE with_default.dsl PLUGINS sink_constants)

enable_testing()
add_test(NAME constants_sink
         COMMAND gcnpipe::cli run sink.dsl early.mir -o - -L $<TARGET_FILE_DIR:sink_constants>
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
