# What is installed, and the packages that are made of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_files ${CMAKE_INSTALL_LIBDIR}/cmake/Equant)
set(documents ${CMAKE_INSTALL_DATADIR}/doc/equant)

foreach(program equant equant-studio)
    if(TARGET ${program})
        install(TARGETS ${program})
    endif()
endforeach()
# ONNX Runtime is found relative to the file that needs it, so an installation can move.
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/equant DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${ONNXRUNTIME_HEADERS}/../../licences/ DESTINATION ${documents}/third-party OPTIONAL)

# A C++ library has to share its C++ runtime with the program, which a portable build cannot.
if(NOT EQUANT_PORTABLE)
    install(TARGETS equant_library EXPORT Equant)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/core/api/equant TYPE INCLUDE)
    install(EXPORT Equant NAMESPACE Equant:: FILE EquantConfig.cmake DESTINATION ${package_files})
    write_basic_package_version_file(EquantConfigVersion.cmake COMPATIBILITY SameMajorVersion)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/EquantConfigVersion.cmake DESTINATION ${package_files})
endif()

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE ../demo/NOTICE.txt copyright
        DESTINATION ${documents})
set(manual ${PROJECT_BINARY_DIR}/app/manual)
if(TARGET equant AND NOT WIN32)
    install(FILES ${manual}/equant.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
    install(FILES ${manual}/equant.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME equant
            OPTIONAL)
endif()

# Debian wants a changelog in every package. This one only names the release.
string(TIMESTAMP today "%a, %d %b %Y 00:00:00 +0000" UTC)
set(CPACK_PACKAGE_CONTACT "The Equant project" CACHE STRING "Who maintains the Debian package")
configure_file(changelog.in changelog @ONLY)
execute_process(COMMAND gzip -9nfk ${CMAKE_CURRENT_BINARY_DIR}/changelog COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz DESTINATION ${documents})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/core/api/example DESTINATION ${documents})
if(TARGET equant-studio AND EQUANT_PORTABLE)
    include(qt.cmake)
endif()
if(TARGET equant-studio AND NOT WIN32)
    install(FILES ${manual}/equant-studio.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
    install(FILES ../equant-studio.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
    install(FILES ../equant-mime.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
    install(FILES ../icons/equant.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
    # Qt loads these at run time, so they are not among the linked libraries.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS qt6-qpa-plugins)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-dejavu-core, fonts-noto-cjk, qt6-translations-l10n")
endif()

string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} system)
if(WIN32)
    set(CPACK_GENERATOR ZIP)
elseif(EQUANT_PORTABLE)
    set(CPACK_GENERATOR TGZ)
else()
    set(CPACK_GENERATOR DEB TGZ)
endif()
set(CPACK_PACKAGE_NAME equant)
set(CPACK_PACKAGE_VENDOR Equant)
set(CPACK_PACKAGE_DESCRIPTION "Equant shows where a model loses accuracy, repairs that, and exports a model
whose accuracy it has measured. This package holds the studio, the command
line and the C++ library.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME equant-${PROJECT_VERSION}-${system})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# CPack's own list would offer the bundled libraries to other packages too.
file(CONFIGURE OUTPUT shlibs CONTENT "libequant ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} equant (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/triggers ${CMAKE_CURRENT_BINARY_DIR}/shlibs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
