include(${CMAKE_CURRENT_LIST_DIR}/gcnpipeTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/gcnpipeFunctions.cmake)
