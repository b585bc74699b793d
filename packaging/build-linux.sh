#!/usr/bin/env bash
# Builds the .deb and the portable archive into dist. Run it on Debian 12. QUICK=1 packs lightly.
source "$(dirname "$0")/common.sh"
need micromamba dpkg-deb:dpkg strip:binutils xz:xz-utils
# Qt draws the icon here, and PyInstaller takes the xcb helpers from this system.
absent=$(for package in libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 \
    libxcb-{cursor0,icccm4,image0,keysyms1,render-util0,shape0,util1,xkb1}; do
    dpkg -s "$package:amd64" &>/dev/null || echo "$package"
done)
[ -z "$absent" ] || fail "install these first: ${absent//$'\n'/ }"

level=${QUICK:+0}
program=build/frozen/sparsegui
notices=$program/_internal/sparsegui/resources/NOTICES.txt

compress() { xz -T0 --x86 --lzma2=preset="${level:-6}"; }

# strip can break a library whose wheel has rewritten its search path, by moving what is loaded.
strip_safely() {
    segments() { readelf --program-headers --wide "$1" 2>&1; }
    if strip --strip-unneeded -o build/stripped "$1" 2>/dev/null &&
        [ "$(segments "$1")" = "$(segments build/stripped)" ]; then
        mv build/stripped "$1"
    fi
}

make_environment linux
step "Compiling the kernels"
XDG_CACHE_HOME=$PWD/build/venv/cache XDG_STATE_HOME=$PWD/build/venv/state \
    "$tools/python" -I packaging/precompile.py
freeze
"$tools/python" -m compileall -q --invalidation-mode unchecked-hash -s $program \
    $program/_internal/sparsegui
find $program/_internal -type f -name '*.so*' | while read -r file; do strip_safely "$file"; done
find $program/_internal -type f -exec chmod a-x {} +
chmod -R u=rwX,go=rX $program

step "Packing $deb"
root=build/deb
share=$root/usr/share
rm -rf $root
mkdir -p $root/{DEBIAN,usr/bin,usr/lib}
cp -al $program $root/usr/lib
ln -s ../lib/sparsegui/sparsegui $root/usr/bin/sparsegui
ln -s /var/cache/sparsegui/digits $root/usr/lib/sparsegui/_internal/sparsegui/resources/prepared
install packaging/linux/{postinst,prerm} -t $root/DEBIAN
install -Dm644 packaging/linux/sparsegui.desktop -t $share/applications
install -Dm644 packaging/linux/sparsegui.xml -t $share/mime/packages
install -Dm644 resources/icon.svg $share/icons/hicolor/scalable/apps/sparsegui.svg
install -Dm644 build/icons/sparsegui.png -t $share/icons/hicolor/256x256/apps
install -Dm644 $notices $share/doc/sparsegui/copyright
gzip -9n <CHANGELOG.md >$share/doc/sparsegui/changelog.gz
sed "s/@VERSION@/$version/; s/@SIZE@/$(du -sk $root | cut -f 1)/" packaging/linux/control \
    >$root/DEBIAN/control
(cd $root && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
# dpkg reads xz's filter for machine code, but cannot be told to write it.
dpkg-deb --root-owner-group -Znone --build $root "$deb" >/dev/null
ar p "$deb" data.tar | compress >build/data.tar.xz
ar d "$deb" data.tar
ar qDS "$deb" build/data.tar.xz

step "Packing $portable"
cp $notices packaging/linux/README.txt $program
tar --create --owner 0 --group 0 --sort name --directory build/frozen sparsegui |
    compress >"$portable"

step Done
du --si "$deb" "$portable"
