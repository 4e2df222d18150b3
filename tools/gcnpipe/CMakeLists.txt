file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(gcnpipe_cli ${sources})
set_target_properties(gcnpipe_cli PROPERTIES OUTPUT_NAME gcnpipe INSTALL_RPATH "$ORIGIN/../lib")
target_include_directories(gcnpipe_cli PRIVATE . ${PROJECT_SOURCE_DIR}/dsl)
target_link_libraries(gcnpipe_cli PRIVATE $<TARGET_NAME_IF_EXISTS:gcnpipe_dsl> gcnpipe
                      gcnpipe_support PkgConfig::JANSSON m)
add_dependencies(gcnpipe_cli gcnpipe_passes)
