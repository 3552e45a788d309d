# Shared by the scripts beside it: installing what is missing, and building.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(gcc libc6-dev cmake ninja-build pkg-config libsleef-dev libxxhash-dev
    libjansson-dev libcsv-dev libcminpack-dev libcmocka-dev g++ libvulkan-dev glslang-dev)
test_packages=(libopenmpi-dev openmpi-bin git dpkg-dev file python3 python3-venv python3-dev
    mesa-vulkan-drivers vulkan-validationlayers locales lld mold libeigen3-dev)
lint_packages=(clang-format clang-tidy eslint)
fuzz_packages=(clang libclang-rt-dev)

# Installs those of the named Debian packages that are absent. Elsewhere it names them and goes on.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "Adjoin needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# configure FOLDER [CMAKE OPTION...]
configure() {
    local folder=$1 generator=()
    shift
    [[ -f $folder/CMakeCache.txt ]] || ! command -v ninja >/dev/null || generator=(-G Ninja)
    quietly cmake -S "$root" -B "$folder" "${generator[@]}" "$@"
}

# build FOLDER [CMAKE --build OPTION...]
build() {
    quietly cmake --build "$@" --parallel "$(nproc)"
}

# need_python_tools [PINS VENV]: makes the environment hold the pinned tools, unless it does already.
need_python_tools() {
    local pins=${1:-$root/tests/python/requirements.txt} venv=${2:-$root/.venv}
    ! cmp -s "$pins" "$venv/installed.txt" || return 0
    echo "Installing Python tools into ${venv#"$root"/}" >&2
    quietly python3 -m venv "$venv"
    quietly "$venv/bin/python" -m pip install --no-compile --requirement "$pins"
    cp "$pins" "$venv/installed.txt"
}
