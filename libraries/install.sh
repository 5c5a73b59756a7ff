# Fetches and builds the libraries of dependencies.txt that Debian's packages cannot stand in for. ./run reads this file.
# A prefix remembers each finished part, so a run that was stopped goes on from there.

# once PREFIX NAME KEY COMMAND...: runs the command unless it has already succeeded with this key.
once() {
    local stamp=$1/done/$2 key=$3
    [[ ! -f $stamp || $(<"$stamp") != "$key" ]] || return 0
    echo "Installing $2 into $1" >&2
    mkdir -p "$1/done"
    "${@:4}" >&2
    printf %s "$key" >"$stamp"
}

install_from_conda() {
    local tool
    tool=$(find_conda)
    rm -rf "$1"
    "$tool" create -y -q -p "$1" --override-channels -c conda-forge "${@:2}"
}

# unpack_wheel KIND TAG FOLDER
unpack_wheel() {
    install_tools download
    rm -rf "$3"
    "$cache/download-tools/bin/pip" download -q --no-deps --only-binary :all: --python-version 3.12 --platform "$2" \
        --dest "$3" "$(listed "$1")"
    unzip -q "$3"/*.whl -x 'onnx/backend/*' -d "$3" 2>/dev/null
}

# compile PREFIX NAME SOURCE FLAGS...
compile() {
    local work=$1/work/$2 toolchain=()
    [[ ! -f $1/toolchain.cmake ]] || toolchain=(--toolchain "$1/toolchain.cmake")
    mkdir -p "$1/work"
    {
        cmake --fresh -S "$3" -B "$work" -G Ninja "${toolchain[@]}" -DCMAKE_INSTALL_PREFIX="$1" -DCMAKE_INSTALL_LIBDIR:PATH=lib \
            -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
            -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:4}" &&
            cmake --build "$work" --parallel "$(nproc)" --target install
    } >"$work.log" 2>&1 || fail "$2 did not build; see $work.log"
    rm -rf "$work"
}

install_onnx() {
    local source=$1/work/onnx-wheel version
    version=$(listed onnx)
    unpack_wheel onnx manylinux_2_28_x86_64 "$source"
    compile "$1" onnx "$root/libraries/onnx" -DSOURCE="$source" -DVERSION="${version#*==}" -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG"
    install -Dm644 -t "$1/licences/onnx" "$source"/onnx-*.dist-info/licenses/*
    rm -rf "$source"
}

# install_runtime PREFIX PLATFORM
install_runtime() {
    local wheel=$1/work/runtime-wheel headers=$1/work/runtime-headers tag=manylinux_2_28_$2 name=libonnxruntime.so
    [[ $2 != windows ]] || tag=win_amd64 name=onnxruntime.dll
    unpack_wheel runtime "$tag" "$wheel"
    install -D "$wheel/onnxruntime/capi/$name"* "$1/lib/$name"
    install -Dm644 -t "$1/licences/onnxruntime" "$wheel"/onnxruntime/{LICENSE,ThirdPartyNotices.txt}
    CONDA_SUBDIR=linux-64 install_from_conda "$headers" --no-deps "$(listed api)"
    install -Dm644 -t "$1/include/onnxruntime" "$headers"/include/onnxruntime/core/session/*.h
    rm -rf "$wheel" "$headers"
}

# install_onnx_and_runtime PREFIX PLATFORM
install_onnx_and_runtime() {
    once "$1" onnxruntime "$(listed runtime) $(listed api)" install_runtime "$1" "$2"
    once "$1" onnx "$(listed onnx) $(protoc --version)" install_onnx "$1"
}

# Debian's source of a library, with its patches, from the archives that this system's apt uses.
fetch_source() {
    local apt=$sources/apt options
    options=(-o Dir::Etc::SourceList="$apt/list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt")
    if [[ ! -d $apt ]]; then
        mkdir -p "$apt/lists/partial"
        # shellcheck disable=SC2016  # apt fills these in
        apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Codename: bookworm' | sort -u >"$apt/list"
        [[ -s $apt/list ]] || { rm -r "$apt"; fail "apt knows no archive of Debian 12; run 'apt-get update'"; }
        apt-get "${options[@]}" update -qq
    fi
    rm -rf "${sources:?}/$1" "$sources/download"
    mkdir "$sources/download"
    (cd "$sources/download" && apt-get "${options[@]}" source -qq --only-source "$1" >/dev/null 2>&1) ||
        fail "Debian's source of $1 could not be fetched"
    mv "$sources/download"/*/ "$sources/$1"
    # Its release lacks this file, which only sets a default.
    [[ $1 != opus ]] || touch "$sources/opus/opus_buildtype.cmake"
}

install_compiler() {
    local packages
    if [[ $2 == windows ]]; then
        install_debian windows
        # Debian's compiler ignores -fuse-ld, but looks for this program under -B.
        printf '#!/bin/sh\nexec ld.lld-19 "$@"\n' | install -D /dev/stdin "$1/linker/collect2"
        # GCC 12.2 gives a path's text as UTF-8, but takes it as Latin-1. This copy of its header comes first.
        mkdir -p "$1/include/bits"
        sed 's/std::codecvt<wchar_t, char, std::mbstate_t>$/std::codecvt_utf8_utf16<wchar_t>/' \
            /usr/lib/gcc/x86_64-w64-mingw32/12-posix/include/c++/bits/fs_path.h >"$1/fs_path.h"
        install -C -m644 "$1/fs_path.h" "$1/include/bits"
    else
        mapfile -t packages < <(listed "$2")
        once "$1" compiler "${packages[*]}" install_from_conda "$1/compiler" "${packages[@]}"
    fi
    mkdir -p "$1"
    cp -u "$root/libraries/toolchains/common.cmake" "$1"
    sed "s/@PLATFORM@/$2/" "$root/libraries/toolchains/$([[ $2 == windows ]] && echo windows || echo linux).cmake" >"$1/toolchain.new"
    cmp -s "$1/toolchain.new" "$1/toolchain.cmake" || cp "$1/toolchain.new" "$1/toolchain.cmake"
}

copy_headers() {
    local name
    for name in $(listed headers); do
        dpkg-query -L "$name" | sed -nE 's#^/usr/((include|share/(cmake|eigen3))/.*)#\1#p' | tar -c -C /usr --no-recursion -T - | tar -x -C "$1"
        install -Dm644 -t "$1/licences/${name%-dev}" "/usr/share/doc/$name/copyright"
    done
}

# install_portable_libraries PREFIX PLATFORM: all of them, to be linked into a package.
install_portable_libraries() {
    local sources=$cache/sources name flags
    install_compiler "$1" "$2"
    for name in $(listed source); do
        once "$sources" "$name" "" fetch_source "$name"
        install -Dm644 -t "$1/licences/$name" "$sources/$name/debian/copyright"
    done
    once "$1" headers "$(listed headers)" copy_headers "$1"
    once "$1" plain "$(<"$root/libraries/plain/CMakeLists.txt")" compile "$1" plain "$root/libraries/plain" -DSOURCES="$sources"
    while read -r name flags; do
        # shellcheck disable=SC2086  # the flags are several words
        once "$1" "$name" "$flags" compile "$1" "$name" "$sources/$name" $flags </dev/null
    done < <(grep -v '^#' "$root/libraries/options.txt")
    install_onnx_and_runtime "$1" "$2"
}
