# An ordinary HIP project. The one line that brings gcnpipe in sets CMAKE_HIP_COMPILER_LAUNCHER.
cmake_minimum_required(VERSION 3.25)

find_program(GCNPIPE gcnpipe REQUIRED)
set(PIPELINE ${CMAKE_CURRENT_SOURCE_DIR}/pipeline.dsl CACHE STRING "A pipeline file, or a name")
set(CMAKE_HIP_COMPILER_LAUNCHER ${GCNPIPE} launch ${PIPELINE} --)

set(CMAKE_HIP_ARCHITECTURES gfx906 gfx90a:xnack-)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
if(NOT EXISTS /opt/rocm AND NOT DEFINED ENV{ROCM_PATH})
  include(cmake/Debian.cmake)
endif()

project(wave LANGUAGES HIP)
add_executable(wave wave.hip)
target_compile_features(wave PRIVATE hip_std_17)
