foreach(target gfx900 gfx906 gfx90a)
  add_test(NAME suites/${target} COMMAND gcnpipe_cli test ${CMAKE_CURRENT_SOURCE_DIR}/${target})
endforeach()
