# The generator of targets/tables. It needs LLVM 22's headers, so it is built only on request:
#   cmake -B build -DGCNPIPE_TABLEGEN=ON && cmake --build build --target tables
option(GCNPIPE_TABLEGEN "Build the generator of the opcode and register tables" OFF)
if(NOT GCNPIPE_TABLEGEN)
  return()
endif()

enable_language(CXX)
find_program(LLVM_CONFIG llvm-config-22 REQUIRED)
foreach(folder includedir libdir)
  execute_process(COMMAND ${LLVM_CONFIG} --${folder} OUTPUT_VARIABLE llvm_${folder}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

add_executable(gcnpipe-tablegen main.cpp)
target_compile_features(gcnpipe-tablegen PRIVATE cxx_std_17)
target_compile_options(gcnpipe-tablegen PRIVATE -O0) # it runs for less time than it compiles
target_include_directories(gcnpipe-tablegen SYSTEM PRIVATE ${llvm_includedir})
target_link_directories(gcnpipe-tablegen PRIVATE ${llvm_libdir})
target_link_libraries(gcnpipe-tablegen PRIVATE LLVM-22)

add_custom_target(tables COMMAND gcnpipe-tablegen ${PROJECT_SOURCE_DIR}/targets/tables)
