file(GLOB debian /usr/lib/*/cmake/Qt6)
include(${debian}/Qt6ConfigVersion.cmake)
