#!/usr/bin/env bash
# Builds a disk image for Apple silicon into dist. UNTRIED: it has never run on a Mac.
# It stops at the notices for as long as OpenCV's wheel for macOS holds code under the GPL.
source "$(dirname "$0")/common.sh"
need micromamba hdiutil ditto codesign

image=dist/sparsegui-$version-macos-arm64.dmg
make_environment macos
freeze

step "Packing $image"
rm -rf build/dmg
ditto build/frozen/sparsegui.app build/dmg/sparsegui.app
cp build/dmg/sparsegui.app/Contents/Resources/sparsegui/resources/NOTICES.txt build/dmg
ln -s /Applications build/dmg/Applications
hdiutil create -volname sparsegui -srcfolder build/dmg -format ULMO -ov "$image"
