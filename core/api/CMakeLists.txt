include(GNUInstallDirs)

# The library that other programs link. It holds the core, and shows only what <equant/equant.h> declares.
add_library(equant_library SHARED equant.cpp)
add_library(Equant::Equant ALIAS equant_library)
set_target_properties(equant_library PROPERTIES
    OUTPUT_NAME equant
    EXPORT_NAME Equant
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(equant_library PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(equant_library INTERFACE cxx_std_17)
target_link_libraries(equant_library PRIVATE equant_core)
export_only(equant_library exports.map)
