# What a portable studio needs of Qt. On Windows, the libraries are linked in.
file(CONFIGURE OUTPUT qt.conf CONTENT "[Paths]\nPrefix=../lib/qt\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/qt.conf TYPE BIN)
install(FILES /usr/share/qt6/translations/qtbase_zh_CN.qm DESTINATION lib/qt/translations)
if(NOT WIN32)
    install(DIRECTORY ${prefix}/qt DESTINATION lib PATTERN libQt6Test* EXCLUDE)
    set_target_properties(equant-studio PROPERTIES INSTALL_RPATH $ORIGIN/../lib/qt/lib)
endif()
