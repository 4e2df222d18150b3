# What Debian's packages need for CMake's HIP language, with gcnpipe or without: a clang that knows
# the processors, flags for the device library, and a hip-lang package that works.
find_program(CMAKE_HIP_COMPILER clang++-22 REQUIRED)
execute_process(COMMAND ${GCNPIPE} doctor --hip-flags OUTPUT_VARIABLE CMAKE_HIP_FLAGS_INIT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_HIP_COMPILER_ROCM_ROOT ${CMAKE_CURRENT_LIST_DIR})
