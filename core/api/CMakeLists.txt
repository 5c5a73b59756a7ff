include(GNUInstallDirs)

# The library that other programs link. It holds the core, and shows only what <equant/equant.h> declares.
add_library(equant_library SHARED equant.cpp)
add_library(Equant::Equant ALIAS equant_library)
set_target_properties(equant_library PROPERTIES
    OUTPUT_NAME equant
    EXPORT_NAME Equant
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(equant_library PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(equant_library INTERFACE cxx_std_17)
target_link_libraries(equant_library PRIVATE equant_core)
target_link_options(equant_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A process gets the C++ runtime that its program finds first, so the program has to link the newer one itself.
if(EQUANT_CONDA_LIBRARIES)
    target_link_libraries(equant_library INTERFACE
        $<BUILD_INTERFACE:${EQUANT_CONDA_LIBRARIES}/libstdc++.so.6>
        $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/equant/libstdc++.so.6>)
endif()
