#!/usr/bin/env bash
# Tries what build-linux.sh built, in a clean Debian 12 without Python. Run it as root.
# Given an older .deb, it first installs that, and tries the upgrade.
# shellcheck disable=SC2016
script=$(realpath "$0")
older=${1:+$(realpath --canonicalize-existing "$1")} || exit
source "$(dirname "$0")/common.sh"
source packaging/first-results.sh
need debootstrap unshare:util-linux Xvfb:xvfb xdotool import:imagemagick \
    desktop-file-validate:desktop-file-utils
[ "$(id -u)" = 0 ] || fail "run this as root."
[[ -f $deb && -f $portable && -d $tools ]] || fail "run packaging/build-linux.sh first."

# The mounts and processes end with these namespaces, however the check ends.
if [ $$ != 1 ]; then
    root=$(mktemp -d)
    trap 'rm -rf --one-file-system "$root"' EXIT
    unshare --mount --pid --mount-proc --kill-child "$script" "$older" "$root" || exit
    exit
fi
root=$2
home=$root/home/analyst
cache=$home/.cache/sparsegui
installed=/usr/lib/sparsegui
pictures=$PWD/build/screenshots
samples=_internal/sparsegui/resources/samples

as_root() { env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive chroot "$root" "$@"; }

# as_user SHELL_COMMAND: offline, in the home folder.
as_user() {
    env -i PATH=/usr/sbin:/usr/bin HOME=/home/analyst LANG=C.UTF-8 DISPLAY="$DISPLAY" \
        unshare --net --pid --kill-child chroot --userspec 1000:1000 "$root" bash -ec "cd; $1"
}

start_screen() {
    local number
    exec 9< <(exec Xvfb -displayfd 1 -screen 0 1400x900x24 -nolisten tcp 2>/dev/null)
    read -r number <&9
    export DISPLAY=:$number
}

# opens_window FOLDER PICTURE: with the sample pair, and presses Fuse.
opens_window() {
    as_user "mkfifo close; '$1/sparsegui' '$1/$samples'/synthetic_*.jpg & cat close; rm close" &
    timeout 90 xdotool search --sync --onlyvisible --name sparsegui windowfocus || return
    xdotool sleep 10 key ctrl+Return sleep 15 search --onlyvisible --name sparsegui || return
    import -window root "$2"
    : >"$home/close"
    wait $!
}

libraries_resolve() {
    # GTK's dialogs are optional.
    ! as_user 'cd /usr/lib/sparsegui/_internal
        find . -type f -name "*.so*" ! -name libqgtk3.so |
            LD_LIBRARY_PATH=$PWD xargs ldd 2>&1' | grep 'not found'
}

run_job() { as_user "cd jobs; sparsegui $1"; }

only_its_own_files() {
    diff <(as_root dpkg --listfiles sparsegui | grep "^$installed" | sort) \
        <(as_root find $installed | sort) && [ -z "$(as_root dpkg --verify sparsegui)" ]
}

upgrade_from_older() {
    cp "$older" "$root/tmp/older.deb"
    check "the older package installs" "${install[@]}" /tmp/older.deb
    check "it saves files and fills its caches" as_user "
        cp -r $installed/$samples older; cd older
        sparsegui dictionary learn camera.png -o own.sgdict
        sparsegui metal train metal/library -o metal.sgmodel
        sparsegui classify train particles -o particles.sgmodel
        sparsegui search index particles -o particles.sgindex
        sparsegui digits read digits"
    check "apt sees an upgrade" \
        grep '^1 upgraded' <("${install[@]}" --simulate "/tmp/${deb#dist/}")
    check "it upgrades" "${install[@]}" "/tmp/${deb#dist/}"
    check "the older one's files and caches work" as_user "
        cd older
        sparsegui denoise synthetic_noise.png --method global --dictionary own.sgdict -o clean.png
        sparsegui metal classify metal/fields/*1.png --model metal.sgmodel | grep 'ductile iron'
        star=\$(find particles/stars -type f | head -n 1)
        sparsegui classify predict \"\$star\" --model particles.sgmodel --json | grep '\"stars\"'
        sparsegui search query \"\$star\" --index particles.sgindex | grep stars
        sparsegui digits read digits | grep 604918273"
}

system_files() { (cd "$root" && find etc opt usr var/{cache,lib} -iname '*sparsegui*'); }

check "the menu entry is valid" desktop-file-validate packaging/linux/sparsegui.desktop

chmod 755 "$root"
check "a clean Debian 12 is made" debootstrap --variant=minbase bookworm "$root"
mount -t proc proc "$root/proc"
mount -t tmpfs shm "$root/dev/shm"
mount -t devpts -o newinstance,ptmxmode=666 pts "$root/dev/pts"
install -d -m 1777 {"$root",}/tmp/.X11-unix
mount --bind "$root/tmp/.X11-unix" /tmp/.X11-unix
start_screen
as_root useradd --create-home --uid 1000 analyst
mkdir -p "$pictures"
cp "$deb" "$portable" "$root/tmp"
"$tools/python" packaging/write_compressed.py "$root/tmp/compressed"

install=(as_root apt-get install --yes --no-install-recommends)
if [ "$older" ]; then
    upgrade_from_older
else
    check "the package installs" "${install[@]}" "/tmp/${deb#dist/}"
fi
check "its folder holds its files, and no others" only_its_own_files
check "every resource is there" has_resources "$root$installed/_internal/sparsegui/resources"
check "Qt can read SVG" test -f "$root$installed/_internal/PySide6/Qt/plugins/imageformats/libqsvg.so"
check "the system has no Python" not as_user 'compgen -c python'
check "Depends covers every library" libraries_resolve
check "the notices are there" grep -q 'GNU LESSER' "$root/usr/share/doc/sparsegui/copyright"

pair="$installed/$samples/synthetic_*.jpg"
check "it fuses a pair" as_user "sparsegui fuse $pair -o fused.png; test -s fused.png"
check "it reads TIFF in every compression" as_user "sparsegui fuse /tmp/compressed/* -o all.tif"
check "the self-test passes with no screen, and with the pretrained descriptor" \
    tests_all as_user 'DISPLAY= sparsegui self-test'
check "descriptions are cached" test -s "$cache/descriptions.sqlite"
check "the window opens" opens_window $installed "$pictures/deb.png"
check "nothing was compiled" compiled_nothing "$cache/kernels/$version"
as_user "cp -r $installed/$samples jobs"
rm -r "${cache:?}"/*
first_results run_job "$home/jobs" "$cache"

check "it logged no error" not grep -r ERROR "$home/.local/state/sparsegui/log"

check "the desktop's tools install" "${install[@]}" desktop-file-utils shared-mime-info \
    libglib2.0-bin xz-utils
for suffix in sgproj sgdict sgmodel sgindex; do
    check ".$suffix opens with sparsegui" as_user "
        cp $installed/$samples/../dictionaries/edge.sgdict saved.$suffix
        type=\$(gio info -a standard::content-type saved.$suffix | grep -o 'application/x-sparse.*')
        gio mime \$type | grep '^Default.*sparsegui.desktop'"
done
check "it is offered for images" as_user 'gio mime image/tiff | grep sparsegui.desktop'
check "it sets no default program" test -z "$(find "$root/"{etc,usr} -name '*mimeapps.list')"

check "the package is removed" as_root apt-get remove --yes sparsegui
check "nothing of it is left" diff /dev/null <(system_files)
check "the user's files are left" test -s "$home/fused.png"

unpacked="/home/analyst/my programs é"
check "the archive unpacks" \
    as_user "mkdir '$unpacked'; tar -xf /tmp/${portable#dist/} -C '$unpacked'"
check "its self-test passes" tests_all as_user "'$unpacked/sparsegui/sparsegui' self-test"
rm -r "$home/.local" # or the window would offer to recover the work of the last one
check "its window opens" opens_window "$unpacked/sparsegui" "$pictures/portable.png"
check "it compiled nothing" compiled_nothing "$cache"

for file in "$deb" "$portable"; do
    check "$file is at most 260 MB" test "$(stat -c %s "$file")" -le 260000000
done
step "All is well. See the windows in build/screenshots."
