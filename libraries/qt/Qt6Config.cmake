# Debian's headers and tools, with the libraries that qt.sh has unpacked.
file(GLOB debian /usr/lib/*/cmake/Qt6)
if(NOT TARGET WrapOpenGL::WrapOpenGL)
    add_library(WrapOpenGL::WrapOpenGL INTERFACE IMPORTED)
endif()
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE BOTH)
include(${debian}/Qt6Config.cmake)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

foreach(module Core Gui Widgets Svg PrintSupport Test)
    if(TARGET Qt6::${module})
        set_target_properties(Qt6::${module} PROPERTIES IMPORTED_LOCATION_RELEASE ${prefix}/qt/lib/libQt6${module}.so.6
                              IMPORTED_SONAME_RELEASE libQt6${module}.so.6)
    endif()
endforeach()
set_property(TARGET Qt6::Core APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS QT_NO_OPENGL)
# Qt's own needs are met on the user's system. It has that system's C++ runtime, and must not be offered ours.
set_property(TARGET Qt6::Core APPEND PROPERTY INTERFACE_LINK_OPTIONS LINKER:--allow-shlib-undefined,--exclude-libs,libstdc++.a:libgcc.a:libgcc_eh.a)
