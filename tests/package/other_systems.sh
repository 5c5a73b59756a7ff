# The checks of the packages for other systems than Debian 12. `check` reads this file.

# The compiler's own glibc 2.28, with the C++ runtime of that time, Python and a desktop's libraries from conda-forge.
check_old_linux() {
    local system=$work/old-linux tools=$cache/old-linux-tools packages=$root/build/x86_64/packages
    local programs=(python=3.12 pip numpy dbus fontconfig fonts-conda-forge libegl libgl libglib libxkbcommon xcb-util-cursor xcb-util-keysyms xcb-util-wm)
    package x86_64
    CONDA_OVERRIDE_GLIBC=2.28 once "$cache" old-linux "${programs[*]}" install_from_conda "$tools" "${programs[@]}"
    once "$cache" old-runtime 8 install_from_conda "$tools-8" --no-deps libstdcxx-ng=8 libgcc-ng=8
    rm -rf "$system"
    cp -a "$cache/deps-x86_64/compiler/x86_64-conda-linux-gnu/sysroot" "$system"
    mkdir -p "$system"/{proc,dev,home,opt,tmp/.X11-unix} "$system$tools"
    cp -L "$tools-8"/lib/{libstdc++.so.6,libgcc_s.so.1} "$system/lib64"
    cp -sn "$tools"/lib/*.so.* "$system/lib64"
    cp "$packages"/*.whl "$system/tmp"
    tar -xf "$packages"/*.tar.gz -C "$system/opt" --strip-components 1
    # shellcheck disable=SC2016  # the inner shell expands these
    local inside=(env HOME=/home XDG_CACHE_HOME= XDG_DATA_HOME= unshare --mount bash -ec '
        for folder in /proc /dev /tmp/.X11-unix "$1"; do [[ ! -d $folder ]] || mount --rbind "$folder" "$0$folder"; done
        [[ ! -f $XAUTHORITY ]] || install -D "$XAUTHORITY" "$0$XAUTHORITY"
        exec chroot "$0" "${@:2}"' "$system" "$tools")
    "${inside[@]}" "$tools/bin/python" -c 'import os; print(os.confstr("CS_GNU_LIBC_VERSION"))' | grep 2.28
    "${inside[@]}" "$tools/bin/python" -m pip install -q --root-user-action ignore --no-index --prefix /home/venv "/tmp/$(basename "$packages"/*.whl)"
    PYTHONPATH=/home/venv/lib/python3.12/site-packages "${inside[@]}" /home/venv/bin/equant demo 2>/dev/null | grep Top-1
    "${inside[@]}" /opt/bin/equant demo 2>/dev/null | grep Top-1
    cd "$work"
    check_studio "$system/home" old-linux.xwd "${inside[@]}" /opt/bin/equant-studio
}

check_arm() {
    local libraries=libstdc++6,libgl1,libegl1,libglib2.0-0,libfontconfig1,libxkbcommon0,libdbus-1-3
    package aarch64
    build_portable aarch64 core_tests
    export QEMU_LD_PREFIX=$cache/arm-system QEMU_CPU=neoverse-n1 QTEST_FUNCTION_TIMEOUT=3600000
    once "$cache" arm-system $libraries mmdebstrap --quiet --variant=extract --arch=arm64 --skip=check/qemu --include=$libraries bookworm "$QEMU_LD_PREFIX"
    ctest --test-dir "$root/build/aarch64" --parallel "$(nproc)" --output-on-failure
    XDG_CACHE_HOME=$work qemu-aarch64 "$root/build/aarch64/bin/equant" demo 2>/dev/null | grep Top-1
}

check_windows() {
    local folder="$work/模型 café"
    package windows
    build_portable windows core_tests
    export WINEPREFIX=$work/wine WINEDEBUG=-all LANG=C.UTF-8
    rm -rf "$folder" "$WINEPREFIX"
    wineboot --init 2>/dev/null
    # Otherwise the first test starts Wine's services, and ctest waits for them.
    wineserver --wait && wineserver --persistent && wineboot &>/dev/null
    ctest --test-dir "$root/build/windows" --parallel "$(nproc)" --output-on-failure
    unzip -q "$root"/build/windows/packages/*.zip -d "$folder"
    wine "$folder"/*/bin/equant.exe demo 2>/dev/null | grep Top-1
    wineserver --kill
    cd "$work"
    check_studio "$WINEPREFIX/drive_c/users" windows.xwd wine "$folder"/*/bin/equant-studio.exe
}
