#!/usr/bin/env bash
# Tries what build-windows.sh built, under Wine.
# $chosen goes unquoted after /D= and _?=, as NSIS wants no quotation marks round a space there.
# shellcheck disable=SC2086
source "$(dirname "$0")/common.sh"
source packaging/first-results.sh
need "${wine_tools[@]}" makensis:nsis fc-match:fontconfig
[[ -f $setup && -d $tools ]] || fail "run packaging/build-windows.sh first."

scratch=$(mktemp -d)
use_wine "$scratch"

drive=$WINEPREFIX/drive_c
profile=$drive/users/$(id -un)
shortcut="$profile/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/sparsegui.lnk"
chosen='C:\Lab données'
folder="$drive/Lab données"
app=$folder/sparsegui-app
samples=$app/packages/sparsegui/resources/samples
apps='HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\sparsegui'
classes='HKCU\Software\Classes'
log=$profile/AppData/Local/sparsegui/Logs/sparsegui.log
cache=$profile/AppData/Local/sparsegui/Cache
setup=$PWD/$setup

sparsegui() { windows sparsegui.exe "$@"; } # found on the user's PATH
run_job() { (cd "$drive/jobs" && eval "sparsegui $1"); }
holds() { wine reg query "$1" /s | grep -aF -- "$2"; }
set_variable() { wine reg add 'HKCU\Environment' /v "$1" /t REG_EXPAND_SZ /d "$2" /f &>/dev/null; }
registry() { wine reg export HKCU 'C:\all.reg' /y >/dev/null && iconv -f UTF-16 "$drive/all.reg"; }
is_registered() { registry | grep -E 'sparsegui[.-]|Uninstall.sparsegui|Classes.\.sg'; }
exits_with() { "${@:2}"; [ $? = "$1" ]; }
files() { (cd "$folder" && find . -type f | sort); }
uninstall() { windows "$folder/uninstall-sparsegui.exe" /S && wineserver --wait; }

# starts FILE: as a double click would.
starts() {
    : >"$log"
    wine start /unix "$1" </dev/null &>/dev/null || return
    for _ in {1..90}; do
        grep -q Started "$log" && sleep 10 && return
        sleep 1
    done
    false
}

# An earlier release, with a file that this one does not have.
mkdir -p "$scratch/earlier/dropped"
cp build/icons/sparsegui.ico "$scratch/earlier"
touch "$scratch/earlier/dropped/stale.py"
QUICK=1 packaging/windows/pack.sh "$scratch/earlier" 0.0.0 "$scratch/earlier.exe"
"$tools/python" packaging/write_compressed.py "$scratch/compressed"

set_variable Path '%USERPROFILE%\tools'
# Qt's plug-in for Windows aborts under Wine 8, so nothing is drawn on a screen.
set_variable QT_QPA_PLATFORM offscreen
set_variable QT_QPA_FONTDIR "Z:$(dirname "$(fc-match --format '%{file}')")"
wine reg add "$classes\\.png" /ve /d Viewer.png /f &>/dev/null
wine reg add "$classes\\.tif\\OpenWithProgids" /v Viewer.tif /f &>/dev/null
cd "$drive"

check "the installer asks for no elevation" grep -qa 'level="asInvoker"' "$setup"
check "an earlier version installs" wine "$scratch/earlier.exe" /S
default=$profile/AppData/Local/Programs/sparsegui
check "the default folder is the user's" test -f "$default/uninstall-sparsegui.exe"
mkdir "$folder"
echo mine | tee "$folder"/{python.exe,NOTICES.txt} >/dev/null
check "/D= moves it to an existing folder" wine "$scratch/earlier.exe" /S /D=$chosen
check "the default folder is gone" test ! -e "$default"
echo mine >"$app/result.png"
check "this version installs over it" wine "$setup" /S
check "no file of the earlier one is left" test -f "$app/python.exe" -a ! -e "$app/dropped"
wineserver --wait # the next program starts with the new PATH

check "Apps & features lists it" holds "$apps" "$version"
check "nothing is registered for the machine" \
    not grep -i 'uninstall.*sparsegui' "$WINEPREFIX/system.reg"
check "the Start menu starts pythonw" grep -qa pythonw.exe "$shortcut"
for suffix in sgproj sgdict sgmodel sgindex; do
    check ".$suffix belongs to sparsegui" holds "$classes\\.$suffix" sparsegui.
done
check "it is offered for images" holds "$classes\\.png" sparsegui.image
check "images keep their program" holds "$classes\\.png" Viewer.png
check "PATH keeps its entries" holds 'HKCU\Environment' '%USERPROFILE%\tools;'
check "the notices are there" grep -q 'GNU LESSER' "$app/NOTICES.txt" "$samples/../NOTICES.txt"
check "every resource is there" has_resources "$app/packages/sparsegui/resources"
check "Qt can read SVG" test -f "$app/packages/PySide6/plugins/imageformats/qsvg.dll"

installed=$(files)
cp -r "$samples" "$drive/jobs"
wineserver --wait
wineserver --persistent # or each job's time would include starting Wine
wine cmd /c exit </dev/null &>/dev/null
first_results run_job "$drive/jobs" "$cache"

cp "$samples"/synthetic_{near,far}.jpg "$scratch"/compressed/* .
user_site=$profile/AppData/Roaming/Python/Python311/site-packages
mkdir -p "$user_site"
echo 'raise SystemExit(9)' | tee "$user_site"/{usercustomize,numpy}.py >/dev/null
PYTHONHOME='C:\nowhere' PYTHONPATH=$(winepath -w "$user_site") \
    check "it fuses a pair, whatever PYTHONHOME, PYTHONPATH and the user's site hold" \
    sparsegui fuse synthetic_near.jpg synthetic_far.jpg -o fused.png
check "it reads TIFF in every compression" sparsegui fuse ./*.tif -o all.png
check "both results are there" test -s fused.png -a -s all.png
check "bad input exits with 2" exits_with 2 sparsegui fuse absent.png fused.png -o none.png
check "the self-test passes, with the pretrained descriptor" tests_all sparsegui self-test
check "descriptions are cached" test -s "$cache/descriptions.sqlite"
cd "$profile"
check "it passes again with no console" \
    windows start /wait /unix "$app/pythonw.exe" -I -B -m launch self-test
check "nothing was compiled" compiled_nothing "$cache"

cp "$samples/../dictionaries/edge.sgdict" .
# Wine's shell, unlike that of Windows, reads only the machine's associations.
for key in .sgdict sparsegui.dictionary; do
    wine reg copy "$classes\\$key" "HKCR\\$key" /s /f &>/dev/null
done
check "the Start-menu entry starts the program" starts "$shortcut"
wineserver --kill
wineserver --wait
check "a saved file starts the program" starts "$profile/edge.sgdict"
check "no upgrade while it runs" exits_with 3 wine "$setup" /S
check "nor an uninstall" exits_with 3 windows "$folder/uninstall-sparsegui.exe" /S '_?='$chosen
check "it logged no error" not grep ERROR "$log"
check "running it added and removed no file" diff <(echo "$installed") <(files)
wineserver --kill
wineserver --wait

echo mine >"$samples/saved.sgproj"
# Only now, since Wine itself ignores a PATH this long.
long_path=$(printf 'C:\\tool%s;' {100..200})
set_variable Path "$long_path$chosen\\sparsegui-app\\bin;C:\\last"
check "it uninstalls" uninstall
check "the user's files are left, and no others" diff <(files) <(sort <<END
./NOTICES.txt
./python.exe
./sparsegui-app/result.png
.${samples#"$folder"}/saved.sgproj
END
)
check "the Start-menu entry is gone" test ! -e "$shortcut"
check "its associations and its entry in Apps are gone" not is_registered
check "a long PATH loses only its entry" holds 'HKCU\Environment' "${long_path}C:\\last"
check "other programs keep their images" holds "$classes\\.png" Viewer.png
check "other programs are still offered" holds "$classes\\.tif" Viewer.tif
step "All is well."
