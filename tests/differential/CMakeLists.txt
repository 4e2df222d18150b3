# Generated OpenCL kernels, run as llc and as gcnpipe compile them, against the same C on the host.
set(program ${PROJECT_SOURCE_DIR}/tools/gcnpipe)
file(GLOB exec_sources CONFIGURE_DEPENDS ${program}/exec/*.c)
add_executable(replay_launches replay_launches.c ${exec_sources} ${program}/cli.c
               ${program}/printable.c)
target_include_directories(replay_launches PRIVATE ${program})
target_link_libraries(replay_launches PRIVATE gcnpipe_driver gcnpipe_executor PkgConfig::JANSSON)
set_target_properties(replay_launches PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME differential/kernels COMMAND Python3::Interpreter -B
         ${CMAKE_CURRENT_SOURCE_DIR}/run.py --build ${PROJECT_BINARY_DIR} --count 60 --per-module 10)
