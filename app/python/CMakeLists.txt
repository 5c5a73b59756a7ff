add_library(equant_python MODULE bridge.cpp job.cpp keywords.cpp)
target_link_libraries(equant_python PRIVATE equant_request)
target_link_options(equant_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
compile_by_folder(equant_python)

# `cmake --install --component python` makes the whole package, as a wheel and the tests take it.
find_program(EQUANT_PYTHON python3 HINTS /usr/bin)
install(DIRECTORY equant DESTINATION . COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
install(CODE "execute_process(COMMAND [[${EQUANT_PYTHON}]] [[${CMAKE_CURRENT_SOURCE_DIR}/bundle.py]]
                                      \"\${CMAKE_INSTALL_PREFIX}/equant\" [[$<TARGET_FILE:equant_python>]] [[$<TARGET_FILE:equant>]]
                              COMMAND_ERROR_IS_FATAL ANY)"
        COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${PROJECT_SOURCE_DIR}/resources/demo/NOTICE.txt DESTINATION equant/licences COMPONENT python EXCLUDE_FROM_ALL)
if(EQUANT_CONDA_LIBRARIES)
    install(CODE "set(conda_prefix [[${EQUANT_CONDA_LIBRARIES}/..]])
                  set(notices equant/licences)
                  set(list_file [[${CMAKE_CURRENT_BINARY_DIR}/packages.txt]])
                  include([[${PROJECT_SOURCE_DIR}/resources/packaging/licences.cmake]])"
            COMPONENT python EXCLUDE_FROM_ALL)
endif()
